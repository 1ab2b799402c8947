import { z } from "zod";
import { parseKeyValues } from "../../lib/formats/text.ts";
import { openRawData, stageRawData } from "../../lib/presto/raw_data.ts";
import { productError } from "../../lib/runs/workspace.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { headerFields, headerShape } from "../header_fields.ts";

export const readfile: Tool = defineRunTool({
  name: "readfile",
  description: "Read the header of a filterbank or PSRFITS file with PRESTO.",
  profiles: ["core"],
  needs: { programs: ["readfile"] },
  withoutPresto: "Or call presto_inspect_file, which needs no PRESTO.",
  files: { input_file: file(openRawData, "Raw data") },
  result: { ...headerShape, raw_fields: z.record(z.string(), z.string()) },
  async run({ input_file }, run) {
    const { names } = await stageRawData(run, input_file);
    const printed = parseKeyValues((await run.exec(["readfile", ...names])).stdout);
    if (!printed.has("Number of channels")) throw productError("readfile printed no header");
    return { ...headerFields(input_file.observation), raw_fields: Object.fromEntries(printed) };
  },
});
