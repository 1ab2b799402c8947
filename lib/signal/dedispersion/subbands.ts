import type { ChannelBlock } from "./channel_block.ts";
import { channelDelayS, type SampledBand } from "./dispersion.ts";
import { addShiftedRows } from "./shifted_sum.ts";

/** Neighbouring channels that are dedispersed to the first of them. */
export interface Subband {
  firstChannel: number;
  /** Of each channel, in samples. */
  delays: number[];
  longestDelay: number;
}

export function delaySamples(grid: SampledBand, channel: number, dm: number): number {
  return channelDelayS(grid, channel, dm) / grid.sampleTimeS;
}

/** From the top down, each of `width` channels; the lowest may have fewer. */
export function divideBand(
  grid: SampledBand,
  width: number,
  dm: number,
  [from, to]: number[] = [0, grid.numChannels],
): Subband[] {
  const edge = (index: number): number => Math.min(from + index * width, to);
  return Array.from({ length: Math.ceil((to - from) / width) }, (_, index) => {
    const firstChannel = edge(index);
    const top = delaySamples(grid, firstChannel, dm);
    const delays = Array.from(
      { length: edge(index + 1) - firstChannel },
      (_, at) => Math.round(delaySamples(grid, firstChannel + at, dm) - top),
    );
    return { firstChannel, delays, longestDelay: delays[delays.length - 1] };
  });
}

/** Adds a block's share of a subband to `sum`, which starts `longestDelay` before the block. */
export function addSubband(sum: Float32Array, block: ChannelBlock, subband: Subband): void {
  const rows = subband.delays.map((delay, index) => ({
    from: (subband.firstChannel + index) * block.stride,
    length: block.count,
    at: subband.longestDelay - delay,
  }));
  addShiftedRows(sum, block.values, rows);
}
