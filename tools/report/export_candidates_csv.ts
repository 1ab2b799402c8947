import { NOTHING } from "../../lib/report/bundle/policy.ts";
import type { Tool } from "../define.ts";
import { defineBundleTool, recordedInput } from "./define_bundle.ts";

export const exportCandidatesCsv: Tool = defineBundleTool({
  name: "export_candidates_csv",
  description: "Write the candidates of runs to candidates.csv.",
  profiles: ["survey", "review_qc"],
  input: { input_file: recordedInput },
  wanted: ({ input_file }) => ({
    policy: { ...NOTHING, export_candidates_csv: true },
    inputFile: input_file,
  }),
});
