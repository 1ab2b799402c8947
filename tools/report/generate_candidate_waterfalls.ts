import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import { openRawData } from "../../lib/presto/raw_data.ts";
import { HTML, NOTHING, TABLES } from "../../lib/report/bundle/policy.ts";
import type { Tool } from "../define.ts";
import { file } from "../file_parameters.ts";
import { defineBundleTool } from "./define_bundle.ts";
import { colourMap, selection, topCount, waterfallPolicy } from "./waterfall_parameters.ts";

export const generateCandidateWaterfalls: Tool = defineBundleTool({
  name: "generate_candidate_waterfalls",
  description: "Draw waterfalls of the bursts that runs found, with a report.",
  profiles: ["review_qc"],
  files: { input_file: file(openRawData, "Raw data") },
  input: {
    candidate_selection: selection,
    top_n: topCount,
    candidate_id: z.string().trim().optional(),
    min_snr: z.number().optional(),
    min_dm: z.number().optional(),
    max_dm: z.number().optional(),
    time_window_sec: z.number().min(1e-6).max(600).default(1),
    color_map: colourMap,
    colour_map: z.string().optional(),
    export_png: z.boolean().default(true),
    export_pdf: z.boolean().default(false),
  },
  async wanted(args) {
    const { min_dm = -Infinity, max_dm = Infinity } = args;
    if (min_dm > max_dm) {
      throw invalidArgument(`min_dm ${min_dm} is above max_dm ${max_dm}`, "Swap them.");
    }
    if (!args.export_png && !args.export_pdf) {
      throw invalidArgument("export_png and export_pdf are both false", "Set one to true.");
    }
    return {
      policy: {
        ...NOTHING,
        ...TABLES,
        ...HTML,
        ...await waterfallPolicy(args.colour_map || args.color_map, args.top_n),
        export_waterfall_png: args.export_png,
        export_waterfall_pdf: args.export_pdf,
      },
      inputFile: args.input_file.file.given,
      waterfalls: {
        selection: args.candidate_selection,
        topCount: args.top_n,
        candidateId: args.candidate_id || undefined,
        minSigma: args.min_snr,
        minDm: min_dm,
        maxDm: max_dm,
        windowS: args.time_window_sec,
        data: args.input_file.observation,
      },
    };
  },
});
