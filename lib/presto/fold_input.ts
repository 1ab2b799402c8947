import { quote } from "../errors.ts";
import { type Inf, realSamples } from "../formats/presto/inf.ts";
import { durationS, highChannelMhz } from "../observation/observation.ts";
import { isRawData } from "../formats/raw/raw_data.ts";
import type { SkyPosition } from "../observation/sky.ts";
import { badFile } from "../formats/text.ts";
import type { InputFile, PathGuard } from "../runs/path_guard.ts";
import type { Run } from "../runs/run.ts";
import { partCount, SERIES_BLOCK_SAMPLES, subbandCount } from "./fold_options.ts";
import { type MaskInput, stageMask } from "./mask.ts";
import { stemOf } from "./names.ts";
import { openRawData, type RawInput, stageRawData } from "./raw_data.ts";
import { openTimeSeries, type SeriesInput, stageSeries } from "./series.ts";

export type RawOrSeries = RawInput | SeriesInput;

export async function openRawOrSeries(file: InputFile, guard: PathGuard): Promise<RawOrSeries> {
  if (/\.(inf|fft)$/i.test(file.name)) {
    const remedy = `Give the time series itself, ${quote(`${stemOf(file.name)}.dat`)}.`;
    throw badFile(file.name, "is neither raw data nor a time series", remedy);
  }
  const isSeries = /\.dat$/i.test(file.name) && !await isRawData(file.path);
  return isSeries ? await openTimeSeries(file, guard) : await openRawData(file);
}

export function samplingOf(input: RawOrSeries): Pick<Inf, "numSamples" | "sampleTimeS"> {
  return "inf" in input ? { ...input.inf, numSamples: realSamples(input.inf) } : input.observation;
}

/** Where and when the data to be folded were taken. */
export interface FoldSetting {
  telescope: string;
  position: SkyPosition | null;
  startMjd: number;
  /** With any padding, since that is folded too. */
  lengthS: number;
  isBarycentred: boolean;
  /** 0 for data that are not radio. */
  topChannelMhz: number;
}

export function settingOf(input: RawOrSeries): FoldSetting {
  if (!("inf" in input)) {
    return { ...input.observation, lengthS: durationS(input.observation), isBarycentred: false };
  }
  const { inf } = input;
  const topChannelMhz = inf.radio ? highChannelMhz(inf.radio) : 0;
  return { ...inf, startMjd: Number(inf.epochMjd), lengthS: durationS(inf), topChannelMhz };
}

/** prepfold takes whole blocks, and folds nothing of less than one. */
export function blockSamplesOf(input: RawOrSeries): number {
  return "inf" in input ? SERIES_BLOCK_SAMPLES : input.observation.blockSamples;
}

/** The end of a prepfold command line: how the data are divided, and their names. */
export async function stageFoldInput(
  run: Run,
  input: RawOrSeries,
  mask?: MaskInput,
): Promise<string[]> {
  if ("inf" in input) {
    const parts = partCount(Math.floor(input.inf.numSamples / SERIES_BLOCK_SAMPLES));
    return ["-npart", String(parts), `${await stageSeries(run, input, { stem: "series-in" })}.dat`];
  }
  const { observation } = input;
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
