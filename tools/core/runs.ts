import { z } from "zod";
import {
  artifactListingSchema,
  listArtifacts,
  runRowSchema,
  runSummarySchema,
  summarizeRun as summarize,
  toRunRow,
} from "../../lib/runs/summaries.ts";
import { defineTool, type Tool } from "../define.ts";
import { manifestSchema } from "../../lib/runs/manifest.ts";
import { runId, WORKING_PROFILES } from "../parameters.ts";
import { envelopeShape, toEnvelope } from "../../lib/runs/envelope.ts";

export const listRuns: Tool = defineTool({
  name: "list_runs",
  description: "List runs, newest first.",
  profiles: ["core"],
  input: { limit: z.int().min(1).max(1000).default(50) },
  output: { result: z.array(runRowSchema) },
  restHint: "The command `presto-mcp runs list` prints them all.",
  handle: async ({ limit }, { store, warnings }) => ({
    result: (await store.list(limit, warnings)).map(toRunRow),
  }),
});

export const getRunManifest: Tool = defineTool({
  name: "get_run_manifest",
  description: "A run's whole record: status, result, commands, image, inputs and checksums.",
  profiles: ["core"],
  input: { run_id: runId },
  output: manifestSchema.shape,
  handle: ({ run_id }, { jobs }) => jobs.manifest(run_id),
});

export const summarizeRun: Tool = defineTool({
  name: "summarize_run",
  description: "A run's outcome, its products by type, and the tools that can take them.",
  profiles: ["core"],
  input: { run_id: runId },
  output: runSummarySchema.shape,
  handle: async ({ run_id }, { jobs, store, servedTools }) =>
    await summarize(await jobs.manifest(run_id), store, servedTools.map((tool) => tool.name)),
});

export const inspectArtifacts: Tool = defineTool({
  name: "inspect_artifacts",
  description: "List a run's products. Other tools take one as <run_id>/artifacts/<name>.",
  profiles: ["core"],
  input: { run_id: runId },
  output: artifactListingSchema.shape,
  handle: ({ run_id }, { store }) => listArtifacts(run_id, store),
});

export const waitForRun: Tool = defineTool({
  name: "wait_for_run",
  description:
    "Wait for a run and give its result as soon as it ends. If still RUNNING, call again.",
  profiles: WORKING_PROFILES,
  input: { run_id: runId, timeout_s: z.number().min(0).max(86_400).default(45) },
  output: envelopeShape,
  handle: async ({ run_id, timeout_s }, { jobs, signal, onProgress }) =>
    toEnvelope(await jobs.wait(run_id, { seconds: timeout_s, signal, onProgress })),
});

export const cancelRun: Tool = defineTool({
  name: "cancel_run",
  description: "End a run. Returns once its processes are gone.",
  profiles: WORKING_PROFILES,
  effect: "ends_run",
  input: { run_id: runId },
  output: envelopeShape,
  handle: async ({ run_id }, { jobs }) => toEnvelope(await jobs.cancel(run_id)),
});
