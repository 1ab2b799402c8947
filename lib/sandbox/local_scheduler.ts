import { dirname } from "path";
import { settlesWithin } from "../waiting.ts";
import type { Runtime } from "./runtime.ts";
import {
  type Job,
  type JobExit,
  type JobObserver,
  type Scheduler,
  type Site,
  stageJob,
} from "./scheduler.ts";

// The runner keeps the time limit itself; this margin covers a slow start or a frozen runner.
const TIMEOUT_MARGIN_SECONDS = 30;
const READ_BYTES = 2 ** 16;
const STOP_GRACE_SECONDS = 2;

/** Runs jobs here, one after another: each already uses every allowed CPU. */
export class LocalScheduler implements Scheduler {
  readonly isLocal = true;

  constructor(private readonly runtime: Runtime, private readonly env: Record<string, string>) {}

  async abandon({ runId }: Site): Promise<void> {
    await this.runtime.remove?.(runId);
  }

  async run(jobs: Job[], observer: JobObserver): Promise<void> {
    for (const job of jobs) {
      observer.signal.throwIfAborted();
      await stageJob(job);
      const exit = await this.#runOne(job, observer);
      observer.signal.throwIfAborted();
      await observer.onExit(job, exit);
    }
  }

  async #runOne(job: Job, observer: JobObserver): Promise<JobExit> {
    observer.onStart(job);
    const child = new Deno.Command(job.argv[0], {
      args: job.argv.slice(1),
      // Podman's monitor leaves a file named oom in its working folder after a kill for memory.
      cwd: dirname(job.planFile),
      env: this.env,
      clearEnv: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    const forwarded = Promise.all((["stdout", "stderr"] as const).map(async (stream) => {
      // One buffer is used again and again, so that a flood of output makes no garbage.
      const reader = child[stream].getReader({ mode: "byob" });
      for (let buffer = new ArrayBuffer(READ_BYTES);;) {
        const { value, done } = await reader.read(new Uint8Array(buffer));
        if (done) return;
        await observer.onOutput(job, stream, value);
        buffer = value.buffer;
      }
    }));
    const ended = Promise.all([child.status, forwarded]);
    let hasExited = false;
    child.status.then(() => hasExited = true);
    const limitSeconds = job.limits.timeoutSeconds + TIMEOUT_MARGIN_SECONDS;
    const inTime = await settlesWithin(ended, limitSeconds, observer.signal);
    const mustStop = !hasExited;
    // The end of its stdin tells the runner to stop its commands.
    await child.stdin.close().catch(() => {});
    if (mustStop && !await settlesWithin(child.status, STOP_GRACE_SECONDS)) {
      await this.runtime.remove?.(job.runId);
      if (!hasExited) child.kill("SIGKILL");
    }
    const { code } = await child.status;
    if (mustStop || code !== 0) await this.runtime.remove?.(job.runId);
    if (inTime) await ended;
    return { code, timedOut: !inTime };
  }
}
