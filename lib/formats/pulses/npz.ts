import { Buffer } from "node:buffer";
import { unzipSync, zipSync } from "fflate";
import { BinaryReader, joinBytes } from "../binary_reader.ts";
import { unpickleTexts } from "./pickled_texts.ts";
import { badFile } from "../text.ts";

const MAX_ARCHIVE_BYTES = 256 * 2 ** 20;
const MAGIC = Buffer.from("\x93NUMPY", "latin1");

/** Numbers are in row order. */
export type NumpyArray = { shape: number[]; values: ArrayLike<number> } | string[];

const NUMBER_TYPES: Record<string, new (buffer: ArrayBuffer) => ArrayLike<number>> = {
  f2: Float16Array,
  f4: Float32Array,
  f8: Float64Array,
  u1: Uint8Array,
  i2: Int16Array,
  i4: Int32Array,
};

function readTexts(reader: BinaryReader, count: number, length: number, isWide: boolean): string[] {
  reader.require(length > 0 && count * length <= reader.remainingBytes, "it ends too soon");
  return Array.from({ length: count }, () => {
    const codes = isWide ? reader.int32s(length) : new Uint8Array(reader.take(length));
    return [...codes].filter((code) => code > 0 && code <= 0x10ffff)
      .map((code) => String.fromCodePoint(code)).join("");
  });
}

function transposed(values: ArrayLike<number>, [rows, columns]: number[]): Float64Array {
  return Float64Array.from(
    values,
    (_, at) => values[at % columns * rows + Math.floor(at / columns)],
  );
}

function parseArray(reader: BinaryReader): NumpyArray {
  const start = Buffer.from(reader.take(8));
  reader.require(MAGIC.equals(start.subarray(0, 6)), "it holds something other than arrays");
  const headerBytes = start[6] === 1 ? new Uint16Array(reader.take(2))[0] : reader.int32();
  const header = new TextDecoder().decode(reader.take(headerBytes));
  const [, kind, size] = /'descr': *'[<|=]?([a-zA-Z])(\d*)'/.exec(header) ?? [];
  const shape = (/'shape': *\(([^)]*)\)/.exec(header)?.[1].match(/\d+/g) ?? []).map(Number);
  const count = shape.reduce((product, length) => product * length, 1);
  if (kind === "O") return unpickleTexts(reader);
  if (kind === "U" || kind === "S") return readTexts(reader, count, Number(size), kind === "U");
  const type = `${kind}${size}`;
  reader.require(type === "i8" || type in NUMBER_TYPES, "an array is of an unknown type");
  const buffer = reader.take(count * Number(size));
  const values = type === "i8"
    ? Float64Array.from(new BigInt64Array(buffer), Number)
    : new NUMBER_TYPES[type](buffer);
  const isByColumn = shape.length === 2 && /'fortran_order': *True/.test(header);
  return { shape, values: isByColumn ? transposed(values, shape) : values };
}

/** The arrays of a NumPy archive, by name. `format` names it in refusals. */
export async function readNpz(path: string, format: string): Promise<Map<string, NumpyArray>> {
  const archive = await BinaryReader.open(path, format, MAX_ARCHIVE_BYTES);
  let unpackedBytes = 0;
  let files: Record<string, Uint8Array>;
  try {
    files = unzipSync(new Uint8Array(archive.take(archive.remainingBytes)), {
      filter: ({ originalSize }) => (unpackedBytes += originalSize) <= MAX_ARCHIVE_BYTES,
    });
  } catch {
    throw badFile(path, `is cut or is not ${format}: it is no whole NumPy archive`);
  }
  archive.require(unpackedBytes <= MAX_ARCHIVE_BYTES, `it unpacks to ${unpackedBytes} bytes`);
  return new Map(
    Object.entries(files).map(([name, bytes]) => [
      name.replace(/\.npy$/, ""),
      parseArray(new BinaryReader(path, bytes, format)),
    ]),
  );
}

function encodeValues(array: NumpyArray): { type: string; shape: number[]; data: ArrayBufferView } {
  if (!Array.isArray(array)) {
    const { shape, values } = array;
    if (values instanceof Float16Array) return { type: "<f2", shape, data: values };
    return { type: "<f8", shape, data: Float64Array.from(values) };
  }
  const codes = array.map((text) => [...text].map((letter) => letter.codePointAt(0)!));
  const length = Math.max(1, ...codes.map((text) => text.length));
  const data = new Uint32Array(length * codes.length);
  for (const [at, text] of codes.entries()) data.set(text, at * length);
  return { type: `<U${length}`, shape: [codes.length], data };
}

function encodeArray(array: NumpyArray): Uint8Array {
  const { type, shape, data } = encodeValues(array);
  const fields = `{'descr': '${type}', 'fortran_order': False, 'shape': (${shape.join(", ")},), }`;
  const header = `${fields.padEnd(117)}\n`;
  return joinBytes([MAGIC, Uint8Array.of(1, 0, header.length, 0), Buffer.from(header), data]);
}

/** A Float16Array stays one; other numbers become doubles. Equal arrays give equal bytes. */
export function encodeNpz(arrays: Record<string, NumpyArray>): Uint8Array {
  const files = Object.entries(arrays).map(([name, array]) => [`${name}.npy`, encodeArray(array)]);
  return zipSync(Object.fromEntries(files), { level: 1, mtime: new Date(2000, 0, 1) });
}
