import { z } from "zod";
import { invalidArgument, quote } from "../../lib/errors.ts";
import { copySigprocSpan, writeLossless } from "../../lib/formats/raw/filterbank_conversion.ts";
import { openRawData } from "../../lib/presto/raw_data.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { outputPrefix } from "../parameters.ts";
import { convert, filName, writtenShape } from "./conversion.ts";

export const fbTruncate: Tool = defineRunTool({
  name: "fb_truncate",
  description: "Cut a span of samples out of raw data, as a filterbank with its own start time.",
  profiles: ["rfi_prep"],
  needs: null,
  files: { input_file: file(openRawData, "Raw data") },
  input: {
    num_samples: z.int().min(1).max(1e10),
    start_sample: z.int().min(0).max(1e12).default(0),
    output_prefix: outputPrefix("trunc"),
  },
  echoes: ["input_file", "output_prefix", "start_sample"],
  result: {
    output_file: z.string(),
    ...writtenShape,
  },
  check({ input_file: { file, observation: { numSamples } }, start_sample }) {
    if (start_sample < numSamples) return;
    throw invalidArgument(
      `start_sample ${start_sample} is past the end of ${quote(file.name)}`,
      `Give one below ${numSamples}.`,
    );
  },
  async run({ input_file: { observation }, num_samples, start_sample, output_prefix }, run) {
    const count = Math.min(num_samples, observation.numSamples - start_sample);
    if (count < num_samples) {
      run.warn(`The file ends after ${count} of the ${num_samples} samples.`);
    }
    const span = { first: start_sample, count };
    const output_file = filName(output_prefix);
    const written = await convert(run, observation, output_file, async (conversion) => {
      if (await copySigprocSpan(conversion, span)) {
        return ["Cut by presto-mcp, byte for byte, with the start time moved."];
      }
      await writeLossless(conversion, span);
      return ["Cut by presto-mcp, with the start time moved."];
    });
    return { output_file, ...written };
  },
});
