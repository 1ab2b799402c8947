import { z } from "zod";
import { bestProfile } from "../../lib/formats/folds/pfd.ts";
import { openFold } from "../../lib/presto/fold_files.ts";
import { safeStem, stemOf } from "../../lib/presto/names.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { maybeText, texts } from "../parameters.ts";

export const pfd2png: Tool = defineRunTool({
  name: "pfd2png",
  description: "Save a fold's diagnostic plot as a PNG file.",
  label: "experimental",
  profiles: ["review_qc"],
  needs: null,
  files: { pfd_file: file(openFold, ".pfd") },
  echoes: ["pfd_file"],
  result: {
    png_file: z.string(),
    ps_file: maybeText,
    period_s: z.number(),
    reduced_chi2: z.number(),
    notes: texts,
  },
  async run({ pfd_file: { file, pfd } }, run) {
    const { drawFold } = await import("../../lib/report/plots/index.ts");
    const { png, summary } = await drawFold(pfd, { isSynthetic: run.manifest.synthetic });
    return {
      png_file: await run.files.writeArtifact(`${safeStem(stemOf(file.name))}.pfd.png`, png),
      ps_file: null,
      period_s: 1 / pfd.best.frequencyHz,
      reduced_chi2: bestProfile(pfd).reducedChi2,
      notes: ["Drawn by presto-mcp from the fold's data.", summary],
    };
  },
});
