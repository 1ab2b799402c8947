import { z } from "zod";
import { defineImageTool, defineTool, type Tool } from "../define.ts";
import { anyFile, file, optional } from "../file_parameters.ts";
import { dm, runId, WORKING_PROFILES } from "../parameters.ts";

const files = { file: optional(file(anyFile, "Raw data, a product or a .par")) };
const input = {
  run_id: runId.optional(),
  candidate_id: z.string().trim().optional(),
  start_s: z.number().min(0).max(1e6).optional().describe("Raw data or .dat"),
  duration_s: z.number().min(1e-6).max(1e6).optional(),
  dm: dm.optional(),
};

export const view: Tool = defineImageTool({
  name: "view",
  description:
    "See a plot of a file, of a search's candidate, or with run_id alone of a whole run.",
  profiles: WORKING_PROFILES,
  files,
  input,
  async handle(args, call) {
    const { png, summary } = await (await import("./views.ts")).drawSubject(args, call);
    return { png, text: summary };
  },
});

/** Apart from view, which clients may call without asking because it writes nothing. */
export const savePicture: Tool = defineTool({
  name: "save_picture",
  description: "Save what presto_view shows as a PDF, SVG or PNG file, for a paper or a talk.",
  profiles: ["review_qc"],
  effect: "writes",
  files,
  input: { ...input, format: z.enum(["pdf", "svg", "png"]).default("pdf") },
  output: { path: z.string(), summary: z.string() },
  async handle(args, call) {
    const plot = await (await import("./views.ts")).drawSubject(args, call);
    const { writePicture } = await import("../../lib/report/saved_picture.ts");
    const name = args.file?.name ?? [args.run_id, args.candidate_id].filter(Boolean).join("_");
    const path = await writePicture(call.settings.outputsDir, name, plot, args.format);
    return { path, summary: plot.summary };
  },
});
