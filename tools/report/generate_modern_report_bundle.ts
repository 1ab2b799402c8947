import { z } from "zod";
import { CodedError } from "../../lib/errors.ts";
import { openRawData } from "../../lib/presto/raw_data.ts";
import { policyFor, WISHES } from "../../lib/report/bundle/policy.ts";
import { PathGuard } from "../../lib/runs/path_guard.ts";
import type { Call, Tool } from "../define.ts";
import { defineBundleTool, recordedInput, title } from "./define_bundle.ts";
import { colourMap, selection, topCount, waterfallPolicy } from "./waterfall_parameters.ts";
import type { Recording } from "../../lib/formats/recording.ts";

const flag = z.boolean().default(false);
const wishes = Object.fromEntries(WISHES.map((wish) => [wish, flag])) as Record<
  typeof WISHES[number],
  typeof flag
>;

/** A plain report may name any input, even one that has gone; waterfalls asked for may not. */
async function openData(
  given: string,
  isNeeded: boolean,
  call: Call,
): Promise<Recording | undefined> {
  try {
    return (await openRawData(await new PathGuard(call.settings).resolve(given))).observation;
  } catch (error) {
    if (isNeeded || !(error instanceof CodedError)) throw error;
    return undefined;
  }
}

export const generateModernReportBundle: Tool = defineBundleTool({
  name: "generate_modern_report_bundle",
  description: "Publish what the flags ask for; with none, a full report.",
  profiles: ["review_qc"],
  input: {
    input_file: recordedInput,
    ...wishes,
    self_contained_html: flag,
    title,
    waterfall_cmap: colourMap,
    waterfall_selection: selection,
    waterfall_top_n: topCount,
    waterfall_candidate_id: z.string().trim().optional(),
  },
  async wanted(args, call) {
    const { input_file, waterfall_top_n } = args;
    const policy = policyFor(args, Boolean(input_file));
    const plain = {
      policy,
      inputFile: input_file,
      title: args.title,
      isSelfContained: args.self_contained_html,
    };
    if (!policy.export_waterfall_png && !policy.export_waterfall_pdf) return plain;
    const isNeeded = args.wants_waterfalls || args.wants_waterfall_pdf;
    return {
      ...plain,
      policy: { ...policy, ...await waterfallPolicy(args.waterfall_cmap, waterfall_top_n) },
      waterfalls: {
        selection: args.waterfall_selection,
        topCount: waterfall_top_n,
        candidateId: args.waterfall_candidate_id || undefined,
        data: input_file ? await openData(input_file, isNeeded, call) : undefined,
      },
    };
  },
});
