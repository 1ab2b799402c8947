import { CodedError, DISK_FULL_PATTERN, diskFull } from "../errors.ts";
import { type BatchReport, type Limits, readBatchReport } from "./batch.ts";
import { excerpt } from "./process.ts";
import type { Sandbox } from "./sandbox.ts";
import type { Job, JobExit } from "./scheduler.ts";

const KILLED_STATUS = 137;

export function timeLimitError({ timeoutSeconds }: Limits): CodedError {
  const remedy = "Raise PRESTO_DEFAULT_TIMEOUT_SECONDS, or ask for less work in one call.";
  return new CodedError("TIME_LIMIT", `timed out after ${timeoutSeconds}s`, remedy);
}

function memoryLimitError({ memoryMb }: Limits): CodedError {
  return new CodedError(
    "MEMORY_LIMIT",
    `PRESTO was killed at its memory limit of ${memoryMb} MB`,
    "Raise PRESTO_DEFAULT_MEMORY_MB, or ask for less work in one call.",
  );
}

export function commandFailed(program: string, exitCode: number, output: string): CodedError {
  if (DISK_FULL_PATTERN.test(output)) return diskFull(`${program}: ${excerpt(output, 200)}`);
  const crash = exitCode > 128 && exitCode < 160 ? `crashed on signal ${exitCode - 128}` : "said";
  return new CodedError(
    "PRESTO_FAILED",
    `PRESTO command failed with exit code ${exitCode}: ${program} ${crash}: ${excerpt(output)}`,
    "Read the run's stderr and stdout, and check the parameters against the input's header.",
  );
}

/** The report of a batch that ran to its end. Otherwise throws what stopped it. */
export async function requireFinished(
  sandbox: Sandbox,
  job: Job,
  exit: JobExit,
  stderr: string,
): Promise<BatchReport> {
  if (exit.failure) throw exit.failure;
  const report = await readBatchReport(job.doneFile);
  if (report && report.stopped === null) return report;
  if (report?.stopped === "timeout" || exit.timedOut) throw timeLimitError(job.limits);
  if (report?.stopped === "memory") throw memoryLimitError(job.limits);
  if (DISK_FULL_PATTERN.test(stderr)) throw diskFull(excerpt(stderr, 200));
  // The engine or the image may have gone, and then that is the cause to report.
  sandbox.forgetReadiness();
  await sandbox.checkEngine({ repair: false });
  if (report || exit.code === KILLED_STATUS) {
    throw new CodedError("SANDBOX_KILLED", "the sandbox was ended from outside", [
      "Call again, if the engine was restarted or the container was stopped.",
      `If it recurs, raise PRESTO_DEFAULT_MEMORY_MB from ${job.limits.memoryMb}.`,
    ]);
  }
  throw new CodedError(
    "SANDBOX_FAILED",
    `the sandbox failed with exit code ${exit.code}: ${excerpt(stderr)}`,
    sandbox.scheduler.isLocal
      ? "Run `presto-mcp doctor`, mend what it names, and call again."
      : "Check that the nodes have the runtime, and see PRESTO_IMAGE and PRESTO_DATA_DIR under the same paths.",
  );
}
