// What Slurm's states and reasons mean for a batch, and which setting mends each.
import { CodedError, quote } from "../../errors.ts";

/** Ends that are no fault of the batch. */
const LOST_STATES = ["NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "REVOKED"];
const OTHER_ENDS = ["COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "DEADLINE", "OUT_OF_MEMORY"];

/** Reasons for which a job would wait for ever. Those that count a user's other jobs pass. */
const HOPELESS =
  /^(PartitionConfig|PartitionTimeLimit|BadConstraints|MaxMemPerLimit|InvalidQOS|DependencyNeverSatisfied|(QOS|Account)NotAllowed|(QOS|Assoc)Max\w*Per(Job|Node)\w*|QOSMin\w+)$|can't use this partition|not permitted to use/;

const SETTINGS_BY_TOPIC: [RegExp, string][] = [
  [/submit/i, "Wait for your other jobs to end, or choose another PRESTO_SLURM_QOS."],
  [/time ?limit|wall/i, "Lower PRESTO_SLURM_TIME_MINUTES, or change PRESTO_SLURM_PARTITION."],
  [/memory|MemPer/i, "Lower PRESTO_SLURM_MEMORY_MB, or change PRESTO_SLURM_PARTITION."],
  [
    /PartitionConfig/,
    "Lower PRESTO_SLURM_TIME_MINUTES, PRESTO_SLURM_MEMORY_MB or PRESTO_DEFAULT_CPUS, or change PRESTO_SLURM_PARTITION.",
  ],
  [
    /cpu|processor|node configuration|BadConstraints/i,
    "Lower PRESTO_DEFAULT_CPUS or PRESTO_SLURM_MEMORY_MB, or change PRESTO_SLURM_PARTITION.",
  ],
  [/account\b(?!ing)|AccountNot/i, "Set PRESTO_SLURM_ACCOUNT to one that may use the partition."],
  [/qos/i, "Set PRESTO_SLURM_QOS to one that your account has."],
  [/partition/i, "Set PRESTO_SLURM_PARTITION to one that `sinfo` lists."],
];

export function isLost(state: string): boolean {
  return LOST_STATES.includes(state);
}

/** A state that we do not know counts as live: Slurm has added several over the years. */
export function hasEnded(state: string): boolean {
  return isLost(state) || OTHER_ENDS.includes(state);
}

export function isHopeless(reason: string): boolean {
  return HOPELESS.test(reason);
}

export function refused(reason: string, request: string[]): CodedError {
  // Every refusal by a site's limits ends with the same list of all that it might have been.
  const particular = reason.replace(/Job violates accounting\/QOS policy.*/, "");
  const remedy = SETTINGS_BY_TOPIC.find(([topic]) => topic.test(particular))?.[1] ??
    "Check the PRESTO_SLURM_ settings against your cluster's rules.";
  const asked = request.filter((flag) => /^--(cpus|mem|time|partition|account|qos)/.test(flag));
  const problem = `Slurm will not run a job with ${asked.join(" ")}: ${reason}`;
  return new CodedError("SLURM_REFUSED", problem, remedy);
}

export function outOfMemory(job: string, memoryMb: number): CodedError {
  const problem = `${job} was killed at its memory limit of ${memoryMb} MB (OUT_OF_MEMORY)`;
  return new CodedError("MEMORY_LIMIT", problem, `Set PRESTO_SLURM_MEMORY_MB above ${memoryMb}.`);
}

export function outOfTime(job: string, state: string, minutes: number): CodedError {
  const problem = `Slurm ended ${job} at its time limit of ${minutes} min (${state})`;
  return new CodedError("TIME_LIMIT", problem, `Set PRESTO_SLURM_TIME_MINUTES above ${minutes}.`);
}

export function cancelledFromOutside(job: string): CodedError {
  const problem = `${job} was cancelled in Slurm, by you or an administrator (CANCELLED)`;
  return new CodedError("SLURM_CANCELLED", problem, "Call again; a search takes resume_run_id.");
}

export function neverStarted(job: string, reason: string, runsDir: string): CodedError {
  return new CodedError(
    "SLURM_FOLDER_NOT_SHARED",
    `${job} failed (${reason}) before it could write in ${quote(runsDir)}`,
    "Set PRESTO_RUNS_DIR to a folder that the nodes can write under the same path.",
  );
}

export function lostTooOften(job: string, state: string, attempts: number): CodedError {
  return new CodedError("SLURM_JOB_LOST", `${job} was lost (${state}) on attempt ${attempts}`, [
    "Call again; a search takes resume_run_id.",
    "Raise PRESTO_SLURM_RETRIES, or choose a PRESTO_SLURM_PARTITION without pre-emption.",
  ]);
}
