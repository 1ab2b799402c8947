import { z } from "zod";
import { isSyntheticName } from "../../lib/formats/synthetic.ts";
import { PathGuard } from "../../lib/runs/path_guard.ts";
import { defineTool, type Tool } from "../define.ts";
import { anyFile, file } from "../file_parameters.ts";
import { WORKING_PROFILES } from "../parameters.ts";
import { isMarkedSynthetic } from "./inspection.ts";

export const inspectFile: Tool = defineTool({
  name: "inspect_file",
  description: "Read the header and key values of raw data, any PRESTO product or a .par.",
  profiles: WORKING_PROFILES,
  files: { file: file(anyFile, "Any format") },
  output: { file: z.string(), format: z.string(), fields: z.record(z.string(), z.unknown()) },
  restHint: "The file itself holds the rest.",
  async handle({ file }, call) {
    const { settings, warnings } = call;
    const { inspect } = await import("./inspectors.ts");
    const found = await inspect({ file, guard: new PathGuard(settings), warnings });
    if (isSyntheticName(String(found.fields.source_name)) || await isMarkedSynthetic(file, call)) {
      warnings.push("Synthetic data: this file descends from an injected signal.");
    }
    return { file: file.given, ...found };
  },
});
