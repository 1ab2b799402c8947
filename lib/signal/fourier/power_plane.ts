// The power of a whitened spectrum at any frequency and drift. A stretch of bins is turned back into
// a short series, whose drift is undone there, so no table of templates is needed.
import { type Address, loadKernel, Workspace } from "../kernels.ts";
import { fillTurns, fourTransforms, placesOfBins, POINT_BYTES } from "./fft.ts";
import wasm from "./power_plane.wasm" with { type: "bytes" };

const kernel = loadKernel<{
  interbin(spectrum: Address, numBins: number, row: Address, gain: number, stepGain: number): void;
  loadLane(
    spectrum: Address,
    numBins: number,
    first: number,
    count: number,
    turns: Address,
    lane: Address,
  ): void;
  makeChirps(
    chirps: Address,
    count: number,
    terms: Address,
    x0: number,
    step: number,
    gain: number,
  ): void;
  matchChirps(
    points: Address,
    places: Address,
    chirps: Address,
    count: number,
    powers: Address,
  ): void;
  putInOrder(points: Address, places: Address, count: number, to: Address): void;
  applyChirp(points: Address, chirp: Address, count: number, to: Address): void;
  interbinLanes(
    points: Address,
    places: Address,
    count: number,
    row: Address,
    stepGain: number,
  ): void;
}>(wasm);

/** Bins on each side of a signal's track from which its power is gathered; they hold 99% of a tone. */
const REACH_BINS = 16;
const LEAST_STRETCH_BINS = 512;
export const LINEAR_CODES = 128;

/** As in accelsearch: z is the frequency's derivative times T², and w its second derivative times T³. */
export interface Drift {
  z: number;
  w: number;
}

/** `bin` is the frequency that fits best. That at the middle of the data is w/40 cycles in T less. */
export interface Tone extends Drift {
  bin: number;
}

export const CYCLES_PER_W = 1 / 40;

/** How many bins a drifting tone strays from its `bin`. */
export function strayBins({ z, w }: Drift, dataShare: number): number {
  return (Math.abs(z) / 2 + Math.abs(w) / 10) / dataShare;
}

/** The power that a code of a row stands for, in the row's unit. */
export function powerOfCode(code: number): number {
  const steps = code - LINEAR_CODES;
  return steps <= 0 ? code : LINEAR_CODES * 2 ** (steps >> 3) * (1 + (steps % 8 + 0.5) / 8);
}

const powerOfTwoFrom = (least: number): number => 2 ** Math.ceil(Math.log2(least));

export class PowerPlane implements Disposable {
  readonly #space = new Workspace();
  readonly #terms = this.#space.floats(12);
  readonly #lanePowers = this.#space.floats(4);
  readonly #benches = new Map<number, { turns: Address; points: Address; chirps: Float32Array }>();
  /** Changes to it show in all that follows a call of `rows`. */
  readonly spectrum: Float32Array;

  /** `dataShare` is how much of the transformed series was data and not padding. */
  constructor(spectrum: Float32Array, readonly dataShare: number) {
    this.spectrum = this.#space.hold(spectrum);
  }

  /** Of a tone's harmonic. Noise gives 1. */
  power(tone: Tone, order: number): number {
    return this.#sum(tone, order, order);
  }

  /** Of a tone's first `count` harmonics together. */
  summedPower(tone: Tone, count: number): number {
    return this.#sum(tone, 1, count);
  }

  /**
   * Gives a function that fills a row with the power codes of one drift, up to `most`, at each half
   * bin. Rows are `rowBytes` long, and their first `length` codes count.
   */
  rows(
    space: Workspace,
    length: number,
    unit: number,
    most: Drift,
  ): { rowBytes: number; fill(row: Address, drift: Drift): void } {
    // Padding makes neighbouring bins alike, which changes the noise of their difference.
    const angle = 2 * Math.PI * this.dataShare, stepGain = 1 / (2 - 2 * Math.sin(angle) / angle);
    if (most.z === 0 && most.w === 0) {
      const { byteOffset } = this.spectrum,
        numBins = Math.min(length, this.spectrum.length - 8) / 2;
      return {
        rowBytes: length,
        fill: (row) => kernel.interbin(byteOffset, numBins, row, 1 / unit, stepGain / unit),
      };
    }
    const margin = 2 * Math.ceil((strayBins(most, this.dataShare) + REACH_BINS) / 2);
    const count = Math.max(LEAST_STRETCH_BINS, powerOfTwoFrom(8 * margin)),
      kept = count - 2 * margin;
    const numGroups = Math.ceil(length / (8 * kept));
    const { points, chirps } = this.#bench(count), places = placesOfBins(count).byteOffset;
    const series = space.bytes(numGroups * count * POINT_BYTES).byteOffset;
    for (let group = 0; group < numGroups; group++) {
      this.#toSeries([0, 1, 2, 3].map((lane) => (4 * group + lane) * kept - margin), count);
      kernel.putInOrder(points, places, count, series + group * count * POINT_BYTES);
    }
    const chirp = space.floats(2 * count);
    const fill = (row: Address, drift: Drift): void => {
      this.#makeChirps([{ ...drift, bin: 0 }], count, unit);
      for (let at = 0; at < 2 * count; at++) chirp[at] = chirps[4 * at];
      for (let group = 0; group < numGroups; group++, row += 8 * kept) {
        kernel.applyChirp(series + group * count * POINT_BYTES, chirp.byteOffset, count, points);
        fourTransforms(points, points, count);
        kernel.interbinLanes(points, places + 4 * (count - margin), kept, row, stepGain);
      }
    };
    return { rowBytes: 8 * kept * numGroups, fill };
  }

  [Symbol.dispose](): void {
    this.#space[Symbol.dispose]();
  }

  #bench(count: number): { turns: Address; points: Address; chirps: Float32Array } {
    const space = this.#space;
    if (!this.#benches.has(count)) {
      this.#benches.set(count, {
        // These put each sample of the short series at the middle of its share of the time.
        turns: fillTurns(space.floats(2 * count), (at) => at / count / 2).byteOffset,
        points: space.bytes(count * POINT_BYTES).byteOffset,
        chirps: space.floats(8 * count),
      });
    }
    return this.#benches.get(count)!;
  }

  /** Leaves in the bench's points the series, last sample first, of up to four stretches of bins. */
  #toSeries(firstBins: number[], count: number): void {
    const { turns, points } = this.#bench(count), { byteOffset, length } = this.spectrum;
    firstBins.forEach((first, lane) =>
      kernel.loadLane(byteOffset, length / 2, first, count, turns, points + 4 * lane)
    );
    for (let lane = firstBins.length; lane < 4; lane++) {
      kernel.loadLane(0, 0, 0, count, turns, points + 4 * lane);
    }
    fourTransforms(points, points, count);
  }

  /** The tones' bins count from the start of their stretches. */
  #makeChirps(tones: Tone[], count: number, unit: number): void {
    const { dataShare } = this, terms = this.#terms;
    tones.forEach(({ bin, z, w }, lane) => {
      terms[lane] = bin * dataShare - w * CYCLES_PER_W;
      terms[4 + lane] = z / 2;
      terms[8 + lane] = w / 6;
    });
    const step = 1 / count / dataShare, last = (count - 0.5) * step - 0.5;
    const { byteOffset } = this.#bench(count).chirps;
    kernel.makeChirps(byteOffset, count, terms.byteOffset, last, step, 1 / count / Math.sqrt(unit));
  }

  #sum({ bin, z, w }: Tone, firstOrder: number, lastOrder: number): number {
    let sum = 0;
    if (z === 0 && w === 0) {
      for (let order = firstOrder; order <= lastOrder; order++) {
        sum += this.#steadyPower(order * bin);
      }
      return sum;
    }
    for (let first = firstOrder; first <= lastOrder; first += 4) {
      const orders = [0, 1, 2, 3].map((lane) => first + lane).filter((order) => order <= lastOrder);
      const count = powerOfTwoFrom(
        2 * (orders.at(-1)! * strayBins({ z, w }, this.dataShare) + REACH_BINS),
      );
      const firstBins = orders.map((order) => Math.round(order * bin) - count / 2);
      this.#toSeries(firstBins, count);
      this.#makeChirps(
        orders.map((order, lane) => ({
          bin: order * bin - firstBins[lane],
          z: order * z,
          w: order * w,
        })),
        count,
        1,
      );
      const { points, chirps } = this.#bench(count), powers = this.#lanePowers;
      kernel.matchChirps(
        points,
        placesOfBins(count).byteOffset,
        chirps.byteOffset,
        count,
        powers.byteOffset,
      );
      sum += powers[0] + powers[1] + powers[2] + powers[3];
    }
    return sum;
  }

  /** Without drift, plain Fourier interpolation is quicker. */
  #steadyPower(bin: number): number {
    const { spectrum } = this, below = Math.floor(bin);
    const offset = Math.max(bin - below, 1e-9);
    const end = Math.min(spectrum.length / 2, below + REACH_BINS + 1);
    let re = 0, im = 0, energy = 0;
    for (let at = Math.max(0, below - REACH_BINS + 1); at < end; at++) {
      const weight = 1 / (below - at + offset);
      re += weight * spectrum[2 * at];
      im += weight * spectrum[2 * at + 1];
      energy += weight * weight;
    }
    return energy > 0 ? (re * re + im * im) / energy : 0;
  }
}
