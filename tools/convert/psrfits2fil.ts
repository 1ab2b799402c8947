import { z } from "zod";
import { invalidArgument, quote } from "../../lib/errors.ts";
import { writeLossless, writeRescaled } from "../../lib/formats/raw/filterbank_conversion.ts";
import { openRawData } from "../../lib/presto/raw_data.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { outputPrefix, texts } from "../parameters.ts";
import { convert, filName, writtenShape } from "./conversion.ts";

const NOTABLE_CLIPPING = 1e-3;
const WHAT_RAN = "Converted by presto-mcp, with the file's scales, offsets and weights applied.";

export const psrfits2fil: Tool = defineRunTool({
  name: "psrfits2fil",
  description: "Convert search-mode PSRFITS to a total-intensity filterbank, without loss.",
  profiles: ["rfi_prep"],
  needs: null,
  files: { input_file: file(openRawData, "PSRFITS") },
  input: {
    eight_bit: z.boolean().optional().describe("Rescale to 8 bits, to save disk"),
    output_prefix: outputPrefix("fil"),
  },
  echoes: ["input_file", "output_prefix"],
  result: {
    fil_files: texts,
    inf_files: texts,
    ...writtenShape,
  },
  check({ input_file: { file, observation } }) {
    if (observation.format === "PSRFITS") return;
    throw invalidArgument(`${quote(file.name)} is already a filterbank file`, "Use it as it is.");
  },
  async run({ input_file: { observation }, eight_bit, output_prefix }, run) {
    const name = filName(output_prefix);
    const written = await convert(run, observation, name, async (conversion) => {
      if (!eight_bit) {
        await writeLossless(conversion, { first: 0, count: observation.numSamples });
        return [WHAT_RAN];
      }
      const clipped = await writeRescaled(conversion);
      if (clipped > NOTABLE_CLIPPING) {
        run.warn(`${(100 * clipped).toFixed(1)}% of the values were clipped: leave eight_bit out.`);
      }
      return [WHAT_RAN, "Each channel's mean was taken off, and one gain applied to all."];
    });
    return { fil_files: [name], inf_files: [], ...written };
  },
});
