import { z } from "zod";
import { NOTHING } from "../../lib/report/bundle/policy.ts";
import type { Tool } from "../define.ts";
import { defineBundleTool, recordedInput } from "./define_bundle.ts";

export const exportCandidatesCsv: Tool = defineBundleTool({
  name: "export_candidates_csv",
  description:
    "Write the candidates of runs to candidates.csv, and in the form that another program takes.",
  profiles: ["survey", "review_qc"],
  input: {
    input_file: recordedInput,
    for_program: z.enum(["candyjar", "pulsarx", "fetch"]).optional(),
  },
  wanted: ({ input_file, for_program }) => ({
    policy: { ...NOTHING, export_candidates_csv: true },
    inputFile: input_file,
    handOver: for_program,
  }),
});
