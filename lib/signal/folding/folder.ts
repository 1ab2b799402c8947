import { channelMhz, type SampledBand } from "../dedispersion/dispersion.ts";
import { type Address, loadKernel, Workspace } from "../kernels.ts";
import type { FoldCube } from "./fold_cube.ts";
import wasm from "./folder.wasm" with { type: "bytes" };

const kernel = loadKernel<{
  findBins(
    first: number,
    count: number,
    a: number,
    b: number,
    c: number,
    numBins: number,
    bins: Address,
    binCounts: Address,
  ): void;
  foldFour(
    rows: Address,
    stride: number,
    bins: Address,
    count: number,
    profiles: Address,
    squares: Address,
  ): void;
}>(wasm);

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

/** The channels at which a fold's subbands begin, from the top, and the end of the band. */
export function foldSubbandEdges(numChannels: number): number[] {
  const width = foldSubbandWidth(numChannels);
  return Array.from(
    { length: Math.ceil(numChannels / width) + 1 },
    (_, at) => Math.min(numChannels, at * width),
  );
}

/** Folds blocks of subbands. A sample goes whole to one bin, so the bins' noise is independent. */
export class Folder {
  /** Subbands are folded four at a time, so a block needs this many rows. */
  readonly numRows: number;
  readonly #edges: number[];
  readonly #numParts: number;
  readonly #partSamples: number;
  /** [part][four rows][bin][row] */
  readonly #sums: Float64Array;
  /** [part][row] */
  readonly #squares: Float64Array;
  /** [part][bin] */
  readonly #binCounts: Float64Array;

  constructor(
    space: Workspace,
    private readonly grid: SampledBand,
    private readonly spec: FoldSpec,
  ) {
    const { numBins, numSamples, frequencyHz } = spec;
    // A part shorter than a turn would lose the pulse along with its mean.
    const turns = Math.floor(numSamples * grid.sampleTimeS * frequencyHz);
    const numParts = Math.max(1, Math.min(MAX_PARTS, turns, Math.floor(numSamples / numBins)));
    [this.#numParts, this.#partSamples] = [numParts, Math.floor(numSamples / numParts)];
    this.#edges = foldSubbandEdges(grid.numChannels);
    this.numRows = 4 * Math.ceil((this.#edges.length - 1) / 4);
    this.#sums = space.array(Float64Array, numParts * this.numRows * numBins);
    this.#squares = space.array(Float64Array, numParts * this.numRows);
    this.#binCounts = space.array(Float64Array, numParts * numBins);
  }

  /** `rows`, from a Workspace, holds each subband from the top, `stride` apart and from sample `first`. */
  add(rows: Float32Array, stride: number, first: number, count: number): void {
    const {
      numBins,
      firstSample,
      frequencyHz,
      frequencyDerivativeHzS,
      frequencySecondDerivativeHzS2,
    } = this.spec;
    const { sampleTimeS } = this.grid, size = this.#partSamples;
    const a = frequencyHz * sampleTimeS, b = frequencyDerivativeHzS * sampleTimeS ** 2 / 2;
    const c = frequencySecondDerivativeHzS2 * sampleTimeS ** 3 / 6;
    using space = new Workspace();
    const bins = space.array(Int32Array, count).byteOffset;
    for (let part = 0; part < this.#numParts; part++) {
      const from = Math.max(first, firstSample + part * size);
      const length = Math.min(first + count, firstSample + (part + 1) * size) - from;
      if (length <= 0) continue;
      kernel.findBins(
        from - firstSample,
        length,
        a,
        b,
        c,
        numBins,
        bins,
        this.#binCounts.byteOffset + 8 * part * numBins,
      );
      for (let row = 0, cell = part * this.numRows; row < this.numRows; row += 4, cell += 4) {
        const samples = rows.byteOffset + 4 * (row * stride + from - first);
        kernel.foldFour(
          samples,
          4 * stride,
          bins,
          length,
          this.#sums.byteOffset + 8 * cell * numBins,
          this.#squares.byteOffset + 8 * cell,
        );
      }
    }
  }

  finish(): FoldCube {
    const { numBins, frequencyHz, frequencyDerivativeHzS } = this.spec;
    const numParts = this.#numParts, numSubbands = this.#edges.length - 1, size = this.#partSamples;
    const [means, variances] = [0, 1].map(() => new Float64Array(numParts * numSubbands));
    const sums = new Float64Array(means.length * numBins);
    for (let cell = 0; cell < means.length; cell++) {
      // The cube's subbands run from the bottom up.
      const part = Math.floor(cell / numSubbands), row = numSubbands - 1 - cell % numSubbands;
      const first = (part * this.numRows + row - row % 4) * numBins + row % 4;
      for (let bin = 0; bin < numBins; bin++) means[cell] += this.#sums[first + 4 * bin] / size;
      variances[cell] = Math.max(
        0,
        this.#squares[part * this.numRows + row] / size - means[cell] ** 2,
      );
      // Bins get unequal numbers of samples, which would print the mean level on the profile.
      for (let bin = 0; bin < numBins; bin++) {
        const missing = size / numBins - this.#binCounts[part * numBins + bin];
        sums[cell * numBins + bin] = this.#sums[first + 4 * bin] + means[cell] * missing;
      }
    }
    return {
      ...{
        numParts,
        numSubbands,
        numBins,
        frequencyHz,
        frequencyDerivativeHzS,
        sums,
        means,
        variances,
      },
      sampleTimeS: this.grid.sampleTimeS,
      counts: means.map(() => size),
      subbandMhz: Float64Array.from(
        this.#edges.slice(0, -1).reverse(),
        (top) => channelMhz(this.grid, top),
      ),
    };
  }
}
