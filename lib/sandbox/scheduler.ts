import type { CodedError } from "../errors.ts";
import { removeTree, writeAtomically } from "../files.ts";
import type { Batch, Limits } from "./batch.ts";

/** Where a run's batches live on the host. Only `scratchDir` is writable from inside. */
export interface Site {
  runId: string;
  plansDir: string;
  scratchDir: string;
}

/** A batch with its plan and the command line that runs it. */
export interface Job {
  runId: string;
  batch: Batch;
  argv: string[];
  limits: Limits;
  planText: string;
  /** Host path of the plan; the scheduler may keep files of its own beside it. */
  planFile: string;
  /** Host path of the marker that the runner writes last. */
  doneFile: string;
}

export interface JobExit {
  code: number;
  /** The scheduler had to end a job that outlived its time limit. */
  timedOut: boolean;
  /** What ended the job, where the scheduler knows better than the runner. */
  failure?: CodedError;
}

/** Where a cluster's jobs stand. */
export interface QueueState {
  jobIds: string[];
  waiting: number;
  running: number;
  /** Why they wait, in the cluster's words. */
  reason: string | null;
}

export interface JobObserver {
  signal: AbortSignal;
  /** Otherwise the output of an array comes a job at a time, so that the run's logs stay legible. */
  wantsLiveOutput?: boolean;
  /** Comes before a job's output, and again if the job has to be run again. */
  onStart(job: Job): void;
  /** `bytes` are valid only until the promise settles. */
  onOutput(job: Job, stream: "stdout" | "stderr", bytes: Uint8Array): Promise<void>;
  /** Calls never overlap. If one throws, the remaining jobs are given up. */
  onExit(job: Job, exit: JobExit): Promise<void>;
  onQueue?(state: QueueState): void;
  warn?(text: string): void;
  /** True after an abort that a later server may resume from: a cluster's jobs then go on. */
  isSuspended?(): boolean;
}

export interface Scheduler {
  /** True if jobs are our children, which must end when the server does. */
  readonly isLocal: boolean;
  /** Throws a coded error with its remedy. */
  check?(signal?: AbortSignal): Promise<void>;
  /** What one batch gets, if not all that a run may have. */
  limitsFor?(batch: Batch, limits: Limits): Limits;
  /** Resolves when every job has exited. After an abort it throws the signal's reason. */
  run(jobs: Job[], observer: JobObserver): Promise<void>;
  /** Ends whatever an earlier server left going of a run. */
  abandon(site: Site): Promise<void>;
}

/** Makes the files ready for a start. Not for a job that is already in a cluster's queue. */
export async function stageJob({ doneFile, planFile, planText }: Job): Promise<void> {
  await Promise.all([removeTree(doneFile), writeAtomically(planFile, planText)]);
}
