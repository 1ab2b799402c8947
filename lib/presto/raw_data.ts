import { quote } from "../errors.ts";
import type { Observation } from "../formats/observation.ts";
import { readFiller, readObservation } from "../formats/raw_data.ts";
import { SIGPROC_BLOCK_SAMPLES } from "../formats/sigproc.ts";
import { writeFilterbank } from "../formats/sigproc_writer.ts";
import type { InputFile } from "../runs/path_guard.ts";
import type { Run } from "../runs/run.ts";
import { sweepS } from "../signal/dispersion.ts";

const SECONDS_PER_DAY = 86_400;
// PRESTO spends two blocks on filling its buffers and drops a last partial one.
const BLOCKS_LOST = 4;
const MAX_COPY_FOR_PADDING_BYTES = 2 ** 30;

export interface RawInput {
  file: InputFile;
  observation: Observation & { parts?: Observation[] };
}

export interface StagedRawData {
  /** In order; they end PRESTO's command line. */
  names: string[];
  /** Downsampling factors must divide it, and folds take whole blocks. */
  blockSamples: number;
  /** The samples at the end that dedispersion will not reach. */
  lostSamples: number;
}

export async function openRawData(file: InputFile): Promise<RawInput> {
  return { file, observation: await readObservation(file.path) };
}

async function stageWorkingCopy(
  run: Run,
  observation: Observation,
  padSamples: number,
): Promise<string> {
  const path = await run.files.stagingPath("raw-copy.fil");
  const { numSamples, numChannels, losslessBits } = observation;
  const header = {
    ...observation,
    bitsPerSample: losslessBits,
    numSamples: numSamples + padSamples,
  };
  using spectra = await observation.open();
  await writeFilterbank(path, header, async (first, count) => {
    run.reportProgress("working copy", first, header.numSamples);
    const real = Math.max(0, Math.min(count, numSamples - first));
    if (real === count) return await spectra.read(first, count);
    const values = new Float32Array(count * numChannels);
    if (real > 0) values.set(await spectra.read(first, real));
    values.set(await readFiller(spectra, observation, count - real, first), real * numChannels);
    return values;
  }, run.signal);
  return run.files.link(path, "raw-copy.fil");
}

/** PRESTO reads consecutive files as one, so padding needs no copy of the data. */
async function stagePadding(run: Run, last: Observation, numSamples: number): Promise<string> {
  const path = await run.files.stagingPath("raw-padding.fil");
  const startMjd = last.startMjd + last.numSamples * last.sampleTimeS / SECONDS_PER_DAY;
  using spectra = await last.open();
  const read = (first: number, count: number): Promise<Float32Array> =>
    readFiller(spectra, last, count, first);
  await writeFilterbank(path, { ...last, startMjd, numSamples }, read, run.signal);
  return run.files.link(path, "raw-padding.fil");
}

/**
 * Shows raw data to PRESTO under names that it takes, corrected where it would misread them.
 * With `wholeToDm`, noise is added after the end so that dedispersion up to that DM reaches the last
 * real sample; the caller cuts its series at the real length.
 */
export async function stageRawData(
  run: Run,
  { file, observation }: RawInput,
  { wholeToDm }: { wholeToDm?: number } = {},
): Promise<StagedRawData> {
  const { prestoFaults, format, blockSamples, parts = [observation] } = observation;
  observation.warnings.forEach((warning) => run.warn(warning));
  const sweepSamples = Math.ceil(sweepS(observation, wholeToDm ?? 0) / observation.sampleTimeS);
  const padFor = (block: number): number =>
    wholeToDm === undefined ? 0 : BLOCKS_LOST * block + sweepSamples;
  // Only a SIGPROC file of plain unsigned samples can be followed by one that we write.
  const takesPadding = format !== "PSRFITS" &&
    !(observation.bitsPerSample === 8 && observation.losslessBits === 32);
  const copyBytes = observation.numSamples * observation.numChannels * observation.losslessBits / 8;
  const copiesToPad = wholeToDm !== undefined && !takesPadding &&
    copyBytes <= MAX_COPY_FOR_PADDING_BYTES;
  if (prestoFaults.length > 0) {
    run.warn(
      `PRESTO would misread ${quote(file.name)}, because ${prestoFaults.join(" and ")}. ` +
        "It was given a corrected working copy.",
    );
  }
  if (prestoFaults.length > 0 || copiesToPad) {
    const name = await stageWorkingCopy(run, observation, padFor(SIGPROC_BLOCK_SAMPLES));
    return { names: [name], blockSamples: SIGPROC_BLOCK_SAMPLES, lostSamples: 0 };
  }
  const suffix = format === "PSRFITS" ? "fits" : "fil";
  const names = parts.map((part, index) => run.files.link(part.path, `raw-${index + 1}.${suffix}`));
  if (wholeToDm === undefined) return { names, blockSamples, lostSamples: 0 };
  if (!takesPadding) return { names, blockSamples, lostSamples: 2 * blockSamples + sweepSamples };
  names.push(await stagePadding(run, parts[parts.length - 1], padFor(blockSamples)));
  return { names, blockSamples, lostSamples: 0 };
}
