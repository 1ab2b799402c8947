import { z } from "zod";
import { envelopeShape, toEnvelope } from "../../lib/runs/envelope.ts";
import { defineTool, type Tool } from "../define.ts";
import { runId, WORKING_PROFILES } from "../parameters.ts";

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
