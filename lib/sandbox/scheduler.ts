import type { Batch, Limits } from "./batch.ts";

/** A batch whose plan is on disk, with the command line that runs it. */
export interface Job {
  runId: string;
  batch: Batch;
  argv: string[];
  limits: Limits;
  /** Host path of the plan; the scheduler may keep files of its own beside it. */
  planFile: string;
  /** Host path of the marker that the runner writes last. */
  doneFile: string;
}

export interface JobExit {
  code: number;
  /** The scheduler had to end a job that outlived its time limit. */
  timedOut: boolean;
}

export interface JobObserver {
  signal: AbortSignal;
  onStart(job: Job): void;
  onOutput(job: Job, stream: "stdout" | "stderr", bytes: Uint8Array): Promise<void>;
  /** Calls never overlap. If one throws, the remaining jobs are given up. */
  onExit(job: Job, exit: JobExit): Promise<void>;
}

export interface Scheduler {
  /** True if jobs are our children, which must end when the server does. */
  readonly isLocal: boolean;
  /** Resolves when every job has exited. After an abort it throws the signal's reason. */
  run(jobs: Job[], observer: JobObserver): Promise<void>;
}
