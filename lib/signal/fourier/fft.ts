// An FFT of our own, since the drift search needs four short complex transforms side by side in the
// kernels' memory, and the long real one is then a few lines more.
import { type Address, loadKernel, Workspace } from "../kernels.ts";
import wasm from "./fft.wasm" with { type: "bytes" };

const kernel = loadKernel<{
  transform(from: Address, to: Address, count: number, turns: Address): void;
  passOfOdd(from: Address, to: Address, count: number, radix: number, turns: Address): void;
  untangle(
    points: Address,
    spectrum: Address,
    count: number,
    places: Address,
    turns: Address,
    eighths: Address,
    work: Address,
  ): void;
}>(wasm);

/** The real parts of four transforms, then their imaginary parts. */
export const POINT_BYTES = 32;
const LEAST_LENGTH = 64;

/** The least length from `atLeast` up that this FFT does quickly; at most a fifth is padding. */
export function quickFftLength(atLeast: number): number {
  const eighth = 2 ** Math.floor(Math.log2(Math.max(LEAST_LENGTH, atLeast))) / 8;
  return eighth * [8, 9, 10, 12, 14, 16].find((count) => count * eighth >= atLeast)!;
}

/** Tables are kept for the life of the thread: a search uses few lengths. */
const tables = new Workspace();

function perLength<T>(make: (length: number) => T): (length: number) => T {
  const made = new Map<number, T>();
  return (length) => made.get(length) ?? made.set(length, make(length)).get(length)!;
}

/** The cosine and sine of `count` angles, given in clockwise turns. */
export function fillTurns(table: Float32Array, turnsAt: (at: number) => number): Float32Array {
  for (let at = 0; 2 * at < table.length; at++) {
    const angle = -2 * Math.PI * turnsAt(at);
    table[2 * at] = Math.cos(angle);
    table[2 * at + 1] = Math.sin(angle);
  }
  return table;
}

const turnsOfPasses = perLength((count) => {
  const table = tables.floats(2 * count);
  for (let length = count, from = 0; length > 4; from += 1.5 * length, length /= 4) {
    const pass = table.subarray(from, from + 1.5 * length);
    fillTurns(pass, (at) => Math.floor(at / 3) * (at % 3 + 1) / length);
  }
  return table.byteOffset;
});

const rootsOfUnity = perLength((count) =>
  fillTurns(tables.floats(2 * count), (at) => at / count).byteOffset
);

const oddFactor = (count: number): number => count / (count & -count);

/** Where a transform of `count` points leaves each bin, in bytes. */
export const placesOfBins: (count: number) => Uint32Array = perLength((count) => {
  const places = tables.array(Uint32Array, count);
  for (let known = 1, length = count; length > 1;) {
    const radix = oddFactor(length) > 1 ? oddFactor(length) : Math.min(4, length);
    length /= radix;
    for (let bin = known; bin < known * radix; bin++) {
      places[bin] = places[bin - known] + length * POINT_BYTES;
    }
    known *= radix;
  }
  return places;
});

/** Four complex transforms of `count` points at once. Only a power of two can be done in place. */
export function fourTransforms(from: Address, to: Address, count: number): void {
  const radix = oddFactor(count), length = count / radix;
  if (radix > 1) kernel.passOfOdd(from, to, count, radix, rootsOfUnity(count));
  for (let part = to; part < to + count * POINT_BYTES; part += length * POINT_BYTES) {
    kernel.transform(radix > 1 ? part : from, part, length, turnsOfPasses(length));
  }
}

const turnsOfBins = perLength((length) => {
  const table = tables.floats(length / 8 + 8);
  for (let at = 0; at < length / 16 + 4; at++) {
    const [place, angle] = [2 * at - at % 4, -2 * Math.PI * (at + 1) / length];
    table[place] = Math.cos(angle);
    table[place + 4] = Math.sin(angle);
  }
  return table.byteOffset;
});

/**
 * Replaces a series, of a length from `quickFftLength`, by the real and imaginary parts of its
 * Fourier bins, from 0 up to but without the Nyquist bin.
 */
export function realFft(series: Float32Array): void {
  const { length } = series, count = length / 8;
  if (length !== quickFftLength(length)) throw new RangeError(`no FFT has ${length} points`);
  using space = new Workspace();
  const [spectrum, points, work] = [space.borrow(series), space.floats(length), space.bytes(256)];
  fourTransforms(spectrum.byteOffset, points.byteOffset, count);
  kernel.untangle(
    points.byteOffset,
    spectrum.byteOffset,
    count,
    placesOfBins(count).byteOffset,
    turnsOfBins(length),
    rootsOfUnity(8),
    work.byteOffset,
  );
  // The first point holds the sums of every eighth sample.
  for (let stretch = 0; stretch < 4; stretch++) {
    let re = 0, im = 0;
    for (let at = 0; at < 8; at++) {
      re += points[at] * Math.cos(Math.PI * stretch * at / 4);
      im -= points[at] * Math.sin(Math.PI * stretch * at / 4);
    }
    spectrum[2 * stretch * count] = re;
    spectrum[2 * stretch * count + 1] = im;
  }
}
