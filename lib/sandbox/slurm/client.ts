import type { Settings } from "../../config/settings.ts";
import { CodedError } from "../../errors.ts";
import { sleep } from "../../waiting.ts";
import { excerpt, type Finished, runShort } from "../process.ts";
import type { Programs } from "../programs.ts";
import { hasEnded, refused } from "./states.ts";

const CANCEL_PAUSES_SECONDS = [0.2, 0.5, 1, 1, 2, 2, 4, 8, 16];

/** One job, or one task of an array, as squeue shows it. */
export interface QueueRow {
  /** As in 123 or 123_4. */
  id: string;
  arrayId: string;
  /** 0 for a job that is no array. */
  index: number;
  name: string;
  state: string;
  reason: string;
}

function parseQueue(text: string): QueueRow[] {
  return text.split("\n").map((line) => line.trim().split("|")).filter((row) => row.length >= 6)
    .map(([id, arrayId, index, name, state, ...reason]) => (
      { id, arrayId, index: Number(index) || 0, name, state, reason: reason.join("|") }
    ));
}

/** The most tasks that one array may hold, from `scontrol show config`; 1 if arrays are off. */
export function parseArrayLimit(config: string): number {
  const limits = [/^MaxArraySize\s*=\s*(\d+)/m, /\bmax_array_tasks=(\d+)/i]
    .flatMap((pattern) => pattern.exec(config)?.[1] ?? []).map(Number);
  return limits.length > 0 ? Math.max(1, Math.min(...limits)) : 1;
}

function slurmDown({ stderr, timedOut }: Finished): CodedError {
  const said = timedOut ? "no answer in time" : excerpt(stderr, 300);
  return new CodedError("SLURM_DOWN", `Slurm's controller does not answer: ${said}`, [
    "Call again once `sinfo` works.",
    "If the cluster's slurm.conf is in an unusual place, set SLURM_CONF in .env.",
  ]);
}

/** Slurm's commands. None of these needs the accounting database. */
export class SlurmClient {
  constructor(private readonly settings: Settings, private readonly programs: Programs) {}

  #call(name: string, args: string[], signal?: AbortSignal): Promise<Finished> {
    if (!this.programs[name]) {
      throw new CodedError("SLURM_CLI_MISSING", `the ${name} command was not found`, [
        "Start the server on a login node, with Slurm's commands on its PATH.",
        "Or set PRESTO_SCHEDULER to local.",
      ]);
    }
    const options = { timeoutSeconds: 120, signal };
    return runShort([this.programs[name], ...args], this.settings.childEnv, options);
  }

  async arrayLimit(signal?: AbortSignal): Promise<number> {
    const answer = await this.#call("scontrol", ["show", "config"], signal);
    if (answer.code !== 0) throw slurmDown(answer);
    return parseArrayLimit(answer.stdout);
  }

  /** Gives the job's id. It takes no signal, since a job that we lost sight of would still run. */
  async submit(args: string[]): Promise<string> {
    const answer = await this.#call("sbatch", ["--parsable", ...args]);
    const id = /^(\d+)(;.*)?$/m.exec(answer.stdout)?.[1];
    if (answer.code === 0 && id) return id;
    if (answer.timedOut || /unable to contact|timed out/i.test(answer.stderr)) {
      throw slurmDown(answer);
    }
    throw refused(excerpt(answer.stderr, 400), args);
  }

  /** The caller's jobs. Slurm shows those that have ended for a few minutes (MinJobAge). */
  async queue(signal?: AbortSignal): Promise<QueueRow[]> {
    const answer = await this.#call("squeue", [
      "--noheader",
      "--all",
      "--array",
      "--states=all",
      `--user=${Deno.uid()}`,
      "--format=%i|%F|%K|%j|%T|%r",
    ], signal);
    if (answer.code !== 0) throw slurmDown(answer);
    return parseQueue(answer.stdout);
  }

  /** Cancels the ids that `pick` gives, and returns once those jobs have ended. */
  async cancel(pick: (row: QueueRow) => string | null): Promise<void> {
    for (const seconds of CANCEL_PAUSES_SECONDS) {
      const live = (await this.queue()).filter((row) => !hasEnded(row.state) && pick(row));
      if (live.length === 0) return;
      const ids = new Set(live.flatMap((row) => row.state === "COMPLETING" ? [] : pick(row)!));
      if (ids.size > 0) await this.#call("scancel", [...ids]);
      await sleep(seconds);
    }
    const remedy = "Look at `squeue --me`, and end them with `scancel`.";
    throw new CodedError("SLURM_CANCEL_FAILED", "Slurm has not yet ended the run's jobs", remedy);
  }
}
