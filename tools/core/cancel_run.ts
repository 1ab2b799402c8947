import { envelopeShape, toEnvelope } from "../../lib/runs/envelope.ts";
import { defineTool, type Tool } from "../define.ts";
import { runId, WORKING_PROFILES } from "../parameters.ts";

export const cancelRun: Tool = defineTool({
  name: "cancel_run",
  description: "End a run. Returns once its processes are gone.",
  profiles: WORKING_PROFILES,
  effect: "ends_run",
  input: { run_id: runId },
  output: envelopeShape,
  handle: async ({ run_id }, { jobs }) => toEnvelope(await jobs.cancel(run_id)),
});
