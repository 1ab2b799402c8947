import { CLEAN_LEVEL } from "../interference/spectra.ts";
import { type Address, loadKernel, type Workspace } from "../kernels.ts";
import wasm from "./channel_window.wasm" with { type: "bytes" };

const kernel = loadKernel<{
  addRuns(
    spectra: Address,
    count: number,
    numChannels: number,
    runLength: number,
    summed: number,
    sums: Address,
    runs: Address,
    gain: number,
    offset: number,
  ): void;
  transpose(
    spectra: Address,
    count: number,
    numChannels: number,
    rows: Address,
    stride: number,
  ): void;
  slide(rows: Address, numRows: number, stride: number, shift: number, count: number): void;
}>(wasm);

/** Spectra come in tiles of about this size, to be turned into rows inside the cache. */
const TILE_BYTES = 2 ** 18;
const BLOCK_BYTES = 2 ** 24;
const MAX_BLOCK_SAMPLES = 2 ** 14;
const LEAST_BLOCK_SAMPLES = 2 ** 12;
/** Kernels work on this many samples at once, and so run past the end of a row by less. */
export const VECTOR_SAMPLES = 64;

export const roundUp = (value: number, step: number): number => step * Math.ceil(value / step);

function tileSamples(numChannels: number): number {
  return roundUp(TILE_BYTES / numChannels, VECTOR_SAMPLES);
}

/** Room for one tile of spectra, and for what the kernels read beyond it. */
export function newTile(space: Workspace, numChannels: number): Uint8Array {
  const count = tileSamples(numChannels);
  return space.bytes((count + 8) * numChannels).subarray(0, count * numChannels);
}

/** All samples but `downsample` itself count after downsampling. */
export interface WindowSpec {
  numChannels: number;
  downsample: number;
  from: number;
  to: number;
  /** How far beyond a block its channels are needed. */
  sweepSamples: number;
  /** Chosen for dedispersion if absent. */
  blockSamples?: number;
}

export function windowShape(
  spec: WindowSpec,
): { blockSamples: number; stride: number; bytes: number } {
  const { numChannels, downsample, sweepSamples, from, to } = spec;
  const usual = Math.max(LEAST_BLOCK_SAMPLES, MAX_BLOCK_SAMPLES / downsample);
  // Each block costs a move of the sweep, so it must not be much shorter.
  const wanted = spec.blockSamples ??
    Math.max(Math.min(usual, BLOCK_BYTES / numChannels), sweepSamples / 4);
  const blockSamples = roundUp(Math.min(wanted, to - from), VECTOR_SAMPLES);
  const capacity = blockSamples + sweepSamples + tileSamples(numChannels) + 2 * VECTOR_SAMPLES;
  // An odd number of cache lines apart, rows do not compete for the same ones.
  const stride = roundUp(capacity, 128) + 64;
  return { blockSamples, stride, bytes: roundUp(numChannels, 16) * stride };
}

/** A plain mean of many would leave the noise smaller than the step between two bytes. */
function gainOfRuns(downsample: number): number {
  return Math.max(1 / downsample, 0.5 / Math.sqrt(downsample));
}

/** Takes cleaned spectra in order, and hands on block after block with each channel as a row. */
export class ChannelWindow {
  readonly rows: Uint8Array;
  readonly stride: number;
  readonly blockSamples: number;
  /** The stretch of spectra that it needs. */
  readonly firstSpectrum: number;
  readonly endSpectrum: number;
  readonly #sums: Address;
  readonly #runs: Address;
  #first: number;
  #count = 0;

  constructor(space: Workspace, private readonly spec: WindowSpec) {
    const { numChannels, downsample, from, to, sweepSamples } = spec;
    const { blockSamples, stride, bytes } = windowShape(spec);
    [this.rows, this.stride, this.blockSamples] = [space.bytes(bytes), stride, blockSamples];
    [this.firstSpectrum, this.endSpectrum] = [from * downsample, (to + sweepSamples) * downsample];
    this.#sums = space.floats(numChannels).byteOffset;
    this.#runs = newTile(space, numChannels).byteOffset;
    this.#first = from;
  }

  /** `tile` is from `newTile`. Gives the first sample and length of each block that it completes. */
  *add(tile: Uint8Array, firstSpectrum: number): Generator<[number, number]> {
    const { numChannels, downsample, sweepSamples } = this.spec;
    const from = Math.max(firstSpectrum, this.firstSpectrum);
    const to = Math.min(firstSpectrum + tile.length / numChannels, this.endSpectrum);
    if (to <= from) return;
    let spectra = tile.byteOffset + (from - firstSpectrum) * numChannels;
    if (downsample > 1) {
      const gain = gainOfRuns(downsample);
      const offset = CLEAN_LEVEL * (1 - gain * downsample);
      kernel.addRuns(
        spectra,
        to - from,
        numChannels,
        downsample,
        from % downsample,
        this.#sums,
        this.#runs,
        gain,
        offset,
      );
      spectra = this.#runs;
    }
    const count = Math.floor(to / downsample) - Math.floor(from / downsample);
    kernel.transpose(spectra, count, numChannels, this.rows.byteOffset + this.#count, this.stride);
    this.#count += count;
    while (this.#count >= this.blockSamples + sweepSamples) yield* this.#handOn();
  }

  /** Gives the blocks that are left. Beyond the data, the channels lie at `endLevel` on average. */
  *finish(endLevel: number): Generator<[number, number]> {
    const { numChannels, downsample, sweepSamples } = this.spec;
    const level = CLEAN_LEVEL + (endLevel - CLEAN_LEVEL) * downsample * gainOfRuns(downsample);
    while (this.#first < this.spec.to) {
      for (let channel = 0, row = 0; channel < numChannels; channel++, row += this.stride) {
        const whole = Math.round(level * (channel + 1)) - Math.round(level * channel);
        const end = row + this.blockSamples + sweepSamples;
        this.rows.fill(Math.max(0, Math.min(255, whole)), row + this.#count, end);
      }
      this.#count = this.blockSamples + this.spec.sweepSamples;
      yield* this.#handOn();
    }
  }

  *#handOn(): Generator<[number, number]> {
    const { blockSamples, spec } = this;
    yield [this.#first, Math.min(blockSamples, spec.to - this.#first)];
    this.#first += blockSamples;
    this.#count -= blockSamples;
    kernel.slide(this.rows.byteOffset, spec.numChannels, this.stride, blockSamples, this.#count);
  }
}
