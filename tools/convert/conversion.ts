import { z } from "zod";
import { invalidArgument, quote, whichApply } from "../../lib/errors.ts";
import { ifFound } from "../../lib/files.ts";
import {
  type Conversion,
  copySigprocSpan,
  writeLossless,
  writeRescaled,
} from "../../lib/formats/raw/filterbank_conversion.ts";
import { readObservation } from "../../lib/formats/raw/raw_data.ts";
import type { Run } from "../../lib/runs/run.ts";
import type { Tool, Values } from "../define.ts";
import { outputPrefix, texts } from "../parameters.ts";
import type { Recording } from "../../lib/formats/recording.ts";
import { mjdOf } from "../../lib/observation/epoch.ts";
import { openRawData } from "../../lib/presto/raw_data.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { safeStem, stemOf } from "../../lib/presto/names.ts";

/** Read back from the file that was written. */
const writtenShape = {
  num_samples: z.int(),
  num_channels: z.int(),
  bits_per_sample: z.int(),
  sample_time_s: z.number(),
  mjd_start: z.number(),
  notes: texts,
};

function describeChanges(before: Recording, after: Recording): string[] {
  return whichApply([
    [
      after.numPolarisations < before.numPolarisations,
      `The ${before.numPolarisations} polarisations became total intensity.`,
    ],
    [before.isAscending && !after.isAscending, "The band now descends, as PRESTO expects."],
    [
      after.bitsPerSample > before.bitsPerSample,
      `Samples have ${after.bitsPerSample} bits in place of ${before.bitsPerSample}, to lose nothing.`,
    ],
    [
      after.telescope.toLowerCase() !== before.telescope.toLowerCase(),
      `SIGPROC has no id for the telescope ${
        quote(before.telescope)
      }: the file cannot be barycentred.`,
    ],
  ]);
}

function filName(prefix: string): string {
  return `${prefix.replace(/\.fil$/, "")}.fil`;
}

/** Makes the artifact `name` with `write`, which gives its own notes. A failure leaves no part. */
async function convert(
  run: Run,
  observation: Recording,
  name: string,
  write: (conversion: Conversion) => Promise<string[]>,
): Promise<Values<typeof writtenShape>> {
  run.warn(...observation.warnings);
  const path = await run.files.stagingPath("converted.fil");
  function onProgress(share: number): void {
    run.signal.throwIfAborted();
    run.reportProgress("writing", Math.floor(100 * share), 100);
  }
  try {
    const notes = await write({ observation, path, onProgress });
    const written = await readObservation(path);
    await Deno.rename(path, run.files.artifactPath(name));
    return {
      num_samples: written.numSamples,
      num_channels: written.numChannels,
      bits_per_sample: written.bitsPerSample,
      sample_time_s: written.sampleTimeS,
      mjd_start: mjdOf(written.start),
      notes: [...notes, ...describeChanges(observation, written)],
    };
  } finally {
    await ifFound(Deno.remove(path));
  }
}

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
    if (observation.format !== "SIGPROC filterbank") return;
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
