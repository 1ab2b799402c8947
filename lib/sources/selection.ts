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

/** Of each source in turn: the least and greatest declination, and DM, that it can have. */
const boundsOfLists = new WeakMap<Source[], Float64Array>();

/** Scanning one array of numbers is ten times quicker than visiting every source. */
function boundsOf(sources: Source[]): Float64Array {
  const known = boundsOfLists.get(sources);
  if (known) return known;
  const bounds = Float64Array.from(sources.flatMap(({ position, placement, dm, best }) => {
    const [decDeg, errorDeg] = [position?.decDeg ?? NaN, placement?.errorDeg ?? 0];
    return [decDeg - errorDeg, decDeg + errorDeg, dm - best.dmReach, dm + best.dmReach];
  }));
  boundsOfLists.set(sources, bounds);
  return bounds;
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
  const bounds = boundsOf(sources);
  const reaches = (at: number, value: number | undefined, slack: number): boolean =>
    value === undefined || (bounds[at] <= value + slack && bounds[at + 1] >= value - slack);
  return sources.filter((source, at) =>
    reaches(4 * at, position?.decDeg, radiusDeg) && reaches(4 * at + 2, dm, ASKED.dm) &&
    (!verdict || source.verdict === verdict) &&
    (!position ||
      separationDeg(source.position!, position) <= radiusDeg + source.placement!.errorDeg) &&
    (!periodS || hasPeriod(source, periodS)) &&
    (label === undefined || labelOf(source)?.label === label)
  );
}
