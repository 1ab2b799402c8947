import { invalidArgument, quote } from "../../errors.ts";
import type { MeasuredPeriod } from "../../formats/timing/periods.ts";
import type { Detection } from "../../sources/detection.ts";
import type { Source } from "../../sources/source.ts";
import { SECONDS_PER_DAY } from "../../signal/constants.ts";
import type { Pulsar } from "./outcome.ts";

function toPeriod({ mjd, spin, candidate }: Detection): MeasuredPeriod {
  const { acceleration_m_s2: mS2, acceleration_error_m_s2: errorMS2 } = candidate;
  return {
    mjd,
    periodS: 1 / spin!.hz,
    errorS: spin!.errorHz / spin!.hz ** 2,
    ...mS2 !== null && errorMS2 && { acceleration: { mS2, errorMS2 } },
  };
}

/** One period for each observation: further beams and searches of it would count its noise again. */
export function pulsarOf({ id, detections, position, placement, dm }: Source): Pulsar {
  const usable = detections.filter(({ spin, mjd, candidate }) =>
    spin?.isBarycentric && mjd && candidate.verdict !== "interference"
  );
  const periods = usable.filter((one, at) =>
    !usable.slice(0, at).some((better) =>
      Math.abs(better.mjd - one.mjd) * SECONDS_PER_DAY < better.beam.spanS / 2
    )
  ).map(toPeriod).sort((a, b) => a.mjd - b.mjd);
  if (periods.length > 0) return { periods, position, positionErrorDeg: placement?.errorDeg, dm };
  throw invalidArgument(
    `${quote(id)} has no periodic detection with a position and a date that is not interference`,
    "Choose another source, or give periods_file.",
  );
}
