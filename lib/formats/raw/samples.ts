import { readAt, readIntoSync } from "../../files.ts";
import { type SampleCoding, unpackSamples } from "./decoding.ts";
import type { PackedSpectra } from "../recording.ts";
import { badFile } from "../text.ts";

/** `skip` counts samples at the start of the first byte, for spectra that do not fill whole bytes. */
function decodeSamples(
  bytes: Uint8Array,
  count: number,
  coding: SampleCoding,
  skip = 0,
): Float32Array {
  const { bits, isSigned, isBigEndian } = coding;
  if (bits <= 8) return unpackSamples(bytes, coding).subarray(skip, skip + count);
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
