// A cell is one channel over one short block of time. Planes of cells are [block][channel from the top].
import type { SampledBand } from "../dedispersion/dispersion.ts";
import { median } from "../statistics/robust.ts";

const BLOCK_S = 0.1;
const MIN_BLOCK_SAMPLES = 64;
/** Bounds the memory: longer or wider data get longer blocks. */
const MAX_CELLS = 2 ** 22;
export const MAX_MEDIAN_ROWS = 256;
const MAX_MEDIAN_VALUES = 21;

export interface Plane {
  numChannels: number;
  values: Float32Array;
}

export interface CellGrid extends SampledBand {
  numBlocks: number;
}

export interface CellStatistics extends CellGrid {
  /** For each block, the samples that were measured: those outside dropouts. */
  counts: Int32Array;
  means: Float32Array;
  sigmas: Float32Array;
  /** From the steps between samples, which pulses and drifts hardly move. */
  noises: Float32Array;
}

/** In memory that Workers share. */
export function sharedFloats(length: number): Float32Array {
  return new Float32Array(new SharedArrayBuffer(4 * length));
}

export function cellGrid(band: SampledBand): CellGrid {
  const { numChannels, numSamples, sampleTimeS, topChannelMhz, channelWidthMhz } = band;
  const wanted = numSamples / Math.max(MIN_BLOCK_SAMPLES, BLOCK_S / sampleTimeS);
  const numBlocks = Math.max(1, Math.floor(Math.min(wanted, MAX_CELLS / numChannels)));
  return { numChannels, numSamples, sampleTimeS, topChannelMhz, channelWidthMhz, numBlocks };
}

export function newCellStatistics(grid: CellGrid): CellStatistics {
  const [means, sigmas, noises] = [0, 1, 2]
    .map(() => sharedFloats(grid.numBlocks * grid.numChannels));
  const counts = new Int32Array(new SharedArrayBuffer(4 * grid.numBlocks));
  return { ...grid, counts, means, sigmas, noises };
}

/** Blocks differ in length by a sample at most. */
export function blockStart({ numSamples, numBlocks }: CellGrid, block: number): number {
  return Math.floor(block * numSamples / numBlocks);
}

export function blockAt({ numSamples, numBlocks }: CellGrid, sample: number): number {
  return Math.ceil((sample + 1) * numBlocks / numSamples) - 1;
}

export function blocksIn({ numSamples, numBlocks, sampleTimeS }: CellGrid, spanS: number): number {
  return Math.ceil(spanS * numBlocks / (numSamples * sampleTimeS));
}

export function rowOf<Cells extends Float32Array | Uint8Array>(
  cells: Cells,
  numChannels: number,
  row: number,
): Cells {
  return cells.subarray(row * numChannels, (row + 1) * numChannels) as Cells;
}

/** Evenly picked from the values that are numbers. */
export function sampleOf(values: Float32Array, most: number, first = 0, stride = 1): number[] {
  const known: number[] = [];
  const count = Math.ceil((values.length - first) / stride);
  // An odd step, so that it does not keep to a few channels of a plane.
  const step = stride * (count <= most ? 1 : Math.floor(count / most) | 1);
  for (let at = first; at < values.length; at += step) {
    if (!Number.isNaN(values[at])) known.push(values[at]);
  }
  return known;
}

/** Each channel's median over time. Cells that are NaN do not count. */
export function channelMedians({ values, numChannels }: Plane): Float32Array {
  return new Float32Array(numChannels)
    .map((_, channel) => median(sampleOf(values, MAX_MEDIAN_ROWS, channel, numChannels)));
}

/** The mean of the values near their median, where noise is `sigma`. NaN if none is a number. */
export function centreOf(values: Float32Array, sigma: number): number {
  const few = sampleOf(values, MAX_MEDIAN_VALUES);
  const middle = median(few.length >= MAX_MEDIAN_VALUES / 2 ? few : sampleOf(values, Infinity));
  let sum = 0, count = 0;
  for (let at = 0; at < values.length; at++) {
    if (!(Math.abs(values[at] - middle) < 3 * sigma)) continue;
    sum += values[at];
    count++;
  }
  return count > 0 ? sum / count : middle;
}

/** What lasts: the median of five rows around each cell, in which NaN counts as 0. */
export function steadyPart({ values, numChannels }: Plane): Plane {
  const steady = new Float32Array(values.length);
  const near = (at: number): number => at >= 0 && at < values.length && values[at] || 0;
  for (let at = 0; at < values.length; at++) {
    steady[at] = Number.isNaN(values[at]) ? NaN : medianOfFive(
      near(at - 2 * numChannels),
      near(at - numChannels),
      values[at],
      near(at + numChannels),
      near(at + 2 * numChannels),
    );
  }
  return { values: steady, numChannels };
}

export function medianOfFive(a: number, b: number, c: number, d: number, e: number): number {
  const low = Math.max(Math.min(a, b), Math.min(d, e));
  const high = Math.min(Math.max(a, b), Math.max(d, e));
  return Math.max(Math.min(low, high), Math.min(Math.max(low, high), c));
}

/** Straight lines through points whose `places` rise, level beyond them, at 0, 1, ... count - 1. */
export function interpolate(
  places: number[],
  values: ArrayLike<number>,
  count: number,
): Float32Array {
  const line = new Float32Array(count);
  for (let at = 0, next = 0; at < count && places.length > 0; at++) {
    while (next < places.length && places[next] < at) next++;
    const left = Math.max(0, next - 1), right = Math.min(next, places.length - 1);
    const share = left === right ? 0 : (at - places[left]) / (places[right] - places[left]);
    line[at] = values[left] + share * (values[right] - values[left]);
  }
  return line;
}
