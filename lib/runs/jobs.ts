import pLimit, { type LimitFunction } from "p-limit";
import { join } from "path";
import { CodedError, messageOf, toCodedError } from "../errors.ts";
import { ifFound, removeHalfWritten, removeTree } from "../files.ts";
import { type Log, withFields } from "../log/events.ts";
import { cacheDir } from "../sandbox/probe.ts";
import { settlesWithin, sleep } from "../waiting.ts";
import { HashCache } from "./hashes.ts";
import { carryOut, type RunWork } from "./lifecycle.ts";
import { isUnfinished, type Manifest, type Progress } from "./manifest.ts";
import { newManifest, type RunOrigin } from "./new_manifest.ts";
import { openOutputLog } from "./output_logs.ts";
import { Provenance } from "./provenance.ts";
import { Run } from "./run.ts";
import { isRunId } from "./run_id.ts";
import type { Services } from "./services.ts";
import { failureFields, interrupted } from "./store.ts";
import { Workspace } from "./workspace.ts";

export const MAX_QUEUED_RUNS = 128;
/** Written into a run's folder to cancel it from another server. */
const CANCEL_FILE = "cancel.request";
const HEARTBEAT_SECONDS = 1;
const CANCEL_WAIT_SECONDS = 40;
/** A hundred thousand working files take minutes to delete, which no caller need wait for. */
const TIDYING_WAIT_SECONDS = 5;

const KEPT_ON_RESUME = [
  "started_at",
  "duration_s",
  "commands",
  "presto_argv",
  "docker_argv",
  "scheduler",
  "slurm_job_ids",
] as const;

export interface RunRequest extends RunOrigin, RunWork {
  /** Go on with this earlier run, in its folder, in place of making a new one. */
  resumeRunId?: string;
  log: Log;
}

export interface WaitOptions {
  seconds: number;
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

interface LiveRun {
  run: Run;
  controller: AbortController;
  ended: Promise<void>;
}

function cancelled(): CodedError {
  return new CodedError("CANCELLED", "the run was cancelled", "Call the tool again to start anew.");
}

/** The runs of this server: their queue, their waiters and their end. */
export class Jobs {
  readonly #live = new Map<string, LiveRun>();
  readonly #closing = new AbortController();
  readonly #queue: LimitFunction;
  readonly #hashes: HashCache;
  #admittedCount = 0;
  #orphanRemoval: Promise<void> = Promise.resolve();

  constructor(private readonly services: Services) {
    this.#queue = pLimit(services.settings.maxConcurrentRuns);
    this.#hashes = new HashCache(join(cacheDir(services.settings), "sha256"), this.#closing.signal);
  }

  /** Gives the run's id as soon as its manifest is on disk. */
  async start(request: RunRequest): Promise<string> {
    this.#closing.signal.throwIfAborted();
    if (this.#admittedCount >= this.services.settings.maxConcurrentRuns + MAX_QUEUED_RUNS) {
      const remedy = "Wait for some to end with presto_wait_for_run, or cancel some.";
      throw new CodedError("QUEUE_FULL", `${MAX_QUEUED_RUNS} runs are already waiting`, remedy);
    }
    using undo = new DisposableStack();
    this.#admittedCount++;
    undo.defer(() => this.#admittedCount--);
    const { store } = this.services;
    const earlier = request.resumeRunId ? await store.read(request.resumeRunId) : null;
    const runId = earlier?.run_id ?? await store.create();
    const lock = undo.use(await store.lock(runId));
    if (!lock) {
      const remedy = "Wait for it with presto_wait_for_run, or end it with presto_cancel_run.";
      throw new CodedError("RUN_IS_LIVE", `the run ${runId} is still going`, remedy);
    }
    const manifest = await newManifest(runId, request, this.services);
    if (earlier) {
      Object.assign(manifest, Object.fromEntries(KEPT_ON_RESUME.map((key) => [key, earlier[key]])));
      await removeTree(store.path(runId, CANCEL_FILE));
      await removeHalfWritten(store.path(runId, "artifacts"));
    }
    const controller = new AbortController();
    const signal = AbortSignal.any([controller.signal, this.#closing.signal]);
    const log = withFields(request.log, { run_id: runId });
    const run = new Run(manifest, this.services, signal, log);
    run.isResumable = request.isResumable ?? false;
    for (const stream of ["stdout", "stderr"] as const) {
      (await openOutputLog(run.files.runDir, stream)).close();
    }
    await run.save();
    undo.move();
    const ended = this.#supervise(run, request, controller, lock);
    this.#live.set(runId, { run, controller, ended });
    return runId;
  }

  async #supervise(
    run: Run,
    work: RunRequest,
    controller: AbortController,
    lock: Disposable,
  ): Promise<void> {
    const provenance = new Provenance(run, this.#hashes);
    const heartbeat = setInterval(() => this.#beat(run, controller), HEARTBEAT_SECONDS * 1000);
    const step = (): ReturnType<RunWork["step"]> =>
      this.#clearWay(run, work).then(() => work.step(run));
    const conclude = await carryOut(run, { ...work, step }, this.#queue);
    clearInterval(heartbeat);
    const warn = (error: unknown): void => run.warn(`Tidying the run failed: ${messageOf(error)}`);
    let removal = Promise.resolve();
    if (!run.isSuspended) {
      const { scheduler } = this.services.sandbox;
      // An earlier server may have left jobs that this one never came to ask for.
      if (work.resumeRunId && !scheduler.isLocal) await scheduler.abandon(run.site).catch(warn);
      removal = run.files.removeIntermediates().catch(warn);
      await settlesWithin(removal, TIDYING_WAIT_SECONDS);
    }
    await provenance.recordArtifacts().catch(warn);
    run.manifest.finished_at = new Date().toISOString();
    conclude();
    const unsaved = await run.save().then(() => null, toCodedError);
    if (unsaved) Object.assign(run.manifest, failureFields(unsaved));
    const hasSucceeded = run.manifest.status === "SUCCESS";
    await Promise.allSettled(run.endListeners.map((listener) => listener(hasSucceeded)));
    // If the folder cannot take the record, it stays in memory to tell callers why.
    if (!unsaved) this.#live.delete(run.id);
    this.#admittedCount--;
    // The lock keeps a resume out of a folder that is still being emptied.
    removal.then(() => lock[Symbol.dispose]()).then(() => provenance.saveLateHashes())
      .catch(() => {});
  }

  /** A container that a killed server left has the name, and the folder, that its resume needs. */
  async #clearWay(run: Run, { resumeRunId, needs }: RunRequest): Promise<void> {
    const { scheduler } = this.services.sandbox;
    if (!resumeRunId || !needs || !scheduler.isLocal) return;
    // A removal that began while the run was dead would take its new container too.
    await this.#orphanRemoval.catch(() => {});
    await scheduler.abandon(run.site);
  }

  /** Lets other servers see the progress, and hears when they cancel. */
  async #beat(run: Run, controller: AbortController): Promise<void> {
    try {
      await run.saveIfChanged();
      const request = await ifFound(Deno.stat(this.services.store.path(run.id, CANCEL_FILE)));
      if (request) controller.abort(cancelled());
    } catch {
      // A full disk fails the run where its products are written, with a better message.
    }
  }

  async manifest(runId: string): Promise<Manifest> {
    const live = this.#live.get(runId);
    if (!live) return await this.services.store.read(runId);
    if (!isUnfinished(live.run.manifest)) await live.ended;
    return live.run.manifest;
  }

  /** The run as it stands when it ends, the time is up or the signal fires. It goes on regardless. */
  async wait(runId: string, { seconds, signal, onProgress }: WaitOptions): Promise<Manifest> {
    const live = this.#live.get(runId);
    if (live) {
      if (onProgress) live.run.progressListeners.add(onProgress);
      await settlesWithin(live.ended, seconds, signal);
      if (onProgress) live.run.progressListeners.delete(onProgress);
      return await this.manifest(runId);
    }
    const deadlineMs = performance.now() + seconds * 1000;
    while (true) {
      const manifest = await this.manifest(runId);
      if (!isUnfinished(manifest) || signal?.aborted || performance.now() >= deadlineMs) {
        return manifest;
      }
      if (manifest.progress) onProgress?.(manifest.progress);
      await sleep(0.2, signal);
    }
  }

  /** Returns once the run's processes are gone. A run that has ended is left as it is. */
  async cancel(runId: string): Promise<Manifest> {
    const { store, sandbox } = this.services;
    const manifest = await this.manifest(runId);
    const live = this.#live.get(runId);
    if (live) live.controller.abort(cancelled());
    else if (await store.isLive(runId)) {
      await Deno.writeTextFile(store.path(runId, CANCEL_FILE), "");
    } else if (isUnfinished(manifest)) {
      const remedy = "End it where it was started: that server keeps no lock that we could ask.";
      throw new CodedError("RUN_IS_FOREIGN", `the Python server started ${runId}`, remedy);
    } else if (manifest.error_code === "INTERRUPTED" && manifest.runtime) {
      await sandbox.scheduler.abandon(new Workspace(store.path(runId)).site(runId));
    }
    return await this.wait(runId, { seconds: CANCEL_WAIT_SECONDS });
  }

  /** Removes containers that a killed server left. */
  removeOrphans(): Promise<void> {
    return this.#orphanRemoval = this.#removeOrphans();
  }

  async #removeOrphans(): Promise<void> {
    const { store, sandbox: { runtime, scheduler } } = this.services;
    // A cluster's jobs are meant to outlive their server.
    if (!scheduler.isLocal) return;
    for (const runId of new Set(await runtime.listRunIds?.())) {
      if (isRunId(runId) && !await store.isLive(runId)) await runtime.remove?.(runId);
    }
  }

  async close(): Promise<void> {
    this.#closing.abort(interrupted());
    await Promise.all([...this.#live.values()].map((live) => live.ended));
  }
}
