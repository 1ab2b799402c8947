import { z } from "zod";
import type { Inf } from "../../lib/formats/presto/inf.ts";
import { readGroups } from "../../lib/formats/pulses/pulse_groups.ts";
import { openMask } from "../../lib/presto/mask.ts";
import { type EventsInput, openEvents } from "../../lib/presto/pulse_events.ts";
import { openRawData } from "../../lib/presto/raw_data.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, fileList, optional } from "../file_parameters.ts";
import { outputPrefix, texts } from "../parameters.ts";
import { burstRowSchema, checkBurstSource, writeBursts } from "../../lib/presto/burst_files.ts";
import { ranNatively } from "./rows.ts";

export const MAX_SPD_FILES = 100;

function firstInf(inputs: EventsInput[]): Inf | null {
  return inputs.find((input) => input.inf)?.inf ?? null;
}

export const makeSpd: Tool = defineRunTool({
  name: "make_spd",
  description: "Cut each burst that presto_rrattrap found out of the raw data, as a .spd file.",
  profiles: ["single_pulse"],
  needs: null,
  files: {
    raw_file: file(openRawData, "Raw data"),
    groups_file: file(({ path }) => readGroups(path), "groups.txt"),
    singlepulse_files: fileList(openEvents, ".singlepulse"),
    mask_file: optional(file(openMask, ".mask")),
  },
  input: { output_prefix: outputPrefix("spd"), apply_mask: z.boolean().default(false) },
  check: (args) => checkBurstSource(args, firstInf(args.singlepulse_files)),
  echoes: ["raw_file", "groups_file", "mask_file"],
  result: {
    input_singlepulse_files: texts,
    spd_files: texts,
    bursts: z.array(burstRowSchema),
    notes: texts,
  },
  async run(args, run) {
    const { groups_file, singlepulse_files, output_prefix } = args;
    const how = { inf: firstInf(singlepulse_files), prefix: output_prefix, limit: MAX_SPD_FILES };
    const bursts = await writeBursts(run, args, groups_file, how);
    return {
      input_singlepulse_files: singlepulse_files.map((input) => input.given),
      spd_files: bursts.map((burst) => burst.spd_file),
      bursts,
      notes: [ranNatively("make_spd.py", "fails at import")],
    };
  },
});
