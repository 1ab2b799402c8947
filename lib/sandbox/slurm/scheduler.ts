import type { Settings } from "../../config/settings.ts";
import { messageOf } from "../../errors.ts";
import { removeTree } from "../../files.ts";
import type { Batch, Limits } from "../batch.ts";
import type { Programs } from "../programs.ts";
import type { Job, JobObserver, Scheduler, Site } from "../scheduler.ts";
import { SlurmClient } from "./client.ts";
import { Dispatch, submissionPrefix } from "./dispatch.ts";
import { jobLimits } from "./resources.ts";
import { slurmDir } from "./task.ts";

/** Hands jobs to Slurm, over a runs folder that the nodes share. */
export class SlurmScheduler implements Scheduler {
  readonly isLocal = false;
  readonly #client: SlurmClient;
  #arrayLimit: number | null = null;

  constructor(private readonly settings: Settings, programs: Programs) {
    this.#client = new SlurmClient(settings, programs);
  }

  async check(signal?: AbortSignal): Promise<void> {
    this.#arrayLimit = await this.#client.arrayLimit(signal);
  }

  limitsFor(batch: Batch, limits: Limits): Limits {
    return jobLimits(batch, limits, this.settings);
  }

  async run(jobs: Job[], observer: JobObserver): Promise<void> {
    if (jobs.length === 0) return;
    const [client, settings] = [this.#client, this.settings];
    const arrayLimit = this.#arrayLimit ??= await client.arrayLimit(observer.signal);
    const dispatch = new Dispatch(jobs, observer, { client, settings, arrayLimit });
    try {
      await dispatch.run();
    } catch (error) {
      if (!observer.isSuspended?.()) {
        await dispatch.cancel().catch((fault) => observer.warn?.(messageOf(fault)));
      }
      throw error;
    }
  }

  async abandon({ runId, plansDir }: Site): Promise<void> {
    const prefix = submissionPrefix(runId);
    await this.#client.cancel((row) => row.name.startsWith(prefix) ? row.arrayId : null);
    await removeTree(slurmDir(plansDir));
  }
}
