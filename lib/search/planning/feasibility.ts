import { statfs } from "node:fs/promises";
import { CodedError } from "../../errors.ts";
import type { Limits } from "../../sandbox/batch.ts";
import { asCleaned, withCleaning } from "../cleaning/costs.ts";
import type { Estimate } from "../engines/engine.ts";
import type { SearchPlan } from "./search_plan.ts";
import type { Recording } from "../../formats/recording.ts";
import { type SearchEngines, sharesOf } from "../engines/index.ts";

// Times are estimates from another machine, so only a clear excess is refused.
const TIME_MARGIN = 2;

const gigabytes = (bytes: number): string => `${(bytes / 1e9).toPrecision(3)} GB`;

/** The engines work one after the other. */
export function estimateSearch(
  observation: Recording,
  plan: SearchPlan,
  { engines, limits }: { engines: SearchEngines; limits: Limits },
): Estimate {
  const shares = sharesOf(engines, plan)
    .map(([engine, share]) => engine.estimate(asCleaned(observation), share, limits));
  const searching = {
    diskBytes: shares.reduce((sum, { diskBytes }) => sum + diskBytes, 0),
    memoryMb: Math.max(...shares.map(({ memoryMb }) => memoryMb)),
    seconds: shares.reduce((sum, { seconds }) => sum + seconds, 0),
    longestBatchSeconds: Math.max(...shares.map(({ longestBatchSeconds }) => longestBatchSeconds)),
  };
  return withCleaning(searching, observation, limits);
}

/** Why the search cannot run here, with what to change; null if it can. */
export async function findObstacle(
  estimate: Estimate,
  limits: Limits,
  runsDir: string,
): Promise<CodedError | null> {
  const tooLarge = (problem: string, remedy: string): CodedError =>
    new CodedError("SEARCH_TOO_LARGE", problem, remedy);
  const { bavail, bsize } = await statfs(runsDir);
  if (estimate.diskBytes > bavail * bsize) {
    return tooLarge(
      `the search needs ${gigabytes(estimate.diskBytes)} of disk, and ${
        gigabytes(bavail * bsize)
      } are free`,
      "Free space, point PRESTO_RUNS_DIR at a larger disk, or leave keep_intermediates off.",
    );
  }
  if (estimate.memoryMb > limits.memoryMb) {
    return tooLarge(
      `the search needs ${
        Math.ceil(estimate.memoryMb)
      } MB of memory, and ${limits.memoryMb} MB are allowed`,
      "Raise PRESTO_DEFAULT_MEMORY_MB, lower PRESTO_DEFAULT_CPUS, or lower zmax and wmax.",
    );
  }
  if (estimate.longestBatchSeconds > TIME_MARGIN * limits.timeoutSeconds) {
    return tooLarge(
      `one batch needs about ${
        Math.ceil(estimate.longestBatchSeconds)
      } s, and ${limits.timeoutSeconds} s are allowed`,
      "Raise PRESTO_DEFAULT_TIMEOUT_SECONDS, or lower zmax and wmax.",
    );
  }
  return null;
}
