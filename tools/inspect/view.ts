import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import { defineImageTool, type Tool } from "../define.ts";
import { anyFile, file, optional } from "../file_parameters.ts";
import { dm, runId, WORKING_PROFILES } from "../parameters.ts";

export const view: Tool = defineImageTool({
  name: "view",
  description:
    "See a plot of a file, of a search's candidate, or with run_id alone of a whole run.",
  profiles: WORKING_PROFILES,
  files: { file: optional(file(anyFile, "Raw data, a product or a .par")) },
  input: {
    run_id: runId.optional(),
    candidate_id: z.string().trim().optional(),
    start_s: z.number().min(0).max(1e6).optional().describe("Raw data or .dat"),
    duration_s: z.number().min(1e-6).max(1e6).optional(),
    dm: dm.optional(),
  },
  async handle({ file, run_id, candidate_id, start_s, duration_s, dm }, call) {
    if (file ? run_id || candidate_id : !run_id) {
      throw invalidArgument(
        file
          ? "both a file and a run or candidate were given"
          : "neither file nor run_id was given",
        "Give file, or run_id with candidate_id, or run_id alone.",
      );
    }
    const { viewCandidate, viewFile, viewRun } = await import("./views.ts");
    const window = { startS: start_s, durationS: duration_s, dm };
    const { png, summary } = file
      ? await viewFile(file, window, call)
      : candidate_id
      ? await viewCandidate(run_id!, candidate_id, call)
      : await viewRun(run_id!, call);
    if (!file && Object.values(window).some((value) => value !== undefined)) {
      call.warnings.push("start_s, duration_s and dm apply only to a file and were ignored.");
    }
    return { png, text: summary };
  },
});
