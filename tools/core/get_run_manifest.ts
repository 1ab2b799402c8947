import { manifestSchema } from "../../lib/runs/manifest.ts";
import { defineTool, type Tool } from "../define.ts";
import { runId } from "../parameters.ts";

export const getRunManifest: Tool = defineTool({
  name: "get_run_manifest",
  description: "A run's whole record: status, result, commands, image, inputs and checksums.",
  profiles: ["core"],
  input: { run_id: runId },
  output: manifestSchema.shape,
  handle: ({ run_id }, { jobs }) => jobs.manifest(run_id),
});
