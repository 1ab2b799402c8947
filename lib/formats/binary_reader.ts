import { Buffer } from "node:buffer";
import { badFile } from "./text.ts";

/** Reads little-endian values in order. A count that the file cannot hold is refused unallocated. */
export class BinaryReader {
  readonly #view: DataView;
  offset = 0;
  /** Clear it for a file from a big-endian machine. */
  isLittleEndian = true;

  constructor(readonly path: string, private readonly bytes: Uint8Array, readonly format: string) {
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  static async open(path: string, format: string, maxBytes: number): Promise<BinaryReader> {
    const { size } = await Deno.stat(path);
    if (size > maxBytes) throw badFile(path, `has ${size} bytes, too many for ${format}`);
    return new BinaryReader(path, await Deno.readFile(path), format);
  }

  get remainingBytes(): number {
    return this.bytes.length - this.offset;
  }

  /** Refuses the file unless `isSound`. */
  require(isSound: boolean, what: string): void {
    if (!isSound) throw badFile(this.path, `is cut or is not ${this.format}: ${what}`);
  }

  /** Gives the offset of the bytes passed over. */
  skip(lengthBytes: number): number {
    this.require(lengthBytes >= 0 && lengthBytes <= this.remainingBytes, "it ends too soon");
    this.offset += lengthBytes;
    return this.offset - lengthBytes;
  }

  take(lengthBytes: number): ArrayBuffer {
    const start = this.skip(lengthBytes);
    return this.bytes.slice(start, start + lengthBytes).buffer;
  }

  int32(): number {
    return this.#view.getInt32(this.skip(4), this.isLittleEndian);
  }

  float32(): number {
    return this.#view.getFloat32(this.skip(4), this.isLittleEndian);
  }

  float64(): number {
    return this.#view.getFloat64(this.skip(8), this.isLittleEndian);
  }

  int32s(count: number): Int32Array {
    return new Int32Array(this.#takeValues(count, 4));
  }

  float32s(count: number): Float32Array {
    return new Float32Array(this.#takeValues(count, 4));
  }

  float64s(count: number): Float64Array {
    return new Float64Array(this.#takeValues(count, 8));
  }

  #takeValues(count: number, valueBytes: number): ArrayBuffer {
    const buffer = this.take(count * valueBytes);
    for (let at = 0; !this.isLittleEndian && at < buffer.byteLength; at += valueBytes) {
      new Uint8Array(buffer, at, valueBytes).reverse();
    }
    return buffer;
  }
}

export function joinBytes(pieces: ArrayBufferView[]): Uint8Array {
  return Buffer.concat(
    pieces.map((view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength)),
  );
}

/** After its length, as PRESTO and SIGPROC write a text. */
export function countedText(text: string): ArrayBufferView[] {
  const bytes = new TextEncoder().encode(text);
  return [Int32Array.of(bytes.length), bytes];
}
