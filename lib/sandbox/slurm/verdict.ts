import type { Settings } from "../../config/settings.ts";
import { readBatchReport } from "../batch.ts";
import type { JobExit } from "../scheduler.ts";
import { jobMinutes } from "./resources.ts";
import * as states from "./states.ts";
import type { Task } from "./task.ts";

/** NFS can hide another machine's new file for a minute. */
const FILE_DELAY_MS = 120_000;

/** What to do with a task: hand its end on, submit it again, or (null) go on waiting. */
export type Verdict = JobExit | "lost" | null;

/** Judges by the job's files where they are clear, and by Slurm's state where they are not. */
export async function judge(task: Task, files: Set<string>, settings: Settings): Promise<Verdict> {
  const { job, row, end, label } = task;
  const code = files.has(`${task.key}.exit`) ? await task.exitCode() : null;
  // A second poll gives the files, and a process that is being killed, time to catch up.
  const isOver = end !== null && end.polls >= 2;
  if (code === null && !isOver) return null;
  const report = await readBatchReport(job.doneFile);
  const exit = { code: code ?? 0, timedOut: false };
  if (report?.stopped === "timeout") return exit;
  if (report?.stopped === null) {
    // A command may have failed only because Slurm was ending the job.
    const allPassed = Object.values(report.tasks).every(({ status }) => status === "ok");
    if (allPassed || (end && (row === null || row.state === "COMPLETED"))) return exit;
  }
  if (!isOver) return null;

  const state = row?.state ?? "no longer known to Slurm";
  if (state === "TIMEOUT" || state === "DEADLINE") {
    return { ...exit, failure: states.outOfTime(label, state, jobMinutes(job, settings)) };
  }
  if (state === "CANCELLED") return { ...exit, failure: states.cancelledFromOutside(label) };
  const isKilledForMemory = report?.stopped === "memory" && !states.isLost(state);
  if (state === "OUT_OF_MEMORY" || isKilledForMemory) {
    return { ...exit, failure: states.outOfMemory(label, job.limits.memoryMb) };
  }
  if (state === "COMPLETED" && !report && performance.now() - end.sinceMs < FILE_DELAY_MS) {
    return null;
  }
  if (row?.state === "FAILED" && !files.has(`${task.key}.started`)) {
    // Where Slurm could not even start the script, another node may do better.
    const failure = states.neverStarted(label, row.reason, settings.runsDir);
    if (row.reason !== "JobLaunchFailure") return { ...exit, failure };
  }
  // The runtime itself failed, and its output says why.
  if (code && !report && !states.isLost(state)) return exit;
  if (task.ticket.attempt <= settings.slurmRetries) return "lost";
  return { ...exit, failure: states.lostTooOften(label, state, task.ticket.attempt) };
}
