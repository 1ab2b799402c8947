import { dirname, join } from "path";
import type { Settings } from "../../config/settings.ts";
import { CodedError } from "../../errors.ts";
import { listPlainFiles, writeAtomically } from "../../files.ts";
import { sleep } from "../../waiting.ts";
import { fingerprint } from "../batch.ts";
import type { Job, JobObserver } from "../scheduler.ts";
import type { QueueRow, SlurmClient } from "./client.ts";
import jobScript from "./job.sh" with { type: "text" };
import { requestFlags } from "./resources.ts";
import { hasEnded, isHopeless, refused } from "./states.ts";
import { slurmDir, Task } from "./task.ts";
import { judge } from "./verdict.ts";

const FIXED_FLAGS = [
  // Slurm would requeue without bound, and behind our back.
  "--no-requeue",
  "--export=ALL",
  // The script opens its own files: Slurm would read a % in a path as a pattern.
  "--chdir=/",
  "--output=/dev/null",
];

export function submissionPrefix(runId: string): string {
  return `presto-${runId}-`;
}

const keyOf = (row: QueueRow): string => `${row.name}.${row.index}`;

/** Sees one list of jobs through Slurm. */
export class Dispatch {
  readonly #tasks = new Set<Task>();
  readonly #submissions = new Set<string>();
  readonly #jobIds = new Set<string>();
  readonly #folder: string;
  #queueFault: string | null = null;

  constructor(
    private readonly jobs: Job[],
    private readonly observer: JobObserver,
    private readonly cluster: { client: SlurmClient; settings: Settings; arrayLimit: number },
  ) {
    this.#folder = slurmDir(dirname(jobs[0].planFile));
  }

  async run(): Promise<void> {
    await Deno.mkdir(this.#folder, { recursive: true });
    await writeAtomically(join(this.#folder, "job.sh"), jobScript);
    await this.#submit((await this.#pickUp()).map((job) => ({ job, attempt: 1 })));
    const { slurmPollSeconds } = this.cluster.settings;
    const startMs = performance.now();
    for (let nextPollMs = 0; this.#tasks.size > 0;) {
      // Short jobs are noticed soon, and long ones cost the cluster little.
      const ageSeconds = (performance.now() - startMs) / 1000;
      await sleep(Math.min(5, 0.2 + ageSeconds / 20), this.observer.signal);
      this.observer.signal.throwIfAborted();
      if (performance.now() >= nextPollMs) {
        await this.#poll();
        nextPollMs = performance.now() + 1000 * Math.min(slurmPollSeconds, 2 + ageSeconds / 2);
      }
      await this.#settle();
    }
  }

  async cancel(): Promise<void> {
    for (const task of this.#tasks) await task.retire();
    await this.cluster.client.cancel((row) => this.#submissions.has(row.name) ? row.arrayId : null);
  }

  #follow(task: Task): void {
    this.#tasks.add(task);
    this.#submissions.add(task.ticket.submission);
  }

  /** Follows what an earlier server submitted, and gives the jobs that it did not. */
  async #pickUp(): Promise<Job[]> {
    const fresh: Job[] = [];
    const outdated = new Set<string>();
    for (const job of this.jobs) {
      const task = await Task.find(job);
      if (task?.ticket.fingerprint === fingerprint(job.batch)) {
        this.#follow(task);
        continue;
      }
      fresh.push(job);
      if (task) await task.retire().then(() => outdated.add(task.key));
    }
    if (outdated.size > 0) {
      await this.cluster.client.cancel((row) => outdated.has(keyOf(row)) ? row.id : null);
    }
    return fresh;
  }

  async #submit(wanted: { job: Job; attempt: number }[]): Promise<void> {
    const { client, settings, arrayLimit } = this.cluster;
    let previousId: string | null = null;
    for (let first = 0; first < wanted.length; first += arrayLimit) {
      this.observer.signal.throwIfAborted();
      const part = wanted.slice(first, first + arrayLimit);
      const submission = submissionPrefix(part[0].job.runId) + crypto.randomUUID().slice(0, 8);
      for (const [index, { job, attempt }] of part.entries()) {
        this.#follow(await Task.create(job, { submission, index, attempt }));
      }
      previousId = await client.submit([
        `--job-name=${submission}`,
        ...FIXED_FLAGS,
        ...requestFlags(part.map(({ job }) => job), settings),
        // The width holds for each array, so arrays take turns.
        ...previousId && settings.slurmArrayWidth ? [`--dependency=afterany:${previousId}`] : [],
        ...[join(this.#folder, "job.sh"), this.#folder, submission],
      ]);
      this.#jobIds.add(previousId);
      this.#report(new Set());
    }
  }

  async #poll(): Promise<void> {
    let rows: Map<string, QueueRow>;
    try {
      const queue = await this.cluster.client.queue(this.observer.signal);
      rows = new Map(queue.map((row) => [keyOf(row), row]));
      this.#queueFault = null;
    } catch (error) {
      if (!(error instanceof CodedError) || error.code !== "SLURM_DOWN") throw error;
      // Jobs outlive a restart of the controller, and their files still tell of their end.
      this.#queueFault = "the controller does not answer";
      return;
    }
    for (const task of this.#tasks) {
      const row = rows.get(task.key) ?? null;
      this.#requireHope(task, row);
      // Slurm forgets a job soon after its end, but we keep how it ended.
      if (row || !hasEnded(task.row?.state ?? "")) task.row = row;
      if (row) this.#jobIds.add(row.arrayId);
      const { sinceMs, polls } = task.end ?? { sinceMs: performance.now(), polls: 0 };
      task.end = row && !hasEnded(row.state) ? null : { sinceMs, polls: polls + 1 };
    }
  }

  #requireHope(task: Task, row: QueueRow | null): void {
    const { settings } = this.cluster;
    // Of several partitions, the reason speaks for one only; and a first reason can be provisional.
    if (settings.slurmPartition.includes(",") || row?.reason !== task.row?.reason) return;
    if (row?.state !== "PENDING" || !isHopeless(row.reason)) return;
    throw refused(row.reason, requestFlags([task.job], settings));
  }

  async #settle(): Promise<void> {
    const files = new Set(await listPlainFiles(this.#folder));
    this.#report(files);
    const lost: { job: Job; attempt: number }[] = [];
    for (const task of [...this.#tasks]) {
      this.observer.signal.throwIfAborted();
      const verdict = await judge(task, files, this.cluster.settings);
      const isLive = (this.jobs.length === 1 || this.observer.wantsLiveOutput) &&
        files.has(`${task.key}.started`);
      if (verdict || isLive) await this.#forward(task);
      if (!verdict) continue;
      // Retired first: the observer deletes products, and then the result must not be found again.
      await task.retire();
      this.#tasks.delete(task);
      if (verdict !== "lost") await this.observer.onExit(task.job, verdict);
      else lost.push({ job: task.job, attempt: task.ticket.attempt + 1 });
    }
    if (lost.length === 0) return;
    const names = lost.slice(0, 5).map(({ job }) => job.batch.name).join(", ");
    this.observer.warn?.(`Slurm lost ${lost.length} job(s), which were submitted again: ${names}.`);
    await this.#submit(lost);
  }

  async #forward(task: Task): Promise<void> {
    if (!task.isAnnounced) this.observer.onStart(task.job);
    task.isAnnounced = true;
    for (const stream of ["stdout", "stderr"] as const) {
      for await (const bytes of task.newOutput(stream)) {
        await this.observer.onOutput(task.job, stream, bytes);
      }
    }
  }

  #report(files: Set<string>): void {
    const waiting = [...this.#tasks].filter((task) => !files.has(`${task.key}.started`));
    const reasons = waiting.map((task) => task.row?.reason ?? "None");
    this.observer.onQueue?.({
      jobIds: [...this.#jobIds],
      waiting: waiting.length,
      running: this.#tasks.size - waiting.length,
      reason: this.#queueFault ?? reasons.find((reason) => reason !== "None") ?? null,
    });
  }
}
