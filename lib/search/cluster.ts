import { runOnNode } from "../runs/node_jobs.ts";
import type { Run } from "../runs/run.ts";
import { NO_CHECKPOINTS } from "./checkpoints.ts";
import type { Taken } from "./cleaning/taken.ts";
import { cleanForSearch } from "./cleaning_stage.ts";
import { searchAllDms } from "./dm_stage.ts";
import { sharesOf } from "./engines/index.ts";
import type { SearchJob } from "./search_job.ts";
import { estimateSearch } from "./planning/feasibility.ts";
import { expectSearch } from "./stages.ts";

export async function cleanOnNode(run: Run, job: SearchJob): Promise<Taken> {
  expectSearch(run, job);
  return (await cleanForSearch(run, job)).taken;
}

/**
 * A search is one job, which takes up the checkpoints. PRESTO's DMs are too slow for one node, so
 * they go before it as an array, behind a job that cleans the data.
 */
export async function searchOnCluster(run: Run, job: SearchJob): Promise<unknown> {
  const { plan, engines, source, zapped = [], checkpoints = NO_CHECKPOINTS } = job;
  const [[engine, share]] = sharesOf(engines, plan);
  const spread = engines.abilities.needs ? share.batches : [];
  const rest = { ...plan, batches: plan.batches.filter((batch) => !spread.includes(batch)) };
  const { seconds } = estimateSearch(source.observation, rest, { engines, limits: run.limits });
  if (spread.length > 0) {
    const batchSeconds = expectSearch(run, job);
    await runOnNode(run, "cleaning", seconds);
    const { recording: observation } = await cleanForSearch(run, job);
    const cleaned = { file: source.file, observation };
    await using session = await engine.open({ run, source: cleaned, plan: share, zapped });
    const sessions = new Map(spread.map((batch) => [batch, session]));
    await searchAllDms(run, sessions, batchSeconds, checkpoints);
  }
  return await runOnNode(run, "search", seconds);
}
