import { z } from "zod";
import {
  DEFAULT_MAX_PICTURES,
  HTML,
  MARKDOWN,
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

export const generateVisualArtifacts: Tool = defineBundleTool({
  name: "generate_visual_artifacts",
  description: "Publish the plots of runs as PNG, with thumbnails.",
  profiles: ["review_qc"],
  wanted: () => ({ policy: { ...NOTHING, ...VISUALS } }),
});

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
