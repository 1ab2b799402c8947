import { z } from "zod";
import { keepDedispersed, requireSweepFits, seriesLength } from "../../lib/presto/dedispersion.ts";
import { keepsTimes } from "../../lib/presto/barycentred_input.ts";
import { chooseFrame } from "../../lib/presto/frame.ts";
import { openMask, requireMaskFits, stageMask } from "../../lib/presto/mask.ts";
import { openRawData, stageRawData } from "../../lib/presto/raw_data.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, optional } from "../file_parameters.ts";
import { barycenter, dm, outputPrefix } from "../parameters.ts";

export const prepdata: Tool = defineRunTool({
  name: "prepdata",
  description: "Dedisperse raw data at one DM into a time series (.dat).",
  profiles: ["periodic", "single_pulse"],
  needs: { programs: ["prepdata"] },
  files: {
    input_file: file(openRawData, "Raw data"),
    mask_file: optional(file(openMask, ".mask")),
  },
  input: { dm, barycenter, output_prefix: outputPrefix("prep") },
  echoes: ["dm", "output_prefix"],
  result: {
    dat_file: z.string(),
    inf_file: z.string(),
    num_samples: z.int(),
    sample_time_s: z.number(),
    frame: z.string(),
  },
  check({ input_file: { observation }, mask_file, dm }) {
    requireMaskFits(mask_file, observation);
    requireSweepFits(observation, dm);
  },
  async run({ input_file, mask_file, dm, barycenter, output_prefix }, run) {
    const { observation } = input_file;
    const frame = await chooseFrame(run, observation, barycenter);
    const { names } = await stageRawData(run, input_file, { wholeToDm: dm });
    await run.exec([
      "prepdata",
      ...keepsTimes(observation, frame) ? ["-nobary"] : [],
      ...["-dm", String(dm), "-numout", String(seriesLength(observation))],
      ...stageMask(run, mask_file, observation),
      ...["-o", "series", ...names],
    ]);
    const { file, infFile, inf } = await keepDedispersed(run, observation, "series", output_prefix);
    return {
      dat_file: file,
      inf_file: infFile,
      num_samples: inf.numSamples,
      sample_time_s: inf.sampleTimeS,
      frame,
    };
  },
});
