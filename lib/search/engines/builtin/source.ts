import { realSamples } from "../../../formats/presto/inf.ts";
import type { ObservationHeader, Spectra } from "../../../observation/observation.ts";
import { joinObservations, readObservation } from "../../../formats/raw/raw_data.ts";
import { readFloats } from "../../../formats/presto/series.ts";
import { badFile } from "../../../formats/text.ts";
import type { RawOrSeries } from "../../../presto/fold_input.ts";
import { findBlankRuns } from "../../../signal/interference/blank_spectra.ts";
import {
  appendSpectra,
  type ChannelBlock,
  newChannelBlock,
} from "../../../signal/dedispersion/channel_block.ts";
import { type Cleaning, fillGaps } from "../../../signal/interference/cleaning.ts";

/** Values read at once: few enough to be turned into channels inside the cache. */
const READ_VALUES = 2 ** 18;
export const BLOCK_VALUES = 2 ** 22;
const MAX_BLOCK_SAMPLES = 4096;

/** What a Worker needs to open the data. A time series is data of one channel. */
export interface Source extends ObservationHeader {
  paths: string[];
  isSeries: boolean;
}

export function describeSource(input: RawOrSeries): Source {
  if ("observation" in input) {
    const { open: _open, parts = [input.observation], ...header } = input.observation;
    return { ...header, paths: parts.map((part) => part.path), isSeries: false };
  }
  const { inf, file } = input;
  const { lowChannelMhz = 0, bandwidthMhz = 0, channelWidthMhz = 0 } = inf.radio ?? {};
  return {
    paths: [file.path],
    isSeries: true,
    sourceName: inf.object,
    telescope: inf.telescope,
    position: inf.position,
    startMjd: Number(inf.epochMjd),
    bitsPerSample: 32,
    numChannels: 1,
    // One channel has no delay at any frequency, but the frequency must not be zero.
    topChannelMhz: Math.max(1, lowChannelMhz + bandwidthMhz - channelWidthMhz),
    channelWidthMhz: 0,
    sampleTimeS: inf.sampleTimeS,
    numSamples: realSamples(inf),
  };
}

export function downsampled(source: Source, downsample: number): Source {
  const numSamples = Math.floor(source.numSamples / downsample);
  return { ...source, numSamples, sampleTimeS: source.sampleTimeS * downsample };
}

export async function openSpectra({ paths, isSeries }: Source): Promise<Spectra> {
  if (!isSeries) return joinObservations(await Promise.all(paths.map(readObservation))).open();
  async function read(firstSample: number, count: number): Promise<Float32Array> {
    const values = await readFloats(paths[0], firstSample, count);
    if (values.length < count) {
      throw badFile(paths[0], "ends before the samples that were asked for");
    }
    // One NaN would spread through every sum and FFT that follows.
    if (!values.every(Number.isFinite)) {
      throw badFile(paths[0], "holds values that are not numbers");
    }
    return values;
  }
  return { read, [Symbol.dispose]: () => {} };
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
  source: Source,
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
