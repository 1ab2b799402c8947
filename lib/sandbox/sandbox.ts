import type { Settings } from "../config/settings.ts";
import { CodedError } from "../errors.ts";
import type { Batch, Limits } from "./batch.ts";
import { BwrapRuntime } from "./bwrap.ts";
import type { Capabilities } from "./capabilities.ts";
import { DockerRuntime } from "./docker.ts";
import { HostRuntime } from "./host.ts";
import { planJob, prepareSite, type Site } from "./job_plan.ts";
import { LocalScheduler } from "./local_scheduler.ts";
import { findCapabilities } from "./probe.ts";
import type { Programs } from "./programs.ts";
import type { Engine, Runtime } from "./runtime.ts";
import type { JobObserver, Scheduler } from "./scheduler.ts";

/** A PRESTO that is ready to run. */
export interface Presto {
  engine: Engine;
  capabilities: Capabilities;
  fromCache: boolean;
  limits: Limits;
}

function createRuntime(settings: Settings, programs: Programs): Runtime {
  switch (settings.runtime) {
    case "docker":
      return new DockerRuntime(settings, programs);
    case "bwrap":
      return new BwrapRuntime(settings, programs);
    case "host":
      return new HostRuntime(programs);
    default:
      throw new CodedError("BAD_SETTING", `no runtime ${settings.runtime}`, "Use docker.");
  }
}

/** Docker refuses to start with more CPUs than it has; a setting of 0 asks for all. */
export function clampLimits(settings: Settings, had: { cpus: number; memoryMb: number }): Limits {
  return {
    cpus: Math.min(settings.cpus || Infinity, had.cpus),
    memoryMb: Math.min(settings.memoryMb || Infinity, had.memoryMb),
    timeoutSeconds: settings.timeoutSeconds,
  };
}

/** The one way to PRESTO: a runtime that isolates it and a scheduler that places it. */
export class Sandbox {
  readonly runtime: Runtime;
  readonly scheduler: Scheduler;
  readonly #closing = new AbortController();
  #readiness: Promise<Presto> | null = null;

  constructor(private readonly settings: Settings, readonly programs: Programs) {
    this.runtime = createRuntime(settings, programs);
    this.scheduler = new LocalScheduler(this.runtime, settings.childEnv);
  }

  /** Success is remembered. A failure is not, so that starting the engine is remedy enough. */
  ready({ forceRefresh = false }: { forceRefresh?: boolean } = {}): Promise<Presto> {
    if (this.#readiness && !forceRefresh) return this.#readiness;
    const readiness = this.#readiness = this.#check(forceRefresh);
    readiness.catch(() => this.#readiness === readiness && this.forgetReadiness());
    return readiness;
  }

  forgetReadiness(): void {
    this.#readiness = null;
  }

  async #check(forceRefresh: boolean): Promise<Presto> {
    const { settings, runtime } = this;
    const { signal } = this.#closing;
    const engine = await runtime.check({ repair: true, signal });
    const found = await findCapabilities(
      { settings, runtime, signal },
      engine.imageId,
      forceRefresh,
    );
    return { engine, ...found, limits: clampLimits(settings, engine) };
  }

  async run(site: Site, batches: Batch[], observer: JobObserver): Promise<void> {
    const { capabilities: { python }, limits } = await this.ready();
    const { runtime, scheduler } = this;
    const options = { runtime, python, limits, stopAtEndOfStdin: scheduler.isLocal };
    await prepareSite(site);
    const jobs = [];
    for (const batch of batches) jobs.push(await planJob(site, batch, options));
    await scheduler.run(jobs, observer);
  }

  /** Ends a pull or a probe that is under way. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#readiness?.catch(() => {});
  }
}
