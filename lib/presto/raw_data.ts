import { quote } from "../errors.ts";
import { durationS } from "../observation/observation.ts";
import { writePsrfitsPadding } from "../formats/raw/psrfits_padding.ts";
import { joinObservations, readFiller, readObservation } from "../formats/raw/raw_data.ts";
import { SIGPROC_BLOCK_SAMPLES } from "../formats/raw/sigproc.ts";
import { writeFilterbank } from "../formats/raw/sigproc_writer.ts";
import { type InputFile, PathGuard } from "../runs/path_guard.ts";
import type { Run } from "../runs/run.ts";
import { sweepS } from "../signal/dedispersion/dispersion.ts";
import type { Recording } from "../formats/recording.ts";
import { epochAfter } from "../observation/epoch.ts";

// One fills PRESTO's buffer, one is the last partial one, and barycentring may need a few samples.
const SPARE_BLOCKS = 3;
// A start time in a SIGPROC header is good to a microsecond, which must be well under a sample.
const MIN_JOINABLE_SAMPLE_S = 4e-6;

export interface DataInput {
  file: InputFile;
  observation: Recording;
}

export interface StagedRawData {
  /** In order; they end PRESTO's command line. */
  names: string[];
  /** Downsampling factors must divide it, and folds take whole blocks. */
  blockSamples: number;
  /** With the padding. */
  numSamples: number;
}

export async function openRawData(file: InputFile): Promise<DataInput> {
  return { file, observation: await readObservation(file.path) };
}

async function writeWorkingCopy(
  run: Run,
  path: string,
  observation: Recording,
  padSamples: number,
): Promise<void> {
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
}

/** PRESTO reads consecutive files as one, so padding needs no copy of the data. */
async function writePadding(
  { signal }: Run,
  path: string,
  last: Recording,
  numSamples: number,
): Promise<void> {
  if (last.format === "PSRFITS") {
    return await writePsrfitsPadding(last.files[0], path, numSamples / last.blockSamples, signal);
  }
  const start = epochAfter(last.start, durationS(last));
  using spectra = await last.open();
  const read = (first: number, count: number): Promise<Float32Array> =>
    readFiller(spectra, last, count, first);
  await writeFilterbank(path, { ...last, start, numSamples }, read, signal);
}

function needsCopy({ prestoFaults, format, sampleTimeS }: Recording, isPadded: boolean): boolean {
  return prestoFaults.length > 0 ||
    isPadded && format !== "PSRFITS" && sampleTimeS < MIN_JOINABLE_SAMPLE_S;
}

/** The block in which PRESTO will read the data once they are staged. */
export function stagedBlockSamples({ prestoFaults, blockSamples }: Recording): number {
  return prestoFaults.length > 0 ? SIGPROC_BLOCK_SAMPLES : blockSamples;
}

/** prepsubband works in spans that hold the whole sweep, and loses one of them and a part. */
function paddingSamples(observation: Recording, wholeToDm: number): number {
  const block = stagedBlockSamples(observation);
  const sweepBlocks = Math.floor(sweepS(observation, wholeToDm) / observation.sampleTimeS / block);
  return (2 * (sweepBlocks + 1) + SPARE_BLOCKS) * block;
}

/** The disk that `stageRawData` will use. */
export function stagedBytes(observation: Recording, wholeToDm: number): number {
  const { numSamples, numChannels, numPolarisations, losslessBits, bitsPerSample } = observation;
  const padding = paddingSamples(observation, wholeToDm);
  return needsCopy(observation, true)
    ? (numSamples + padding) * numChannels * losslessBits / 8
    : padding * numChannels * numPolarisations * bitsPerSample / 8;
}

/**
 * Shows raw data to PRESTO under names that it takes, corrected where it would misread them.
 * With `wholeToDm`, noise is added after the end so that dedispersion up to that DM reaches the last
 * real sample; the caller cuts its series at the real length.
 */
export async function stageRawData(
  run: Run,
  { file, observation }: DataInput,
  { wholeToDm }: { wholeToDm?: number } = {},
): Promise<StagedRawData> {
  const { prestoFaults, format, parts = [observation] } = observation;
  run.warn(...observation.warnings);
  if (prestoFaults.length > 0) {
    run.warn(
      `PRESTO would misread ${quote(file.name)}, because ${prestoFaults.join(" and ")}. ` +
        "It was given a corrected working copy.",
    );
  }
  const padding = wholeToDm === undefined ? 0 : paddingSamples(observation, wholeToDm);
  const lengths = {
    blockSamples: stagedBlockSamples(observation),
    numSamples: observation.numSamples + padding,
  };
  if (needsCopy(observation, padding > 0)) {
    const write = (path: string): Promise<void> =>
      writeWorkingCopy(run, path, observation, padding);
    return { names: [await run.files.stageWritten("raw-copy.fil", write)], ...lengths };
  }
  const suffix = format === "PSRFITS" ? "fits" : "fil";
  const names = observation.files.map((path, at) =>
    run.files.link(path, `raw-${at + 1}.${suffix}`)
  );
  const pad = (path: string): Promise<void> => writePadding(run, path, parts.at(-1)!, padding);
  if (padding > 0) names.push(await run.files.stageWritten(`raw-padding.${suffix}`, pad));
  return { names, ...lengths };
}

/** One observation from its parts, by the paths that tools take. */
export async function openParts(guard: PathGuard, given: string[]): Promise<Recording> {
  const read = async (path: string) => readObservation((await guard.resolve(path)).path);
  return joinObservations(await Promise.all(given.map(read)));
}
