import type { LimitFunction } from "p-limit";
import { usesLocalPresto } from "../config/child_environment.ts";
import { toCodedError } from "../errors.ts";
import { failureEvent } from "../log/events.ts";
import { type Needs, requireNeeds } from "../sandbox/capabilities.ts";
import { unlessAborted } from "../waiting.ts";
import { requireUnchanged } from "./inputs.ts";
import type { Run } from "./run.ts";
import { failureFields } from "./store.ts";

export interface RunWork {
  /** Null for work that needs no PRESTO. */
  needs: Needs | null;
  /** Keep the working files of an interrupted run, since it can go on from them. */
  isResumable?: boolean;
  /** It waits for runs of its own, which would never start if it held a place in the queue. */
  startsRuns?: boolean;
  step(run: Run): Promise<Record<string, unknown>>;
}

export async function attachPresto(run: Run, needs: Needs): Promise<void> {
  const { sandbox, settings } = run.services;
  run.reportProgress("waiting for PRESTO", 0, 1);
  const { engine, capabilities, limits } = await unlessAborted(sandbox.ready(), run.signal);
  requireNeeds(capabilities, needs);
  run.limits = limits;
  Object.assign(run.manifest, {
    timeout_s: limits.timeoutSeconds,
    cpus: limits.cpus,
    memory_mb: limits.memoryMb,
    runtime: settings.runtime,
    scheduler: settings.scheduler,
    unenforced_limits: engine.unenforced,
    image: usesLocalPresto(settings.runtime) ? "" : settings.image,
    image_id: engine.imageId,
    image_digest: engine.imageDigest,
    presto_version: capabilities.version,
  });
}

function recordFailure(run: Run, thrown: unknown): void {
  const error = toCodedError(run.signal.aborted ? run.signal.reason : thrown);
  Object.assign(run.manifest, failureFields(error));
  run.log({
    ...failureEvent(error, (run.manifest.duration_s ?? 0) * 1000),
    event_type: "step_failed",
    metadata: { recovery_hint: error.hint, exit_code: run.manifest.exit_code },
  });
}

/**
 * Takes a run from the queue to the end of its step. Gives the fields that end it, which the
 * caller applies only once the record is whole: until then, readers must see RUNNING.
 */
export async function carryOut(run: Run, work: RunWork, queue: LimitFunction): Promise<() => void> {
  const { manifest } = run;
  const queuedMs = performance.now();
  let startMs: number | null = null;
  let conclude: () => void;
  const ended = Promise.withResolvers<void>();
  run.log({ event_type: "step_queued", message: manifest.label ?? "", status: "queued" });
  try {
    if (work.needs) await attachPresto(run, work.needs);
    run.reportProgress("queued", 0, 1);
    // A cancelled run does not wait for its turn, which then passes at once.
    const turn = new Promise<void>((begin) =>
      work.startsRuns ? begin() : queue(() => (begin(), ended.promise))
    );
    await unlessAborted(turn, run.signal);
    startMs = performance.now();
    manifest.queued_s = Math.round(startMs - queuedMs) / 1000;
    run.beginStage(manifest.tool);
    run.log({ event_type: "step_started", message: manifest.label ?? "", status: "running" });
    await requireUnchanged(manifest);
    // A changed input explains a failure better than the failure does.
    const result = await work.step(run).finally(() => requireUnchanged(manifest));
    conclude = () => {
      Object.assign(manifest, { status: "SUCCESS", progress: null, result });
      const duration_ms = Math.round((manifest.duration_s ?? 0) * 1000);
      const message = manifest.label ?? "";
      run.log({ event_type: "step_completed", message, status: "completed", duration_ms });
    };
  } catch (error) {
    conclude = () => recordFailure(run, error);
  }
  ended.resolve();
  const endMs = performance.now();
  const waitedMs = (startMs ?? endMs) - queuedMs + 1000 * run.clusterQueueSeconds;
  manifest.queued_s = Math.round(waitedMs) / 1000;
  manifest.duration_s =
    Math.round(1000 * (manifest.duration_s ?? 0) + endMs - queuedMs - waitedMs) / 1000;
  return conclude;
}
