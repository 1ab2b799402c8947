import { REACH_IN_ERRORS } from "../candidates/beams/beam.ts";
import { findRatio } from "../candidates/harmonics.ts";
import type { Verdict } from "../candidates/verdicts.ts";
import { separationDeg, type SkyPosition } from "../observation/sky.ts";
import { labelOf } from "./record.ts";
import type { Source } from "./source.ts";

/** A DM or a period that is asked for has been rounded, or was measured in another frame. */
const ASKED = { dm: 1, periodShare: 1e-3 };
const MAX_RATIO_TERM = 8;
/** A period that is poorly known would be some harmonic of any other. */
const MAX_HARMONIC_CHANCE = 0.02;

export interface Selection {
  position?: SkyPosition;
  radiusDeg?: number;
  dm?: number;
  periodS?: number;
  verdict?: Verdict;
  label?: string;
}

function isWithin(
  { position, placement }: Source,
  centre: SkyPosition,
  radiusDeg: number,
): boolean {
  if (!position) return false;
  const reachDeg = radiusDeg + placement!.errorDeg;
  return Math.abs(position.decDeg - centre.decDeg) <= reachDeg &&
    separationDeg(position, centre) <= reachDeg;
}

function hasPeriod({ periodS, periodErrorS, detections }: Source, wantedS: number): boolean {
  if (periodS === null) return false;
  const share = ASKED.periodShare + REACH_IN_ERRORS * periodErrorS! / periodS;
  const toleranceHz = (n: number, m: number): number =>
    n === m || n * m * share <= MAX_HARMONIC_CHANCE ? n * share / wantedS : -1;
  return detections.some(({ spin }) =>
    findRatio(spin?.hz ?? 1 / periodS, 1 / wantedS, toleranceHz, MAX_RATIO_TERM)
  );
}

export function selectSources(sources: Source[], selection: Selection): Source[] {
  const { position, radiusDeg = 0, dm, periodS, verdict, label } = selection;
  if ([position, dm, periodS, verdict, label].every((wish) => wish === undefined)) return sources;
  return sources.filter((source) =>
    (!verdict || source.verdict === verdict) &&
    (dm === undefined || Math.abs(source.dm - dm) <= ASKED.dm + source.best.dmReach) &&
    (!position || isWithin(source, position, radiusDeg)) &&
    (!periodS || hasPeriod(source, periodS)) &&
    (label === undefined || labelOf(source)?.label === label)
  );
}
