import { type ChannelBlock, channelOf } from "../dedispersion/channel_block.ts";
import { type ChannelStatistics, columnOf } from "./channel_statistics.ts";
import { median } from "../statistics/robust.ts";

/** How to bring each channel to a mean of 0 and a noise of 1, and what stands in for masked data. */
export interface Cleaning {
  levels: Float32Array;
  /** 0 for a channel that is dead or masked throughout. */
  gains: Float32Array;
  intervalSamples: number;
  /** These two are [interval][channel from the top]. */
  flags: Uint8Array;
  /** The channel's cleaned level at the time. Its overall level would leave steps in a drift. */
  localLevels: Float32Array;
}

/** The values at the good places, and straight lines between them. */
function bridge(values: number[], good: number[]): number[] {
  let next = 0;
  return values.map((_, at) => {
    while (next < good.length - 1 && good[next] < at) next++;
    const [left, right] = [good[Math.max(0, next - 1)], good[next]];
    if (at >= right || left === right) return values[right];
    return values[left] + (values[right] - values[left]) * (at - left) / (right - left);
  });
}

export function planCleaning(stats: ChannelStatistics, flags: Uint8Array): Cleaning {
  const { numChannels, intervalSamples, downsample } = stats;
  const [levels, gains] = [new Float32Array(numChannels), new Float32Array(numChannels)];
  const localLevels = new Float32Array(flags.length);
  for (let channel = 0; channel < numChannels; channel++) {
    const means = columnOf(stats.means, numChannels, channel);
    const sigmas = columnOf(stats.sigmas, numChannels, channel);
    const good = [...means.keys()].filter((at) =>
      !flags[at * numChannels + channel] && sigmas[at] > 0
    );
    if (good.length === 0) continue;
    levels[channel] = median(good.map((at) => means[at]));
    gains[channel] = 1 / (median(good.map((at) => sigmas[at])) * Math.sqrt(downsample));
    bridge(means, good).forEach((mean, at) => {
      localLevels[at * numChannels + channel] = (mean - levels[channel]) * gains[channel];
    });
  }
  return { levels, gains, intervalSamples, flags, localLevels };
}

/** Replaces a scaled block's masked and blank samples, and lengthens it to `count` past the data's end. */
export function fillGaps(block: ChannelBlock, cleaning: Cleaning, count: number): void {
  const { numChannels, first, downsample } = block;
  const { intervalSamples, flags, localLevels } = cleaning;
  const numIntervals = flags.length / numChannels;
  const realCount = block.count;
  block.count = count;
  const firstInterval = Math.floor(first * downsample / intervalSamples);
  for (let interval = firstInterval; interval < numIntervals; interval++) {
    const from = Math.max(0, Math.floor(interval * intervalSamples / downsample) - first);
    if (from >= realCount) break;
    const to = Math.ceil((interval + 1) * intervalSamples / downsample) - first;
    const whole = [[from, to]];
    const blanks = block.blanks.map(([start, end]) => [Math.max(from, start), Math.min(to, end)]);
    for (let channel = 0, cell = interval * numChannels; channel < numChannels; channel++, cell++) {
      for (const [start, end] of flags[cell] ? whole : blanks) {
        channelOf(block, channel).fill(localLevels[cell], start, end);
      }
    }
  }
  for (let channel = 0; channel < numChannels && realCount < count; channel++) {
    channelOf(block, channel).fill(localLevels[flags.length - numChannels + channel], realCount);
  }
}
