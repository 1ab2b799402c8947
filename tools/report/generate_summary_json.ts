import { NOTHING } from "../../lib/report/bundle/policy.ts";
import type { Tool } from "../define.ts";
import { defineBundleTool, recordedInput } from "./define_bundle.ts";

export const generateSummaryJson: Tool = defineBundleTool({
  name: "generate_summary_json",
  description: "Sum runs up in summary.json.",
  profiles: ["review_qc"],
  input: { input_file: recordedInput },
  wanted: ({ input_file }) => ({
    policy: { ...NOTHING, export_summary_json: true },
    inputFile: input_file,
  }),
});
