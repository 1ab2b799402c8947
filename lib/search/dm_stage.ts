import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { CodedError } from "../errors.ts";
import type { Run } from "../runs/run.ts";
import type { Checkpoints } from "./checkpoints.ts";
import { type BatchResult, batchResultSchema, type EngineSession } from "./engines/engine.ts";
import type { DmBatch } from "./planning/search_plan.ts";
import { beginSearchStage } from "./stages.ts";

const checkpointSchema = z.object({ batch: z.unknown(), result: batchResultSchema });

/** Searches the batches that have no checkpoint yet, and gives the results of all, in their order. */
export async function searchAllDms(
  run: Run,
  sessions: Map<DmBatch, EngineSession>,
  batchSeconds: Map<DmBatch, number>,
  checkpoints: Checkpoints,
): Promise<BatchResult[]> {
  const batches = [...sessions.keys()];
  beginSearchStage(run, "searching DMs");
  const results = new Map<string, BatchResult>();
  for (const batch of batches) {
    const saved = await checkpoints.load(batch.name, checkpointSchema);
    // A plan that was made again may give the name to other DMs.
    if (saved && isDeepStrictEqual(saved.batch, batch)) results.set(batch.name, saved.result);
  }
  const fractions = new Map([...results.keys()].map((name) => [name, 1]));
  const sum = (weight: (batch: DmBatch) => number): number =>
    batches.reduce((total, batch) => total + weight(batch), 0);
  const report = (): void => {
    const done = (weight: (batch: DmBatch) => number): number =>
      sum((batch) => (fractions.get(batch.name) ?? 0) * weight(batch));
    const share = done((b) => batchSeconds.get(b)!) / sum((b) => batchSeconds.get(b)!);
    const numDms = sum((b) => b.numDms);
    run.reportProgress(run.stageName, Math.floor(done((b) => b.numDms)), numDms, share);
  };
  function onProgress(batch: DmBatch, fraction: number): void {
    fractions.set(batch.name, fraction);
    report();
  }
  report();
  if (results.size > 0) run.restartPace();
  const left = batches.filter(({ name }) => !results.has(name));
  for (const [session, own] of Map.groupBy(left, (batch) => sessions.get(batch)!)) {
    await session.searchDms(own, {
      onProgress,
      async onDone(batch, result): Promise<void> {
        if (result.failed.length === batch.numDms && results.size === 0) throw allFailed(result);
        // A batch with failures is left for a resumed search to try again.
        if (result.failed.length === 0) await checkpoints.save(batch.name, { batch, result });
        results.set(batch.name, result);
        onProgress(batch, 1);
      },
    });
  }
  const all = batches.map(({ name }) => results.get(name)!);
  const failedCount = all.reduce((count, result) => count + result.failed.length, 0);
  if (2 * failedCount >= sum((b) => b.numDms)) {
    throw allFailed(all.find((result) => result.failed.length > 0)!);
  }
  return all;
}

function allFailed({ failed: [{ dm, why }] }: BatchResult): CodedError {
  return new CodedError(
    "SEARCH_FAILED",
    `most DM trials failed, the first at DM ${dm}: ${why.replace(/\.$/, "")}`,
    "Read the run's stderr, mend the cause, and call presto_search with resume_run_id.",
  );
}
