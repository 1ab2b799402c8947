import { quote } from "../errors.ts";
import { isRawData } from "../formats/raw/raw_data.ts";
import { badFile } from "../formats/text.ts";
import type { InputFile, PathGuard } from "../runs/path_guard.ts";
import type { Run } from "../runs/run.ts";
import { partCount, subbandCount } from "./fold_options.ts";
import { type MaskInput, stageMask } from "./mask.ts";
import { stemOf } from "./names.ts";
import { type DataInput, openRawData, stageRawData } from "./raw_data.ts";
import { openTimeSeries, type SeriesOptions, stageSeries } from "./series.ts";
import { seriesRecording } from "../formats/presto/series.ts";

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
