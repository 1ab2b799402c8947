import { z } from "zod";
import {
  DEFAULT_MAX_PICTURES,
  HTML,
  NOTHING,
  TABLES,
  VISUALS,
} from "../../lib/report/bundle/policy.ts";
import type { Tool } from "../define.ts";
import { defineBundleTool, recordedInput, title } from "./define_bundle.ts";

export const generateReportHtml: Tool = defineBundleTool({
  name: "generate_report_html",
  description:
    "Write report.html, an offline candidate viewer, over one or many searches or single runs.",
  profiles: ["survey", "review_qc"],
  input: {
    input_file: recordedInput,
    self_contained: z.boolean().default(false).describe("Embed images"),
    title,
    max_pictures: z.int().min(0).max(1000).default(DEFAULT_MAX_PICTURES),
  },
  wanted: (args) => ({
    policy: { ...NOTHING, ...TABLES, ...VISUALS, ...HTML },
    inputFile: args.input_file,
    title: args.title,
    isSelfContained: args.self_contained,
    maxPictures: args.max_pictures,
  }),
});
