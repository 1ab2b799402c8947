// The loops over every stored sample. They work in pieces, since the kernels' memory never shrinks.
import { type Address, loadKernel, Workspace } from "../../signal/kernels.ts";
import wasm from "./decoding.wasm" with { type: "bytes" };

const kernel = loadKernel<{
  widenBytes(bytes: Address, values: Address, count: number): void;
  lookUpBytes(
    bytes: Address,
    values: Address,
    count: number,
    table: Address,
    perByte: number,
  ): void;
  addScaled(
    values: Address,
    stride: number,
    gains: Address,
    biases: Address,
    sums: Address,
    numChannels: number,
    count: number,
    isReversed: boolean,
  ): void;
}>(wasm);

const PIECE_VALUES = 2 ** 15;

export interface SampleCoding {
  bits: number;
  isSigned: boolean;
  /** Orders bytes within a sample and samples within a byte: FITS is big-endian, SIGPROC little. */
  isBigEndian: boolean;
}

export interface SpectrumLayout {
  numChannels: number;
  numPolarisations: number;
  /** The first polarisations, which add up to total intensity: 2 for AABB, 1 for IQUV. */
  numSummed: number;
  isAscending: boolean;
}

/** For each polarisation and channel, as they are stored. */
export interface Calibration {
  gains: Float32Array;
  biases: Float32Array;
}

/** Gives a function that unpacks samples of up to 8 bits. Its arrays must be of a `Workspace`. */
export function unpacker(
  space: Workspace,
  { bits, isSigned, isBigEndian }: SampleCoding,
): (bytes: Uint8Array, values: Float32Array) => void {
  if (bits === 8 && !isSigned) {
    return (bytes, values) => kernel.widenBytes(bytes.byteOffset, values.byteOffset, values.length);
  }
  const [flip, sign] = [isBigEndian ? 8 - bits : 0, isSigned ? 1 << bits - 1 : 0];
  const table = space.floats(8 * 256);
  for (let at = 0; at < table.length; at++) {
    table[at] = (at >> 3 >> (at % 8 * bits ^ flip) & (1 << bits) - 1 ^ sign) - sign;
  }
  return ({ byteOffset }, values) =>
    kernel.lookUpBytes(byteOffset, values.byteOffset, values.length, table.byteOffset, 8 / bits);
}

export function unpackSamples(bytes: Uint8Array, coding: SampleCoding): Float32Array {
  const values = new Float32Array(bytes.length * 8 / coding.bits);
  using space = new Workspace();
  const unpack = unpacker(space, coding);
  const length = Math.min(PIECE_VALUES, values.length);
  const [from, to] = [space.bytes(length * coding.bits / 8), space.floats(length)];
  for (let first = 0; first < values.length; first += length) {
    const start = first * coding.bits / 8;
    from.set(bytes.subarray(start, start + from.length));
    unpack(from, to);
    values.set(to.subarray(0, values.length - first), first);
  }
  return values;
}

/** From [time][polarisation][channel] as stored to [time][channel from the top], in place. */
export function toTotalIntensity(
  stored: Float32Array,
  { numChannels, numPolarisations, numSummed, isAscending }: SpectrumLayout,
  calibration?: Calibration,
): Float32Array {
  if (numPolarisations === 1 && !isAscending && !calibration) return stored;
  const width = numChannels * numPolarisations;
  const [count, step] = [stored.length / width, Math.ceil(PIECE_VALUES / width)];
  using space = new Workspace();
  const [from, to] = [space.floats(step * width), space.floats(step * numChannels)];
  const gains = calibration ? space.hold(calibration.gains) : space.floats(width).fill(1);
  const biases = calibration ? space.hold(calibration.biases) : space.floats(width);
  for (let first = 0; first < count; first += step) {
    const rows = Math.min(step, count - first);
    from.set(stored.subarray(first * width, (first + rows) * width));
    to.fill(0);
    for (let polarisation = 0; polarisation < numSummed; polarisation++) {
      const at = ({ byteOffset }: Float32Array): Address =>
        byteOffset + 4 * polarisation * numChannels;
      kernel.addScaled(
        at(from),
        width,
        at(gains),
        at(biases),
        to.byteOffset,
        numChannels,
        rows,
        isAscending,
      );
    }
    stored.set(to.subarray(0, rows * numChannels), first * numChannels);
  }
  return stored.subarray(0, count * numChannels);
}
