import { VERSION } from "../version.ts";
import { type Manifest, manifestSchema, runLabel } from "./manifest.ts";
import type { InputFile } from "./path_guard.ts";
import type { Services } from "./services.ts";

export interface RunOrigin {
  tool: string;
  /** After defaults, with paths as the caller gave them. */
  arguments: Record<string, unknown>;
  inputs: InputFile[];
  workflowRunId: string | null;
  warnings: string[];
}

// The Python server's manifests record a few parameters under other names, and lists as counts.
const LEGACY_NAMES: Record<string, string> = {
  "rfifind.time": "time_s",
  "prepfold.period_seconds": "period_s",
  "realfft.input_file": "input_dat",
  "accelsearch.input_file": "input_fft",
  "single_pulse_search.input_files": "input_count",
  "rrattrap.singlepulse_files": "input_count",
  "sifting.accel_files": "accel_count",
  "make_spd.singlepulse_files": "sp_count",
  "plot_spd.singlepulse_files": "sp_count",
  "stacksearch.fft_files": "fft_count",
  "sum_profiles.profile_files": "num_profile_files",
  "pfdzap.zap_commands": "zap_commands_count",
};

function legacyInputs({ tool, arguments: args }: RunOrigin): Record<string, string> {
  return Object.fromEntries(
    Object.entries(args).filter(([, value]) => value !== undefined).map(([name, value]) => [
      LEGACY_NAMES[`${tool}.${name}`] ?? (Array.isArray(value) ? `${name}_count` : name),
      String(Array.isArray(value) ? value.length : value),
    ]),
  );
}

export async function newManifest(
  runId: string,
  origin: RunOrigin,
  { store }: Services,
): Promise<Manifest> {
  const files = [...new Map(origin.inputs.map((file) => [file.path, file])).values()];
  const parentIds = [...new Set(files.flatMap((file) => file.runId ?? []))];
  const warnings = [...origin.warnings];
  const parents = await Promise.all(parentIds.map((id) => store.readIfWhole(id, warnings)));
  const paths = files.slice(0, 8).map((
    file,
    i,
  ) => [i ? `extra_input_${i}` : "input_file", file.path]);
  return manifestSchema.parse({
    run_id: runId,
    tool: origin.tool,
    status: "RUNNING",
    started_at: new Date().toISOString(),
    timeout_s: 0,
    image: "",
    inputs: { ...legacyInputs(origin), ...Object.fromEntries(paths) },
    cpus: 0,
    memory_mb: 0,
    label: runLabel(origin.tool, files[0]?.name),
    warnings,
    progress: { stage: "queued", done: 0, total: 1, eta_s: null, percent: 0 },
    arguments: origin.arguments,
    input_files: files.map((file) => ({
      given: file.relativePath,
      path: file.path,
      size_bytes: file.sizeBytes,
      modified_ms: file.modifiedMs,
      identity: file.identity,
      sha256: null,
    })),
    parent_runs: parentIds,
    synthetic: parents.some((parent) => parent?.synthetic),
    server_version: VERSION,
    workflow_run_id: origin.workflowRunId,
  });
}
