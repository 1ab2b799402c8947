import { readAt, readIntoSync } from "../../files.ts";
import type { PackedSpectra } from "../recording.ts";
import { badFile } from "../text.ts";

export interface SampleCoding {
  bits: number;
  isSigned: boolean;
  /** Orders bytes within a sample and samples within a byte: FITS is big-endian, SIGPROC little. */
  isBigEndian: boolean;
}

function unpackBits(
  bytes: Uint8Array,
  count: number,
  coding: SampleCoding,
  skip: number,
): Float32Array {
  const { bits, isSigned, isBigEndian } = coding;
  const values = new Float32Array(count);
  const mask = (1 << bits) - 1;
  const flip = isBigEndian ? 8 - bits : 0;
  const sign = isSigned ? 1 << (bits - 1) : 0;
  for (let index = 0, bit = skip * bits | 0; index < count; index++, bit = bit + bits | 0) {
    values[index] = (((bytes[bit >>> 3] >> ((bit & 7) ^ flip)) & mask) ^ sign) - sign;
  }
  return values;
}

/** `skip` counts samples at the start of the first byte, for spectra that do not fill whole bytes. */
function decodeSamples(
  bytes: Uint8Array,
  count: number,
  coding: SampleCoding,
  skip = 0,
): Float32Array {
  const { bits, isSigned, isBigEndian } = coding;
  if (bits < 8) return unpackBits(bytes, count, coding, skip);
  if (bits === 8) {
    const View = isSigned ? Int8Array : Uint8Array;
    return new Float32Array(new View(bytes.buffer as ArrayBuffer, bytes.byteOffset, count));
  }
  const values = new Float32Array(count);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let index = 0; index < count; index++) {
    if (bits === 32) {
      // One NaN would spread through every sum and FFT that follows.
      const value = view.getFloat32(4 * index, !isBigEndian);
      values[index] = Number.isFinite(value) ? value : 0;
    } else if (isSigned) values[index] = view.getInt16(2 * index, !isBigEndian);
    else values[index] = view.getUint16(2 * index, !isBigEndian);
  }
  return values;
}

/** `count` values from value number `first` of those that begin at a byte `offset` of the file. */
export async function readValues(
  { file, path, offset }: { file: Deno.FsFile; path: string; offset: number },
  first: number,
  count: number,
  coding: SampleCoding,
): Promise<Float32Array> {
  const firstBit = first * coding.bits;
  const length = Math.ceil((firstBit % 8 + count * coding.bits) / 8);
  const bytes = await readAt(file, offset + Math.floor(firstBit / 8), length);
  if (bytes.length < length) throw badFile(path, "ends before the samples that were asked for");
  return decodeSamples(bytes, count, coding, firstBit % 8 / coding.bits);
}

/** The spectra that follow one another from a byte `offset` of the file. */
export function packedSpectra(
  { file, path, offset }: { file: Deno.FsFile; path: string; offset: number },
  numChannels: number,
  bits: number,
): PackedSpectra {
  function readInto(firstSample: number, bytes: Uint8Array): void {
    const filled = readIntoSync(file, offset + firstSample * numChannels * bits / 8, bytes);
    if (filled < bytes.length) throw badFile(path, "ends before the samples that were asked for");
  }
  return { bits, readInto };
}

/** Unsigned little-endian samples, rounded and clipped to their range; floats at 32 bits. */
export function encodeSamples(values: Float32Array, bits: number): Uint8Array {
  if (bits === 32) return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  if (bits === 8) return new Uint8Array(new Uint8ClampedArray(values).buffer);
  const top = 2 ** bits - 1;
  const level = (value: number): number => Math.max(0, Math.min(top, Math.round(value)));
  if (bits === 16) return new Uint8Array(new Uint16Array(values.map(level)).buffer);
  const bytes = new Uint8Array(Math.ceil(values.length * bits / 8));
  for (let index = 0, bit = 0; index < values.length; index++, bit += bits) {
    bytes[bit >>> 3] |= level(values[index]) << (bit & 7);
  }
  return bytes;
}

export interface SpectrumLayout {
  numChannels: number;
  numPolarisations: number;
  /** The first polarisations, which add up to total intensity: 2 for AABB, 1 for IQUV. */
  numSummed: number;
  isAscending: boolean;
}

/** From [time][polarisation][channel] as stored to [time][channel from the top]. */
export function toTotalIntensity(stored: Float32Array, layout: SpectrumLayout): Float32Array {
  const { numChannels, numPolarisations, numSummed, isAscending } = layout;
  if (numPolarisations === 1 && !isAscending) return stored;
  const total = new Float32Array(stored.length / numPolarisations);
  for (let start = 0; start < total.length; start += numChannels) {
    for (let polarisation = 0; polarisation < numSummed; polarisation++) {
      const from = start * numPolarisations + polarisation * numChannels;
      for (let channel = 0; channel < numChannels; channel++) {
        total[start + (isAscending ? numChannels - 1 - channel : channel)] +=
          stored[from + channel];
      }
    }
  }
  return total;
}
