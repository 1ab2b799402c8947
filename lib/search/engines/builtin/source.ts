import type { Observation } from "../../../observation/observation.ts";
import { joinObservations, readObservation } from "../../../formats/raw/raw_data.ts";
import { openSeriesSamples } from "../../../formats/presto/series.ts";
import { findBlankRuns } from "../../../signal/interference/blank_spectra.ts";
import {
  appendSpectra,
  type ChannelBlock,
  newChannelBlock,
} from "../../../signal/dedispersion/channel_block.ts";
import { type Cleaning, fillGaps } from "../../../signal/interference/cleaning.ts";
import type { Spectra } from "../../../formats/recording.ts";

/** Values read at once: few enough to be turned into channels inside the cache. */
const READ_VALUES = 2 ** 18;
export const BLOCK_VALUES = 2 ** 22;
const MAX_BLOCK_SAMPLES = 4096;

export function downsampled(source: Observation, downsample: number): Observation {
  const numSamples = Math.floor(source.numSamples / downsample);
  return { ...source, numSamples, sampleTimeS: source.sampleTimeS * downsample };
}

export async function openSpectra({ files, format }: Observation): Promise<Spectra> {
  if (format === "PRESTO time series") return await openSeriesSamples(files[0]);
  return await joinObservations(await Promise.all(files.map(readObservation))).open();
}

/** Fills a block with `count` of its samples, from a sample of the file. */
export async function readBlock(
  spectra: Spectra,
  block: ChannelBlock,
  firstRawSample: number,
  count: number,
  scaling: Pick<Cleaning, "levels" | "gains">,
): Promise<void> {
  const { downsample, numChannels } = block;
  const step = Math.ceil(READ_VALUES / numChannels / downsample);
  block.blanks = [];
  for (block.count = 0; block.count < count;) {
    const length = Math.min(step, count - block.count) * downsample;
    const values = await spectra.read(firstRawSample + block.count * downsample, length);
    for (const [from, to] of findBlankRuns(values, numChannels)) {
      const { count: start } = block;
      block.blanks.push([
        start + Math.floor(from / downsample),
        start + Math.ceil(to / downsample),
      ]);
    }
    appendSpectra(block, values, scaling);
  }
}

/** Cleaned blocks between two downsampled samples, also past the end. One block is reused. */
export async function* cleanBlocks(
  source: Observation,
  cleaning: Cleaning,
  { downsample, from, to }: { downsample: number; from: number; to: number },
): AsyncGenerator<ChannelBlock> {
  const { numChannels, numSamples } = downsampled(source, downsample);
  const capacity = Math.min(MAX_BLOCK_SAMPLES, Math.ceil(BLOCK_VALUES / numChannels));
  const block = newChannelBlock(numChannels, capacity, downsample);
  using spectra = await openSpectra(source);
  for (block.first = from; block.first < to; block.first += capacity) {
    const count = Math.min(capacity, to - block.first);
    const realCount = Math.min(count, numSamples - block.first);
    await readBlock(spectra, block, block.first * downsample, realCount, cleaning);
    fillGaps(block, cleaning, count);
    yield block;
  }
}
