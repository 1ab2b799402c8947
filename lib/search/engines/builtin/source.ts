import type { Observation } from "../../../observation/observation.ts";
import {
  appendSpectra,
  type ChannelBlock,
  channelOf,
  newChannelBlock,
} from "../../../signal/dedispersion/channel_block.ts";
import { CLEAN_LEVEL, CLEAN_SIGMA } from "../../../signal/interference/spectra.ts";
import { meanOf } from "../../../signal/statistics/robust.ts";
import { openSpectra } from "../../cleaning/tiles.ts";

/** Values read at once: few enough to be turned into channels inside the cache. */
const READ_VALUES = 2 ** 18;
export const BLOCK_VALUES = 2 ** 22;
const END_SAMPLES = 1024;
const MAX_BLOCK_SAMPLES = 4096;

export function downsampled(source: Observation, downsample: number): Observation {
  const numSamples = Math.floor(source.numSamples / downsample);
  return { ...source, numSamples, sampleTimeS: source.sampleTimeS * downsample };
}

/** Blocks of the cleaned copy between two downsampled samples, in sigmas, also past the end. One block is reused. */
export async function* cleanBlocks(
  source: Observation,
  { downsample, from, to }: { downsample: number; from: number; to: number },
): AsyncGenerator<ChannelBlock> {
  const { numChannels, numSamples } = downsampled(source, downsample);
  const capacity = Math.min(MAX_BLOCK_SAMPLES, Math.ceil(BLOCK_VALUES / numChannels));
  const block = newChannelBlock(numChannels, capacity, downsample);
  using spectra = await openSpectra(source);
  const levels = new Float32Array(numChannels).fill(CLEAN_LEVEL);
  const scaling = { levels, gains: levels.map(() => 1 / CLEAN_SIGMA) };
  const step = Math.ceil(READ_VALUES / numChannels / downsample);
  // Past the end the data stay at their last level, so that red noise leaves no step.
  const tail = Math.min(source.numSamples, step * downsample, END_SAMPLES);
  const endLevel = (meanOf(await spectra.read(source.numSamples - tail, tail)) - CLEAN_LEVEL) /
    CLEAN_SIGMA;
  for (block.first = from; block.first < to; block.first += capacity) {
    const count = Math.min(capacity, to - block.first);
    const realCount = Math.max(0, Math.min(count, numSamples - block.first));
    for (block.count = 0; block.count < realCount;) {
      const length = Math.min(step, realCount - block.count) * downsample;
      appendSpectra(
        block,
        await spectra.read((block.first + block.count) * downsample, length),
        scaling,
      );
    }
    block.count = count;
    for (let channel = 0; channel < numChannels && realCount < count; channel++) {
      channelOf(block, channel).fill(endLevel, realCount);
    }
    yield block;
  }
}
