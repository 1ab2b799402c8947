import { artifactListingSchema, listArtifacts } from "../../lib/runs/summaries.ts";
import { defineTool, type Tool } from "../define.ts";
import { runId } from "../parameters.ts";

export const inspectArtifacts: Tool = defineTool({
  name: "inspect_artifacts",
  description: "List a run's products. Other tools take one as <run_id>/artifacts/<name>.",
  profiles: ["core"],
  input: { run_id: runId },
  output: artifactListingSchema.shape,
  handle: ({ run_id }, { store }) => listArtifacts(run_id, store),
});
