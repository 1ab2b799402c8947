import { brief, type Coverage, type Gaps } from "../candidates/candidate.ts";
import { gapsOf, shareTaken, type Taken } from "./cleaning/taken.ts";
import type { BatchResult } from "./engines/engine.ts";
import type { SearchPlan } from "./planning/search_plan.ts";
import type { Recording } from "../formats/recording.ts";
import { durationS } from "../observation/observation.ts";
import { trialDms } from "./planning/dm_plan.ts";

const round = (value: number): number => Number(value.toFixed(3));

function failedGaps(results: BatchResult[]): Gaps {
  const byCause = Map.groupBy(results.flatMap((result) => result.failed), ({ why }) => why);
  return [...byCause].map(([why, failed]) => ({
    what: `DM ${failed.map(({ dm }) => dm).join(", ")}`,
    why: `failed: ${why}`,
  }));
}

function crowdedGaps(results: BatchResult[]): Gaps {
  const byCause = Map.groupBy(results.flatMap(({ crowded = [] }) => crowded), ({ why }) => why);
  return [...byCause].map(([why, trials]) => ({
    what: `fainter signals in ${trials.length} trial(s) from DM ${trials[0].dm} to ${
      trials.at(-1)!.dm
    }`,
    why,
  }));
}

function unrecordedGaps({ parts = [], numSamples, sampleTimeS }: Recording): Gaps {
  const missing = parts.reduce((left, part) => left - part.numSamples, numSamples);
  if (parts.length === 0 || missing === 0) return [];
  return [{ what: `${brief(missing * sampleTimeS)} s between the files`, why: "not recorded" }];
}

/** What was really searched, from the batches' own results. */
export function coverageOf(
  plan: SearchPlan,
  observation: Recording,
  results: BatchResult[],
  taken: Taken,
): Coverage {
  const { dmRange, gaps } = plan;
  // A method's own trials are coarser than the first method's, and span the same range.
  const finest = plan.batches.filter(({ methods }) => methods[0] === plan.batches[0].methods[0]);
  const failed = new Set(results.flatMap((result) => result.failed.map(({ dm }) => dm)));
  // The trial at DM 0 is no part of a higher range. The first of the range may be rounded down.
  const dms = finest.filter(({ dmLow }) => dmLow > 0 || dmRange.low === 0).flatMap(trialDms)
    .filter((dm) => !failed.has(dm));
  const topDm = dms.at(-1) ?? dmRange.low;
  const reached = results.filter((result, at) => result.failed.length < plan.batches[at].numDms);
  const seconds = Math.min(
    durationS(observation),
    ...reached.map((result) => result.secondsSearched),
  );
  const found: Gaps = [
    ...failedGaps(results),
    ...crowdedGaps(results),
    ...unrecordedGaps(observation),
    ...gapsOf(taken),
  ];
  if (durationS(observation) - seconds > 0.001 * durationS(observation)) {
    found.push({
      what: `up to the last ${round(durationS(observation) - seconds)} s`,
      why: "dedispersion did not reach them",
    });
  }
  return {
    dm_low: dms[0] ?? dmRange.low,
    // The last trial covers half a step beyond itself.
    dm_high: Math.min(dmRange.high, topDm + (failed.size > 0 ? 0 : finest.at(-1)!.dmStep / 2)),
    num_dms: dms.length,
    seconds_searched: round(seconds),
    pct_masked: round(100 * shareTaken(taken)),
    zmax: Math.max(0, ...plan.methods.fourier?.passes.map(({ zmax }) => zmax) ?? []),
    frame: plan.frame,
    not_searched: [...found, ...gaps],
  };
}
