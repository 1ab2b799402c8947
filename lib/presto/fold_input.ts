import { quote } from "../errors.ts";
import { isRawData } from "../formats/raw/raw_data.ts";
import { badFile } from "../formats/text.ts";
import type { InputFile, PathGuard } from "../runs/path_guard.ts";
import type { Run } from "../runs/run.ts";
import { type MaskInput, stageMask } from "./mask.ts";
import { stemOf } from "./names.ts";
import { type DataInput, openRawData, stageRawData } from "./raw_data.ts";
import { openTimeSeries, type SeriesOptions, stageSeries } from "./series.ts";
import { seriesRecording } from "../formats/presto/series.ts";

const MAX_SUBBANDS = 64;

/** The largest count up to `most` that divides the channels, as `-nsub` must. */
export function subbandCount(numChannels: number, most: number = MAX_SUBBANDS): number {
  let count = Math.min(numChannels, most);
  while (numChannels % count !== 0) count--;
  return count;
}

/** prepfold silently drops the blocks that do not fill a part, so pick the count that drops fewest. */
function partCount(numBlocks: number, preferred = 32): number {
  if (numBlocks <= 1.5 * preferred) return Math.max(1, numBlocks);
  const cost = (count: number): number =>
    numBlocks % count / numBlocks + 1e-4 * Math.abs(count - preferred);
  let best = preferred;
  for (let count = Math.ceil(preferred / 2); count <= Math.min(numBlocks, 2 * preferred); count++) {
    if (cost(count) < cost(best)) best = count;
  }
  return best;
}

/** A power of two, which get_TOAs.py needs, with bins no narrower than about a sample. */
export function profileBins(periodS: number, sampleTimeS: number): number {
  const most = periodS < 0.05 ? 64 : 128;
  return Math.max(8, Math.min(most, 2 ** Math.round(Math.log2(periodS / sampleTimeS))));
}

/** The grid of the surveys' folds. prepfold's default has 25 million trials on raw data. */
export function refinementFlags(periodS: number): string[] {
  const steps = ["-pstep", "1", "-pdstep", "2", "-dmstep", periodS < 0.05 ? "2" : "1"];
  return ["-npfact", "1", "-ndmfact", "1", ...steps, ...periodS >= 0.5 ? ["-nopdsearch"] : []];
}

export async function openRawOrSeries(
  file: InputFile,
  guard: PathGuard,
  options: SeriesOptions = {},
): Promise<DataInput> {
  if (/\.(inf|fft)$/i.test(file.name)) {
    const remedy = `Give the time series itself, ${quote(`${stemOf(file.name)}.dat`)}.`;
    throw badFile(file.name, "is neither raw data nor a time series", remedy);
  }
  const isSeries = /\.dat$/i.test(file.name) && !await isRawData(file.path);
  if (!isSeries) return await openRawData(file);
  return {
    file,
    observation: seriesRecording(file.path, (await openTimeSeries(file, guard, options)).inf),
  };
}

/** The end of a prepfold command line: how the data are divided, and their names. */
export async function stageFoldInput(
  run: Run,
  input: DataInput,
  mask?: MaskInput,
): Promise<string[]> {
  const { file, observation, observation: { inf } } = input;
  if (inf) {
    const stem = await stageSeries(run, { file, suffix: "dat", inf }, { stem: "series-in" });
    const parts = partCount(Math.floor(inf.numSamples / observation.blockSamples));
    return ["-npart", String(parts), `${stem}.dat`];
  }
  // prepfold reads a block ahead, so it loses the last unless padding follows, which -end leaves out.
  const { names, blockSamples, numSamples } = await stageRawData(run, input, { wholeToDm: 0 });
  const numBlocks = Math.floor(observation.numSamples / blockSamples);
  return [
    ...["-end", String((numBlocks + 0.01) / Math.floor(numSamples / blockSamples))],
    ...["-npart", String(partCount(numBlocks))],
    ...["-nsub", String(subbandCount(observation.numChannels))],
    ...stageMask(run, mask, observation),
    ...names,
  ];
}
