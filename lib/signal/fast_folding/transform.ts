import { type Address, loadKernel, Workspace } from "../kernels.ts";
import wasm from "./transform.wasm" with { type: "bytes" };

export const kernel = loadKernel<{
  foldTurns(
    series: Address,
    turns: number,
    bins: number,
    stride: number,
    out: Address,
    scratch: Address,
  ): void;
  bestBoxcars(
    rows: Address,
    count: number,
    bins: number,
    stride: number,
    scales: Address,
    numWidths: number,
    work: Address,
    best: Address,
  ): void;
}>(wasm);

/** Wider pulses have few harmonics, and lose little in a Fourier search. */
const MOST_TRIAL_DUTY = 0.07;
export const LEAST_BINS = 16;
const LARGEST = 2 ** 15 - 1;
/** The widest boxcar saturates at this S/N, and narrower ones higher. */
const HEADROOM_SIGMAS = 32;

/** Powers of two. */
function trialWidths(bins: number): number[] {
  const length = Math.max(2, 1 + Math.floor(Math.log2(MOST_TRIAL_DUTY * bins)));
  return Array.from({ length }, (_, level) => 2 ** level);
}

export const rowLength = (bins: number): number => (bins + 39) & ~7;

/**
 * Folds at every period from `fromBins` up to `toBins` samples, in steps that move the last turn
 * by one sample, and reports each local peak of the best boxcar's S/N from `leastSnr` up.
 * `sigmaOf` gives the noise in the sum of that many neighbouring samples.
 */
export function foldAtAllPeriods(
  series: Float32Array,
  [fromBins, toBins]: [number, number],
  sigmaOf: (width: number) => number,
  leastSnr: number,
): { period: number; snr: number }[] {
  const { length } = series;
  const foldSigmas = (bins: number): number[] =>
    trialWidths(bins).map((width) => sigmaOf(width) * Math.sqrt(length / bins));
  const allBins = Array.from({ length: toBins - fromBins }, (_, at) => fromBins + at);
  const sigmas = allBins.map(foldSigmas);
  const gain = LARGEST / HEADROOM_SIGMAS / Math.max(...sigmas.map((row) => Math.max(...row)));
  using space = new Workspace();
  const int16s = (count: number): Int16Array => space.array<Int16Array>(Int16Array, count);
  const counts = int16s(length + rowLength(toBins));
  for (let at = 0; at < length; at++) counts[at] = Math.round(gain * series[at]);
  const size = Math.max(...allBins.map((bins) => Math.ceil(length / bins) * rowLength(bins)));
  const [rows, scratch, work] = [size, size, 2 * rowLength(toBins)].map((count) =>
    int16s(count).byteOffset
  );
  const [scales, best] = [int16s(64), int16s(Math.ceil(length / fromBins))];
  const peaks: { period: number; snr: number }[] = [];
  for (const [at, bins] of allBins.entries()) {
    const [turns, stride] = [Math.ceil(length / bins), 2 * rowLength(bins)];
    const [least, count] = [Math.min(...sigmas[at]), sigmas[at].length];
    scales.set(sigmas[at].map((sigma) => LARGEST * least / sigma));
    kernel.foldTurns(counts.byteOffset, turns, bins, stride, rows, scratch);
    kernel.bestBoxcars(rows, turns, bins, stride, scales.byteOffset, count, work, best.byteOffset);
    const [unit, limit] = [gain * least, leastSnr * gain * least];
    for (let drift = 0; drift < turns; drift++) {
      const height = best[drift];
      if (height < limit || (drift > 0 && best[drift - 1] >= height)) continue;
      if (drift + 1 < turns && best[drift + 1] > height) continue;
      peaks.push({ period: bins + drift / (turns - 1), snr: height / unit });
    }
  }
  return peaks;
}
