import { z } from "zod";
import { isUnfinished, type Manifest, progressSchema, RUN_STATUSES } from "./manifest.ts";
import { artifactUri, runUri } from "./uris.ts";

export const envelopeShape = {
  run_id: z.string(),
  status: z.enum(RUN_STATUSES),
  result: z.record(z.string(), z.unknown()).nullable(),
  manifest_uri: z.string(),
  stdout_uri: z.string(),
  stderr_uri: z.string(),
  artifact_uris: z.array(z.string()),
  error: z.string().nullable(),
  error_code: z.string().nullable(),
  hint: z.string().nullable(),
  progress: progressSchema.nullable(),
  warnings: z.array(z.string()),
};
export type Envelope = z.infer<z.ZodObject<typeof envelopeShape>>;

const SYNTHETIC_WARNING = "Synthetic data: this run's input holds an injected signal.";

export function toEnvelope(manifest: Manifest): Envelope {
  const { run_id, status, result, error, error_code, progress, synthetic } = manifest;
  const isRunning = isUnfinished(manifest);
  return {
    run_id,
    status,
    result,
    manifest_uri: runUri(run_id, "manifest"),
    stdout_uri: runUri(run_id, "stdout"),
    stderr_uri: runUri(run_id, "stderr"),
    artifact_uris: isRunning ? [] : manifest.artifacts.map((name) => artifactUri(run_id, name)),
    error,
    error_code,
    hint: isRunning ? "The run goes on: call presto_wait_for_run with its run_id." : manifest.hint,
    progress,
    warnings: [...synthetic ? [SYNTHETIC_WARNING] : [], ...manifest.warnings],
  };
}
