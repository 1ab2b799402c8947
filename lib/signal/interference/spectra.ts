// The cleaner's loops over every sample. Spectra and counts must be arrays of a `Workspace`.
import { type Address, loadKernel, type Workspace } from "../kernels.ts";
import wasm from "./spectra.wasm" with { type: "bytes" };

const kernel = loadKernel<{
  moveBiases(scales: Address, ramps: Address, numChannels: number, place: number): void;
  areAllUnder(values: Address, count: number, limit: number): number;
  accumulate(spectra: Address, count: number, numChannels: number, sums: Address): void;
  requantise(
    spectra: Address,
    counts: Address,
    count: number,
    numChannels: number,
    scales: Address,
    dithers: Address,
    firstSample: number,
  ): void;
  sumSubband(
    counts: Address,
    numChannels: number,
    width: number,
    factor: number,
    sums: Address,
    numSums: number,
  ): void;
}>(wasm);

/** Cleaned data have this level and noise. A byte then holds from -8 to +24 sigma. */
export const CLEAN_LEVEL = 64;
export const CLEAN_SIGMA = 8;
/** The squares of larger values cannot be summed in a float. */
const LARGEST_VALUE = 1e16;
/** The kernel works in these parts of a count, and picks its dithers from one of so many places. */
const FINE_STEPS = 128;
const DITHER_PLACES = 4096;
/** A baseline is too slow to move within so few samples. */
const RAMP_SAMPLES = 16;
/** Of a sum of four uniform bytes. */
const BYTES_MEAN = 510;
const BYTES_SIGMA = 147.8;

/** Where a channel lies in a table that holds `numFields` vectors for each four channels. */
function placeOf(channel: number, numFields: number): number {
  return (channel >> 2) * 4 * numFields + (channel & 3);
}

/** Gives each value that is no number, or vast, that of a sound spectrum nearby. Counts them. */
export function mendSpectra(spectra: Float32Array, numChannels: number): number {
  if (kernel.areAllUnder(spectra.byteOffset, spectra.length, LARGEST_VALUE)) return 0;
  const isSound = (at: number): boolean => Math.abs(spectra[at]) < LARGEST_VALUE;
  let count = 0;
  for (let at = 0; at < spectra.length; at++) {
    if (isSound(at)) continue;
    let source = at < numChannels ? at : at - numChannels;
    while (source < spectra.length && !isSound(source)) source += numChannels;
    spectra[at] = spectra[source] ?? 0;
    count++;
  }
  return count;
}

/** Each channel's mean and noise over the spectra that it is given. */
export class ChannelMeter {
  readonly #sums: Float32Array;
  count = 0;

  constructor(space: Workspace, private readonly numChannels: number) {
    this.#sums = space.floats(5 * (numChannels + 3));
  }

  add(spectra: Float32Array): void {
    const [sums, { numChannels }] = [this.#sums, this];
    if (spectra.length === 0) return;
    if (this.count === 0) {
      sums.fill(0);
      for (let channel = 0; channel < numChannels; channel++) {
        sums[placeOf(channel, 5)] = sums[placeOf(channel, 5) + 4] = spectra[channel];
      }
    }
    const count = spectra.length / numChannels;
    kernel.accumulate(spectra.byteOffset, count, numChannels, sums.byteOffset);
    this.count += count;
  }

  /** Writes a row of each from `first` on, and starts afresh. `noises` come from sample-to-sample steps. */
  finish(into: Record<"means" | "sigmas" | "noises", Float32Array>, first: number): void {
    const [sums, { count }] = [this.#sums, this];
    for (let channel = 0; channel < this.numChannels && count > 1; channel++) {
      const at = placeOf(channel, 5);
      const offset = sums[at + 8] / count;
      into.means[first + channel] = sums[at] + offset;
      into.sigmas[first + channel] = Math.sqrt(Math.max(0, sums[at + 12] / count - offset ** 2));
      into.noises[first + channel] = Math.sqrt(sums[at + 16] / (2 * (count - 1)));
    }
    this.count = 0;
  }
}

/**
 * Turns spectra into cleaned counts. Rounding is dithered: data of few bits would otherwise jump by
 * a count, all together, whenever their drifting level crosses one.
 */
export class Requantiser {
  readonly #ramps: Float32Array;
  readonly #scales: Float32Array;
  readonly #dithers: Int16Array;

  constructor(space: Workspace, private readonly numChannels: number) {
    [this.#ramps, this.#scales] = [0, 1].map(() => space.floats(2 * (numChannels + 15)));
    this.#dithers = space.array<Int16Array>(Int16Array, DITHER_PLACES + numChannels);
    this.#dithers.set(this.#dithers.map((_, at) => scrambled(at + 1) & FINE_STEPS - 1));
  }

  /** `slope` is per sample, and `gain` is in sigmas per unit of the data. */
  setChannel(channel: number, level: number, slope: number, gain: number): void {
    const at = placeOf(channel, 2);
    const scale = this.#scales[at] = Math.fround(FINE_STEPS * CLEAN_SIGMA * gain);
    this.#ramps[at] = FINE_STEPS * CLEAN_LEVEL - level * scale;
    this.#ramps[at + 4] = -slope * scale;
  }

  /** The spectra begin at `firstSample`, and the levels that were set hold at `levelSample`. */
  convert(
    spectra: Float32Array,
    counts: Uint8Array,
    firstSample: number,
    levelSample: number,
  ): void {
    const { numChannels } = this;
    const [count, scales] = [spectra.length / numChannels, this.#scales.byteOffset];
    for (let row = 0; row < count; row += RAMP_SAMPLES) {
      const rows = Math.min(RAMP_SAMPLES, count - row);
      const place = firstSample + row + rows / 2 - levelSample;
      kernel.moveBiases(scales, this.#ramps.byteOffset, numChannels, place);
      kernel.requantise(
        spectra.byteOffset + 4 * row * numChannels,
        counts.byteOffset + row * numChannels,
        rows,
        numChannels,
        scales,
        this.#dithers.byteOffset,
        firstSample + row,
      );
    }
  }
}

/** One subband's series: `channels` summed, and `factor` spectra for each of `sums`. */
export function sumSubband(
  counts: Uint8Array,
  numChannels: number,
  channels: { from: number; to: number },
  factor: number,
  sums: Float32Array,
): void {
  const [start, width] = [counts.byteOffset + channels.from, channels.to - channels.from];
  kernel.sumSubband(start, numChannels, width, factor, sums.byteOffset, sums.length);
}

/** Puts noise around `levelSigmas` into some channels of one spectrum. The sample fixes the noise. */
export function fillWithNoise(
  counts: Uint8Array,
  start: number,
  channels: Int32Array,
  sample: number,
  levelSigmas: number,
): void {
  const scale = CLEAN_SIGMA / BYTES_SIGMA;
  const base = CLEAN_LEVEL + 0.5 + CLEAN_SIGMA * levelSigmas - BYTES_MEAN * scale;
  const key = scrambled(sample);
  for (let at = 0; at < channels.length; at++) {
    const bits = scrambled(key + channels[at]);
    const sum = (bits & 255) + (bits >>> 8 & 255) + (bits >>> 16 & 255) + (bits >>> 24);
    counts[start + channels[at]] = Math.max(0, Math.min(255, base + sum * scale));
  }
}

function scrambled(value: number): number {
  value = Math.imul(value ^ value >>> 16, 0x7feb352d);
  value = Math.imul(value ^ value >>> 15, 0x846ca68b);
  return value ^ value >>> 16;
}
