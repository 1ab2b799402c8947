import type { Settings } from "../config/settings.ts";
import { CodedError } from "../errors.ts";
import { unlessAborted } from "../waiting.ts";
import { ApptainerRuntime } from "./apptainer.ts";
import type { Batch, Limits } from "./batch.ts";
import { BwrapRuntime } from "./bwrap.ts";
import type { Capabilities, Needs } from "./capabilities.ts";
import { releaseCpuShare, takeCpuShare } from "./cpu_share.ts";
import { DockerRuntime } from "./docker.ts";
import { HostRuntime } from "./host.ts";
import { planJob, prepareSite } from "./job_plan.ts";
import { LocalScheduler } from "./local_scheduler.ts";
import { PodmanRuntime } from "./podman.ts";
import { findCapabilities } from "./probe.ts";
import { type Programs, withEngineOnPath } from "./programs.ts";
import { type CheckOptions, type Engine, hostResources, type Runtime } from "./runtime.ts";
import type { Job, JobObserver, Scheduler, Site } from "./scheduler.ts";
import { SlurmScheduler } from "./slurm/scheduler.ts";

/** A PRESTO that is ready to run. */
export interface Presto {
  engine: Engine;
  capabilities: Capabilities;
  fromCache: boolean;
  limits: Limits;
}

const ON_THE_NODES = "not on this machine; used on the nodes";

/** What a login node may lack though the nodes have it. An Apptainer image must be shared. */
function mayBeOnTheNodes(error: unknown): boolean {
  return error instanceof CodedError && !error.code.startsWith("APPTAINER_IMAGE");
}

const RUNTIMES = {
  docker: DockerRuntime,
  podman: PodmanRuntime,
  apptainer: ApptainerRuntime,
  bwrap: BwrapRuntime,
  host: HostRuntime,
};

/** Docker refuses to start with more CPUs than it has; a setting of 0 asks for all. */
export function clampLimits(settings: Settings, had: { cpus: number; memoryMb: number }): Limits {
  return {
    cpus: Math.min(settings.cpus || Infinity, had.cpus),
    memoryMb: Math.min(settings.memoryMb || Infinity, had.memoryMb),
    timeoutSeconds: settings.timeoutSeconds,
  };
}

/** Before the runtime has been asked, or without it. A node is as large as a job asks for. */
export function expectedLimits(settings: Settings): Limits {
  const isElsewhere = settings.scheduler === "slurm";
  return clampLimits(
    settings,
    isElsewhere
      ? { cpus: Infinity, memoryMb: settings.slurmMemoryMb || Infinity }
      : hostResources(),
  );
}

/** The one way to PRESTO: a runtime that isolates it and a scheduler that places it. */
export class Sandbox {
  readonly runtime: Runtime;
  readonly scheduler: Scheduler;
  readonly #here: Scheduler;
  readonly #closing = new AbortController();
  #readiness: Promise<Presto> | null = null;
  #trial: Promise<Presto> | null = null;

  constructor(private readonly settings: Settings, readonly programs: Programs) {
    settings = { ...settings, childEnv: withEngineOnPath(settings, programs) };
    this.runtime = new RUNTIMES[settings.runtime](settings, programs);
    this.#here = new LocalScheduler(this.runtime, settings.childEnv);
    this.scheduler = settings.scheduler === "slurm"
      ? new SlurmScheduler(settings, programs)
      : this.#here;
  }

  /** Success is remembered. A failure is not, so that starting the engine is remedy enough. */
  ready(): Promise<Presto> {
    if (this.#readiness) return this.#readiness;
    const readiness = this.#readiness = this.#check({}, false);
    readiness.catch(() => this.#readiness === readiness && (this.#readiness = null));
    return readiness;
  }

  /** As `ready`, but `needs` are started and not only looked for. No run waits for this. */
  tryOut(needs: Needs, forceRefresh: boolean): Promise<Presto> {
    if (this.#trial && !forceRefresh) return this.#trial;
    const trial = this.#trial = this.#check(needs, forceRefresh);
    trial.then(() => void (this.#readiness = trial), () => this.#trial = null);
    return trial;
  }

  forgetReadiness(): void {
    this.#readiness = this.#trial = null;
  }

  /** Checks the scheduler, the runtime and the image, and starts no container. */
  async checkEngine(options: CheckOptions): Promise<Engine> {
    await this.scheduler.check?.(options.signal);
    const found = await this.runtime.check(options).catch((error) => {
      if (this.scheduler.isLocal || !mayBeOnTheNodes(error)) throw error;
      return { version: ON_THE_NODES };
    });
    const { unenforced } = this.runtime;
    return { imageId: null, imageDigest: null, ...hostResources(), unenforced, ...found };
  }

  async #check(trials: Needs, forceRefresh: boolean): Promise<Presto> {
    const { settings, runtime, scheduler } = this;
    const { signal } = this.#closing;
    const engine = await this.checkEngine({ repair: true, signal });
    const probe = (where: Scheduler): ReturnType<typeof findCapabilities> =>
      findCapabilities(
        { settings, runtime, scheduler: where, signal, trials },
        engine.imageId,
        forceRefresh,
      );
    if (scheduler.isLocal) {
      return { engine, ...await probe(scheduler), limits: clampLimits(settings, engine) };
    }
    // A second on the login node, where that works, saves a wait in the queue.
    const here = engine.version === ON_THE_NODES ? null : await probe(this.#here).catch(() => null);
    signal.throwIfAborted();
    const limits = clampLimits(settings, { cpus: Infinity, memoryMb: Infinity });
    return { engine, ...here ?? await probe(scheduler), limits };
  }

  async run(site: Site, batches: Batch[], observer: JobObserver): Promise<void> {
    const { capabilities: { python }, limits } = await unlessAborted(this.ready(), observer.signal);
    const { runtime, scheduler, settings: { runsDir, dataDir, linkedDataDirs } } = this;
    const options = { runtime, python, roots: [runsDir, dataDir, ...linkedDataDirs] };
    await prepareSite(site);
    const plan = (batch: Batch): Job =>
      planJob(site, batch, { ...options, limits: scheduler.limitsFor?.(batch, limits) ?? limits });
    if (!scheduler.isLocal) return await scheduler.run(batches.map(plan), observer);
    try {
      for (const batch of batches) {
        const wanted = batch.workers ?? Math.max(1, Math.floor(limits.cpus));
        const workers = Math.min(wanted, takeCpuShare(batches));
        await scheduler.run([plan({ ...batch, workers })], observer);
      }
    } finally {
      releaseCpuShare(batches);
    }
  }

  /** Ends a pull or a probe that is under way. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled([this.#readiness, this.#trial]);
  }
}
