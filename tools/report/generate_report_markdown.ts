import { MARKDOWN, NOTHING, TABLES } from "../../lib/report/bundle/policy.ts";
import type { Tool } from "../define.ts";
import { defineBundleTool, recordedInput, title } from "./define_bundle.ts";

export const generateReportMarkdown: Tool = defineBundleTool({
  name: "generate_report_markdown",
  description: "Write report.md on runs.",
  profiles: ["review_qc"],
  input: { input_file: recordedInput, title },
  wanted: (args) => ({
    policy: { ...NOTHING, ...TABLES, ...MARKDOWN },
    inputFile: args.input_file,
    title: args.title,
  }),
});
