import type { ChannelBlock } from "../dedispersion/channel_block.ts";
import { channelMhz, type SampledBand } from "../dedispersion/dispersion.ts";
import type { FoldCube } from "./fold_cube.ts";
import { addSubband, divideBand, type Subband } from "../dedispersion/subbands.ts";

const MAX_PARTS = 32;
const MAX_SUBBANDS = 32;

export interface FoldSpec {
  dm: number;
  /** These three hold at `firstSample`. */
  frequencyHz: number;
  frequencyDerivativeHzS: number;
  frequencySecondDerivativeHzS2: number;
  numBins: number;
  firstSample: number;
  numSamples: number;
}

/** In channels. A divisor of their number is best, unless that leaves few subbands. */
export function foldSubbandWidth(numChannels: number): number {
  const least = Math.ceil(numChannels / MAX_SUBBANDS);
  for (let width = least; width <= 2 * least; width++) if (numChannels % width === 0) return width;
  return least;
}

/** Folds consecutive blocks. A sample goes whole to one bin, so the bins' noise is independent. */
export class Folder {
  /** The blocks must cover the samples from the fold's first up to this one. */
  readonly endSample: number;
  readonly #cube: FoldCube;
  readonly #partSamples: number;
  /** From the bottom up, as in the cube. */
  readonly #subbands: Subband[];
  /** Per subband, the samples before the next block that still lack some channels. */
  readonly #unfinished: Float32Array[];
  readonly #longestDelay: number;
  /** [part][bin] */
  readonly #binCounts: Float64Array;

  constructor(grid: SampledBand, private readonly spec: FoldSpec) {
    const { numBins, numSamples, frequencyHz, frequencyDerivativeHzS } = spec;
    const { sampleTimeS } = grid;
    // A part shorter than a turn would lose the pulse along with its mean.
    const turns = Math.floor(numSamples * sampleTimeS * frequencyHz);
    const numParts = Math.max(1, Math.min(MAX_PARTS, turns, Math.floor(numSamples / numBins)));
    this.#partSamples = Math.floor(numSamples / numParts);
    this.#subbands = divideBand(grid, foldSubbandWidth(grid.numChannels), spec.dm).reverse();
    const numSubbands = this.#subbands.length;
    this.#unfinished = this.#subbands.map(({ longestDelay }) => new Float32Array(longestDelay));
    this.#longestDelay = Math.max(...this.#subbands.map(({ longestDelay }) => longestDelay));
    this.#binCounts = new Float64Array(numParts * numBins);
    this.endSample = spec.firstSample + numSamples + this.#longestDelay;
    this.#cube = {
      ...{ numParts, numSubbands, numBins, sampleTimeS, frequencyHz, frequencyDerivativeHzS },
      sums: new Float64Array(numParts * numSubbands * numBins),
      counts: new Float64Array(numParts * numSubbands).fill(this.#partSamples),
      means: new Float64Array(numParts * numSubbands),
      variances: new Float64Array(numParts * numSubbands),
      subbandMhz: Float64Array.from(this.#subbands, (band) => channelMhz(grid, band.firstChannel)),
    };
  }

  /** The phase bins of `count` samples; `first` counts from the start of the fold. */
  #binsOf(first: number, count: number): Int32Array {
    const { frequencyHz, frequencyDerivativeHzS, frequencySecondDerivativeHzS2, numBins } =
      this.spec;
    const bins = new Int32Array(count);
    for (let at = 0; at < count; at++) {
      const timeS = (first + at) * this.#cube.sampleTimeS;
      const drift = frequencyDerivativeHzS / 2 + timeS * frequencySecondDerivativeHzS2 / 6;
      const turns = timeS * (frequencyHz + timeS * drift);
      bins[at] = Math.min(numBins - 1, (turns - Math.floor(turns)) * numBins);
    }
    return bins;
  }

  /** Calls `fold` for each part's share, `from` to `to`, of `count` samples from `first`. */
  #forParts(first: number, count: number, fold: (part: number, from: number, to: number) => void) {
    const size = this.#partSamples;
    for (let part = Math.max(0, Math.floor(first / size)); part < this.#cube.numParts; part++) {
      if (part * size >= first + count) return;
      fold(part, Math.max(0, part * size - first), Math.min(count, (part + 1) * size - first));
    }
  }

  #foldSubband(subband: number, samples: Float32Array, bins: Int32Array, first: number): void {
    const { sums, means, variances, numSubbands, numBins } = this.#cube;
    this.#forParts(first, samples.length, (part, from, to) => {
      const cell = part * numSubbands + subband;
      const profile = sums.subarray(cell * numBins, (cell + 1) * numBins);
      let sum = 0, squares = 0;
      for (let at = from; at < to; at++) {
        const value = samples[at];
        profile[bins[at]] += value;
        sum += value;
        squares += value * value;
      }
      means[cell] += sum / this.#partSamples;
      variances[cell] += squares / this.#partSamples;
    });
  }

  add(block: ChannelBlock): void {
    const { count } = block;
    if (block.first >= this.endSample || block.first + count <= this.spec.firstSample) return;
    const first = block.first - this.spec.firstSample;
    const bins = this.#binsOf(first - this.#longestDelay, count + this.#longestDelay);
    const scratch = new Float32Array(bins.length);
    this.#subbands.forEach((subband, index) => {
      const { longestDelay } = subband;
      const sum = scratch.subarray(0, count + longestDelay).fill(0);
      sum.set(this.#unfinished[index]);
      addSubband(sum, block, subband);
      this.#unfinished[index].set(sum.subarray(count));
      const ownBins = bins.subarray(this.#longestDelay - longestDelay);
      this.#foldSubband(index, sum.subarray(0, count), ownBins, first - longestDelay);
    });
    this.#forParts(first - this.#longestDelay, count, (part, from, to) => {
      for (let at = from; at < to; at++) this.#binCounts[part * this.spec.numBins + bins[at]]++;
    });
  }

  /** Call once, after the last block. */
  finish(): FoldCube {
    const { sums, means, variances, numSubbands, numBins } = this.#cube;
    means.forEach((mean, cell) => {
      variances[cell] = Math.max(0, variances[cell] - mean * mean);
      const part = Math.floor(cell / numSubbands);
      // Bins get unequal numbers of samples, which would print the mean level on the profile.
      for (let bin = 0; bin < numBins; bin++) {
        const missing = this.#partSamples / numBins - this.#binCounts[part * numBins + bin];
        sums[cell * numBins + bin] += mean * missing;
      }
    });
    return this.#cube;
  }
}
