import { dirname, join } from "path";
import { z } from "zod";
import { ifFound, readAt, readJson, removeTree, writeJson } from "../../files.ts";
import { fingerprint } from "../batch.ts";
import { type Job, stageJob } from "../scheduler.ts";
import type { QueueRow } from "./client.ts";

const CHUNK_BYTES = 2 ** 20;

const ticketSchema = z.object({
  fingerprint: z.string(),
  /** The Slurm job's name, which unlike its id is known before sbatch answers. */
  submission: z.string().regex(/^[\w-]+$/),
  index: z.number(),
  attempt: z.number(),
});
type Ticket = z.infer<typeof ticketSchema>;

/** Where a run's tickets, and the files that job.sh reads and writes, are kept. */
export function slurmDir(plansDir: string): string {
  return join(plansDir, "slurm");
}

function ticketFile({ planFile, batch }: Job): string {
  return join(slurmDir(dirname(planFile)), `${batch.name}.json`);
}

/** One attempt at one batch. Its ticket on disk lets a later server pick it up. */
export class Task {
  /** As last seen in the queue. */
  row: QueueRow | null = null;
  /** When, and in how many polls, it was seen to be over without having left a result. */
  end: { sinceMs: number; polls: number } | null = null;
  isAnnounced = false;
  readonly #offsets = { stdout: 0, stderr: 0 };

  private constructor(readonly job: Job, readonly ticket: Ticket) {}

  static async create(job: Job, place: Omit<Ticket, "fingerprint">): Promise<Task> {
    const task = new Task(job, { ...place, fingerprint: fingerprint(job.batch) });
    await stageJob(job);
    await Deno.writeTextFile(task.#path("argv"), job.argv.map((word) => `${word}\0`).join(""));
    await writeJson(ticketFile(job), task.ticket);
    return task;
  }

  /** What an earlier server submitted under this batch's name. */
  static async find(job: Job): Promise<Task | null> {
    const ticket = ticketSchema.safeParse(await readJson(ticketFile(job))).data;
    return ticket ? new Task(job, ticket) : null;
  }

  get key(): string {
    return `${this.ticket.submission}.${this.ticket.index}`;
  }

  get label(): string {
    return `${this.row ? `job ${this.row.id}` : "the job"} (batch ${this.job.batch.name})`;
  }

  #path(suffix: string): string {
    return join(dirname(ticketFile(this.job)), `${this.key}.${suffix}`);
  }

  async exitCode(): Promise<number> {
    return Number(await Deno.readTextFile(this.#path("exit")));
  }

  /** What the job has printed since the last call. */
  async *newOutput(stream: "stdout" | "stderr"): AsyncGenerator<Uint8Array> {
    using file = await ifFound(Deno.open(this.#path(stream)));
    while (file) {
      const bytes = await readAt(file, this.#offsets[stream], CHUNK_BYTES);
      if (bytes.length === 0) return;
      this.#offsets[stream] += bytes.length;
      yield bytes;
    }
  }

  /** After this the attempt can neither start nor be picked up. */
  async retire(): Promise<void> {
    await removeTree(ticketFile(this.job));
    for (const suffix of ["argv", "started", "exit", "stdout", "stderr"]) {
      await removeTree(this.#path(suffix));
    }
  }
}
