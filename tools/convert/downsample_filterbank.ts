import { z } from "zod";
import { invalidArgument, quote } from "../../lib/errors.ts";
import { writeLossless } from "../../lib/formats/raw/filterbank_conversion.ts";
import { safeStem, stemOf } from "../../lib/presto/names.ts";
import { openRawData } from "../../lib/presto/raw_data.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { convert, writtenShape } from "./conversion.ts";

export const downsampleFilterbank: Tool = defineRunTool({
  name: "downsample_filterbank",
  description: "Lower the time resolution of raw data by a factor.",
  profiles: ["rfi_prep"],
  needs: null,
  files: { input_file: file(openRawData, "Raw data") },
  input: { factor: z.int().min(2).max(1024) },
  echoes: ["input_file", "factor"],
  result: { output_file: z.string(), ...writtenShape },
  check({ input_file: { file, observation: { numSamples } }, factor }) {
    if (factor <= numSamples) return;
    const problem = `factor ${factor} is more than the ${numSamples} samples of ${
      quote(file.name)
    }`;
    throw invalidArgument(problem, "Give a smaller factor.");
  },
  async run({ input_file: { file, observation }, factor }, run) {
    const output_file = `${safeStem(stemOf(file.name))}_DS${factor}.fil`;
    const leftOver = observation.numSamples % factor;
    const written = await convert(run, observation, output_file, async (conversion) => {
      await writeLossless(conversion, { first: 0, count: observation.numSamples }, factor);
      return [
        `Downsampled by presto-mcp: each sample is the sum of ${factor}.`,
        ...leftOver ? [`The last ${leftOver} samples fill no whole group and were left out.`] : [],
      ];
    });
    return { output_file, ...written };
  },
});
