import { z } from "zod";
import { ifFound } from "../files.ts";
import { isUnfinished, type Manifest, RUN_STATUSES } from "./manifest.ts";
import type { RunStore } from "./store.ts";
import { artifactUri, runUri } from "./uris.ts";

/** First match wins. Each type names the tools that take it; the order is that of a search. */
const ARTIFACT_TYPES: { type: string; pattern: RegExp; nextTools: string[] }[] = [
  {
    type: "rfi",
    pattern: /\.(mask|rfi|stats|bytemask)$|_rfifind\.inf$/,
    nextTools: ["prepdata", "prepsubband"],
  },
  { type: "time_series", pattern: /\.(dat|inf)$/, nextTools: ["single_pulse_search", "realfft"] },
  { type: "fft", pattern: /\.fft$/, nextTools: ["rednoise", "accelsearch", "zapbirds"] },
  {
    type: "accel_candidates",
    pattern: /accel_\d+(_jerk_\d+)?(\.cand)?$|\.txtcand$/,
    nextTools: ["sifting", "prepfold"],
  },
  { type: "single_pulse", pattern: /\.singlepulse(\.gz)?$/, nextTools: ["rrattrap"] },
  { type: "spd", pattern: /\.spd$/, nextTools: ["plot_spd", "view"] },
  { type: "plots", pattern: /\.(png|ps|eps|pdf)$/, nextTools: [] },
  { type: "fold", pattern: /\.(pfd|bestprof)$/, nextTools: ["get_toas", "view"] },
  { type: "timing", pattern: /\.(tim|toa)$/, nextTools: ["fit_timing"] },
];

function artifactType(name: string): string {
  return ARTIFACT_TYPES.find(({ pattern }) => pattern.test(name.toLowerCase()))?.type ?? "other";
}

function toolsThatTake(names: string[]): string[] {
  if (names.includes("candidates.json")) {
    return ["list_candidates", "view", "list_sources", "confirm_candidate", "generate_report_html"];
  }
  // A .inf travels with every product and suggests nothing by itself.
  const types = new Set(names.filter((name) => !name.endsWith(".inf")).map(artifactType));
  const found = ARTIFACT_TYPES.filter(({ type }) => types.has(type));
  return [...new Set(found.flatMap(({ nextTools }) => nextTools))];
}

export const MAX_INLINE_BYTES = 2 ** 20;
const INLINE_TEXT = /\.(txt|csv|inf|bestprof|singlepulse|tim|toa|txtcand|log|json)$/i;

const runFacts = {
  run_id: z.string(),
  tool: z.string(),
  status: z.enum(RUN_STATUSES),
  started_at: z.string(),
  duration_s: z.number().nullable(),
  exit_code: z.number().nullable(),
};

export const runRowSchema = z.object({
  ...runFacts,
  manifest_uri: z.string(),
  label: z.string().nullable(),
  input_file: z.string().nullable(),
});

export const runSummarySchema = z.object({
  ...runFacts,
  error: z.string().nullable(),
  inputs: z.record(z.string(), z.string()),
  artifact_counts: z.record(z.string(), z.int()),
  artifacts_by_type: z.record(z.string(), z.array(z.string())),
  next_suggested_tools: z.array(z.string()),
  notes: z.array(z.string()),
});

export const artifactListingSchema = z.object({
  run_id: z.string(),
  artifacts: z.array(z.object({
    name: z.string(),
    size_bytes: z.int(),
    modified_at: z.string(),
    likely_type: z.string(),
    resource_uri: z.string(),
    is_inline_readable: z.boolean(),
  })),
});

export function toRunRow(manifest: Manifest): z.infer<typeof runRowSchema> {
  const input_file = manifest.input_files[0]?.given ?? manifest.inputs.input_file ?? null;
  return runRowSchema.parse({
    ...manifest,
    manifest_uri: runUri(manifest.run_id, "manifest"),
    input_file,
  });
}

export async function summarizeRun(
  manifest: Manifest,
  store: RunStore,
  servedToolNames: string[],
): Promise<z.infer<typeof runSummarySchema>> {
  const names = await store.listArtifacts(manifest.run_id);
  const byType = Map.groupBy(names, artifactType);
  const [recorded, present] = [new Set(manifest.artifacts), new Set(names)];
  const differences = {
    "missing from the disk": recorded.difference(present),
    "not in the manifest": present.difference(recorded),
  };
  const next = isUnfinished(manifest) ? ["wait_for_run"] : toolsThatTake(names);
  return runSummarySchema.parse({
    ...manifest,
    artifact_counts: Object.fromEntries([...byType].map(([type, found]) => [type, found.length])),
    artifacts_by_type: Object.fromEntries(byType),
    next_suggested_tools: next.filter((name) => servedToolNames.includes(name)).map((name) =>
      `presto_${name}`
    ),
    notes: Object.entries(differences).filter(([, found]) =>
      found.size > 0 && !isUnfinished(manifest)
    )
      .map(([how, found]) => `${found.size} file(s) ${how}: ${[...found].slice(0, 10).join(", ")}`),
  });
}

export async function listArtifacts(
  runId: string,
  store: RunStore,
): Promise<z.infer<typeof artifactListingSchema>> {
  // Products stay readable when their manifest is damaged; only a run that is not there is refused.
  if (!await ifFound(Deno.lstat(store.path(runId, "artifacts")))) await store.read(runId);
  const artifacts = (await store.listArtifacts(runId)).map(async (name) => {
    const { size, mtime } = await Deno.lstat(store.path(runId, "artifacts", name));
    return {
      name,
      size_bytes: size,
      modified_at: (mtime ?? new Date(0)).toISOString(),
      likely_type: artifactType(name),
      resource_uri: artifactUri(runId, name),
      is_inline_readable: size <= MAX_INLINE_BYTES && INLINE_TEXT.test(name),
    };
  });
  return { run_id: runId, artifacts: await Promise.all(artifacts) };
}
