import { z } from "zod";
import { quote, whichApply } from "../../lib/errors.ts";
import { ifFound } from "../../lib/files.ts";
import type { Conversion } from "../../lib/formats/raw/filterbank_conversion.ts";
import { readObservation } from "../../lib/formats/raw/raw_data.ts";
import type { Run } from "../../lib/runs/run.ts";
import type { Values } from "../define.ts";
import { texts } from "../parameters.ts";
import type { Recording } from "../../lib/formats/recording.ts";
import { mjdOf } from "../../lib/observation/epoch.ts";

/** Read back from the file that was written. */
export const writtenShape = {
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

export function filName(prefix: string): string {
  return `${prefix.replace(/\.fil$/, "")}.fil`;
}

/** Makes the artifact `name` with `write`, which gives its own notes. A failure leaves no part. */
export async function convert(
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
