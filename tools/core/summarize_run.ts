import { runSummarySchema, summarizeRun as summarize } from "../../lib/runs/summaries.ts";
import { defineTool, type Tool } from "../define.ts";
import { runId } from "../parameters.ts";

export const summarizeRun: Tool = defineTool({
  name: "summarize_run",
  description: "A run's outcome, its products by type, and the tools that can take them.",
  profiles: ["core"],
  input: { run_id: runId },
  output: runSummarySchema.shape,
  handle: async ({ run_id }, { jobs, store, servedTools }) =>
    await summarize(await jobs.manifest(run_id), store, servedTools.map((tool) => tool.name)),
});
