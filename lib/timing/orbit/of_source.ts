import { isDismissal, standingLabel } from "../../candidates/opinions.ts";
import { invalidArgument, quote } from "../../errors.ts";
import type { MeasuredPeriod } from "../../formats/timing/periods.ts";
import { SECONDS_PER_DAY } from "../../signal/constants.ts";
import { barycentricDelayS } from "../../signal/motion/earth_velocity.ts";
import type { Detection } from "../../sources/detection.ts";
import type { Source } from "../../sources/source.ts";
import { spanDays } from "./elements.ts";
import type { Pulsar } from "./outcome.ts";

const [EARTH_SPEED_OVER_C, DAYS_PER_RADIAN, SITE_ACCELERATION_M_S2] = [1e-4, 58, 0.034];

function toPeriod({ mjd, spin, candidate, beam }: Detection, leastShare: number): MeasuredPeriod {
  const { acceleration_m_s2: mS2, acceleration_error_m_s2: errorMS2 } = candidate;
  const position = beam.frame === "topocentric" && beam.observation?.position;
  return {
    mjd: mjd + (position ? barycentricDelayS(position, mjd, null) / SECONDS_PER_DAY : 0),
    periodS: 1 / spin!.hz,
    errorS: Math.hypot(spin!.errorHz / spin!.hz, leastShare) / spin!.hz,
    // An acceleration of exactly 0 was not measured.
    ...mS2 && errorMS2 &&
      {
        acceleration: {
          mS2,
          errorMS2: Math.hypot(errorMS2, position ? SITE_ACCELERATION_M_S2 : 0),
        },
      },
  };
}

/** One period for each observation: further beams and searches of it would count its noise again. */
export function pulsarOf({ id, detections, position, placement, dm }: Source): Pulsar {
  const usable = detections.filter(({ spin, mjd, candidate }) =>
    spin?.isBarycentric && mjd && candidate.verdict !== "interference" &&
    !isDismissal(standingLabel(candidate.opinions ?? {}))
  );
  if (usable.length === 0) {
    throw invalidArgument(
      `${
        quote(id)
      } has no periodic detection with a position and a date that is not interference or noise`,
      "Choose another source, or give periods_file.",
    );
  }
  // A wrong position leaves some of the Earth's motion in the periods, which is no orbit.
  const leastShare = EARTH_SPEED_OVER_C * (placement?.errorDeg ?? 0) * Math.PI / 180 *
    Math.min(1, spanDays(usable) / DAYS_PER_RADIAN);
  const periods = usable.filter((one, at) =>
    !usable.slice(0, at).some((better) =>
      Math.abs(better.mjd - one.mjd) * SECONDS_PER_DAY < better.beam.spanS / 2
    )
  ).map((one) => toPeriod(one, leastShare)).sort((a, b) => a.mjd - b.mjd);
  return { periods, position, positionErrorDeg: placement?.errorDeg, dm };
}
