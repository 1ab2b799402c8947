import type { Run } from "../runs/run.ts";
import { asCleaned, cleaningSeconds } from "./cleaning/costs.ts";
import type { SearchJob } from "./search_job.ts";
import type { DmBatch } from "./planning/search_plan.ts";

/** On one core of a recent server, for a beam with some candidates. */
const VETTING_SECONDS = 2;
const REPORT_SECONDS = 3;
/** Few beams use up `max_folds`. */
const FOLDED_SHARE = 0.5;

type Stage =
  | "masking interference"
  | "searching DMs"
  | "folding"
  | "vetting single pulses"
  | "writing the report";

export function beginSearchStage(run: Run, stage: Stage): void {
  run.beginStage(stage);
}

/** Tells the run what its stages should take, and gives the same for each batch of DMs. */
export function expectSearch(
  run: Run,
  { plan, engines, source: { observation } }: SearchJob,
): Map<DmBatch, number> {
  const cleaned = asCleaned(observation), unfolded = { ...plan, maxFolds: 0, batches: [] };
  const batchSeconds = new Map(plan.batches.map((batch) => {
    const [alone, idle] = [[batch], []].map((batches) =>
      engines.of(batch.methods[0]).estimate(cleaned, { ...unfolded, batches }, run.limits).seconds
    );
    return [batch, alone - idle];
  }));
  run.expectStages(
    {
      "masking interference": cleaningSeconds(observation, run.limits),
      "searching DMs": batchSeconds.values().reduce((sum, seconds) => sum + seconds, 0),
      "folding": FOLDED_SHARE *
        engines.chosen.estimate(cleaned, { ...plan, batches: [] }, run.limits).seconds,
      "vetting single pulses": VETTING_SECONDS,
      "writing the report": REPORT_SECONDS,
    } satisfies Record<Stage, number>,
  );
  return batchSeconds;
}
