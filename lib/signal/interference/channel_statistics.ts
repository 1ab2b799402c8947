import { realFft } from "../fourier/fft.ts";
import { meanOf } from "../statistics/robust.ts";

const NUM_PIECES = 7;
const MIN_FFT_SAMPLES = 64;
/** An interval with more values than this is downsampled before it is measured. */
export const MAX_MEASURED_VALUES = 2 ** 23;

/**
 * Each is [interval][channel from the top]. The steady ones are medians over pieces of the
 * interval, which a burst does not move. `powers` holds the highest Fourier power over the mean.
 */
export type CellMeasures = Record<
  "means" | "sigmas" | "steadyMeans" | "steadySigmas" | "powers",
  Float32Array
>;

export interface ChannelStatistics extends CellMeasures {
  numChannels: number;
  numIntervals: number;
  intervalSamples: number;
  /** A cell is measured on this many means of `downsample` samples; sigmas are of those means. */
  cellSamples: number;
  downsample: number;
}

/** Empty, in memory that Workers can share. */
export function newChannelStatistics(
  { numChannels, numSamples }: { numChannels: number; numSamples: number },
  intervalSamples: number,
): ChannelStatistics {
  const numIntervals = Math.ceil(numSamples / intervalSamples);
  const rawSamples = Math.min(numSamples, intervalSamples);
  const mostSamples = Math.max(MIN_FFT_SAMPLES, MAX_MEASURED_VALUES / numChannels);
  const downsample = Math.ceil(rawSamples / mostSamples);
  const cells = (): Float32Array =>
    new Float32Array(new SharedArrayBuffer(4 * numIntervals * numChannels));
  return {
    ...{ numChannels, numIntervals, intervalSamples, downsample },
    cellSamples: Math.floor(rawSamples / downsample),
    ...{ means: cells(), sigmas: cells(), steadyMeans: cells(), steadySigmas: cells() },
    powers: cells(),
  };
}

function varianceOf(values: Float32Array, from: number, to: number, mean: number): number {
  let squares = 0;
  for (let at = from; at < to; at++) squares += (values[at] - mean) * (values[at] - mean);
  return squares / (to - from);
}

export function measureLevels(samples: Float32Array, into: CellMeasures, cell: number): void {
  const numPieces = samples.length >= 16 * NUM_PIECES ? NUM_PIECES : 1;
  const [means, variances] = [new Float64Array(numPieces), new Float64Array(numPieces)];
  let mean = 0, variance = 0;
  for (let piece = 0; piece < numPieces; piece++) {
    const from = Math.floor(piece * samples.length / numPieces);
    const to = Math.floor((piece + 1) * samples.length / numPieces);
    mean += means[piece] = meanOf(samples, from, to);
    variance += variances[piece] = varianceOf(samples, from, to, means[piece]);
  }
  mean /= numPieces;
  for (const pieceMean of means) variance += (pieceMean - mean) ** 2;
  into.means[cell] = mean;
  into.sigmas[cell] = Math.sqrt(variance / numPieces);
  into.steadyMeans[cell] = means.sort()[numPieces >> 1];
  into.steadySigmas[cell] = Math.sqrt(variances.sort()[numPieces >> 1]);
}

/** Measures the highest Fourier power of cells of one length, once their levels are known. */
export function powerMeter(
  cellSamples: number,
): (samples: Float32Array, into: CellMeasures, cell: number) => void {
  // Powers of two are by far the fastest, and the padding also lessens the loss between bins.
  const length = 2 ** Math.ceil(Math.log2(cellSamples));
  const [spectrum, scratch] = [new Float32Array(length), new Float32Array(length)];
  return (samples, into, cell) => {
    const [mean, sigma] = [into.means[cell], into.sigmas[cell]];
    if (cellSamples < MIN_FFT_SAMPLES || sigma === 0) return;
    for (let at = 0; at < cellSamples; at++) spectrum[at] = samples[at] - mean;
    realFft(spectrum.fill(0, cellSamples), scratch);
    let highest = 0;
    for (let at = 2; at < length; at += 2) {
      const power = spectrum[at] * spectrum[at] + spectrum[at + 1] * spectrum[at + 1];
      if (power > highest) highest = power;
    }
    into.powers[cell] = highest / (cellSamples * sigma * sigma);
  };
}

/** One channel's values, interval by interval. */
export function columnOf(cells: ArrayLike<number>, numChannels: number, channel: number): number[] {
  const column: number[] = [];
  for (let at = channel; at < cells.length; at += numChannels) column.push(cells[at]);
  return column;
}
