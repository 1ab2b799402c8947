// Loads the WebAssembly kernels (`*.as.ts`, built by `deno task kernels`) and lends them memory.

const PAGE_BYTES = 2 ** 16;
const MAX_PAGES = 2 ** 16;
/** A cache line. As much again follows each array, so a kernel may run that far past its end. */
const ALIGN_BYTES = 64;

/** All kernels of a thread work in this. It is `shared` only so that growing leaves views valid. */
const memory = new WebAssembly.Memory({ initial: 1, maximum: MAX_PAGES, shared: true });

interface Span {
  start: number;
  end: number;
}

/** In order of address. */
const lent: Span[] = [];

type NumberArray =
  | Uint8Array
  | Int8Array
  | Uint16Array
  | Int16Array
  | Uint32Array
  | Int32Array
  | Float32Array
  | Float64Array;

interface ArrayType<T extends NumberArray> {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): T;
  BYTES_PER_ELEMENT: number;
}

/** The `byteOffset` of an array from a `Workspace`, or of a subarray of one. */
export type Address = number;

export function loadKernel<Exports>(wasm: Uint8Array<ArrayBuffer>): Exports {
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(wasm), { env: { memory } });
  return exports as Exports;
}

/** The buffers that `memory` has had, one for each time that it grew. */
const buffers = new WeakSet<ArrayBufferLike>([memory.buffer]);

function lend(bytes: number): Span {
  const size = (Math.ceil(bytes / ALIGN_BYTES) + 1) * ALIGN_BYTES;
  let [place, start] = [0, ALIGN_BYTES];
  while (place < lent.length && lent[place].start - start < size) start = lent[place++].end;
  const span = { start, end: start + size };
  if (span.end > MAX_PAGES * PAGE_BYTES) {
    throw new RangeError("One worker would need over 4 GB at once. Search a shorter stretch.");
  }
  const known = memory.buffer.byteLength;
  if (start < known) {
    new Float64Array(memory.buffer, start, (Math.min(span.end, known) - start) / 8).fill(0);
  }
  if (span.end > known) {
    memory.grow(Math.ceil((span.end - known) / PAGE_BYTES));
    buffers.add(memory.buffer);
  }
  lent.splice(place, 0, span);
  return span;
}

/**
 * Arrays that kernels can reach, all given back on disposal: `using space = new Workspace()`.
 * Whatever is to outlive it, or to go to another thread, must be copied out with `slice()`.
 */
export class Workspace implements Disposable {
  readonly #spans: Span[] = [];
  readonly #borrowed: [NumberArray, NumberArray][] = [];

  /** Filled with zeros. */
  array<T extends NumberArray>(Type: ArrayType<T>, length: number): T {
    const span = lend(length * Type.BYTES_PER_ELEMENT);
    this.#spans.push(span);
    return new Type(memory.buffer, span.start, length);
  }

  floats(length: number): Float32Array {
    return this.array<Float32Array>(Float32Array, length);
  }

  bytes(length: number): Uint8Array {
    return this.array<Uint8Array>(Uint8Array, length);
  }

  /** The array itself if kernels can reach it, and otherwise a copy that they can. */
  hold<T extends NumberArray>(values: T): T {
    if (buffers.has(values.buffer)) return values;
    const copy = this.array(values.constructor as ArrayType<T>, values.length);
    copy.set(values);
    return copy;
  }

  /** Like `hold`, for an array that kernels change: a copy is written back on disposal. */
  borrow<T extends NumberArray>(values: T): T {
    const held = this.hold(values);
    if (held !== values) this.#borrowed.push([values, held]);
    return held;
  }

  [Symbol.dispose](): void {
    for (const [values, copy] of this.#borrowed.splice(0)) values.set(copy);
    for (const span of this.#spans.splice(0)) lent.splice(lent.indexOf(span), 1);
  }
}
