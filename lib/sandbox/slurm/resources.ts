// What a job asks of Slurm.
import type { Settings } from "../../config/settings.ts";
import type { Batch, Command, Limits } from "../batch.ts";
import type { Job } from "../scheduler.ts";

// Estimates come from another machine, and a job that outgrows its request is killed.
const TIME_FACTOR = 4;
const LEAST_SECONDS = 600;
const MEMORY_FACTOR = 2;
const LEAST_MEMORY_MB = 2048;
/** So that the runner's own time limit, whose error is the clearer, comes first. */
const START_UP_SECONDS = 120;

function usesThreads({ argv, env }: Command): boolean {
  return argv.includes("-ncpus") || env?.OMP_NUM_THREADS !== undefined;
}

/** No more than the batch can use: a small request starts sooner and costs less. */
export function jobLimits(batch: Batch, limits: Limits, settings: Settings): Limits {
  const { tasks, workers = Infinity, estimate } = batch;
  const busyCpus = tasks.some((task) => task.commands.some(usesThreads))
    ? Infinity
    : Math.max(1, Math.min(workers, tasks.length));
  const expectedMb = Math.max(LEAST_MEMORY_MB, MEMORY_FACTOR * (estimate?.memoryMb ?? Infinity));
  return {
    cpus: Math.min(limits.cpus, busyCpus),
    memoryMb: settings.slurmMemoryMb || Math.ceil(Math.min(limits.memoryMb, expectedMb)),
    timeoutSeconds: limits.timeoutSeconds,
  };
}

export function jobMinutes({ batch, limits }: Job, settings: Settings): number {
  const expected = Math.max(LEAST_SECONDS, TIME_FACTOR * (batch.estimate?.seconds ?? Infinity));
  const seconds = Math.min(limits.timeoutSeconds, expected) + START_UP_SECONDS;
  return settings.slurmTimeMinutes || Math.ceil(seconds / 60);
}

/** sbatch's flags for one job, or for an array, whose tasks all get what the largest needs. */
export function requestFlags(jobs: Job[], settings: Settings): string[] {
  const most = (of: (job: Job) => number): number => Math.ceil(Math.max(...jobs.map(of)));
  const { slurmPartition: partition, slurmAccount: account, slurmQos: qos } = settings;
  const width = settings.slurmArrayWidth ? `%${settings.slurmArrayWidth}` : "";
  return [
    ...jobs.length > 1 ? [`--array=0-${jobs.length - 1}${width}`] : [],
    "--nodes=1",
    "--ntasks=1",
    `--cpus-per-task=${most((job) => job.limits.cpus)}`,
    `--mem=${most((job) => job.limits.memoryMb)}M`,
    `--time=${most((job) => jobMinutes(job, settings))}`,
    ...Object.entries({ partition, account, qos }).filter(([, value]) => value)
      .map(([name, value]) => `--${name}=${value}`),
  ];
}
