import { join } from "path";

const KEPT_BYTES = 2 ** 20;
const LATEST_BYTES = 400;

export function openOutputLog(runDir: string, stream: "stdout" | "stderr"): Promise<Deno.FsFile> {
  return Deno.open(join(runDir, `${stream}.log`), { create: true, append: true });
}

/** The start and end of a stream, which is where PRESTO prints figures, in bounded memory. */
export class OutputText {
  #bytes = new Uint8Array(2 ** 12);
  #length = 0;
  #isCut = false;

  /** Gives the latest few lines. Bytes are kept in place, since a flood of strings outruns the collector. */
  append(chunk: Uint8Array): string {
    for (let at = 0; at < chunk.length; at += KEPT_BYTES) {
      this.#keep(chunk.subarray(at, at + KEPT_BYTES));
    }
    return new TextDecoder().decode(chunk.subarray(-LATEST_BYTES));
  }

  #keep(piece: Uint8Array): void {
    if (this.#length + piece.length > 3 * KEPT_BYTES) {
      this.#bytes.copyWithin(KEPT_BYTES, this.#length - KEPT_BYTES, this.#length);
      [this.#length, this.#isCut] = [2 * KEPT_BYTES, true];
    }
    if (this.#length + piece.length > this.#bytes.length) {
      const larger = new Uint8Array(Math.min(3 * KEPT_BYTES, 2 * (this.#length + piece.length)));
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    this.#bytes.set(piece, this.#length);
    this.#length += piece.length;
  }

  toString(): string {
    const text = (from: number, to: number): string =>
      new TextDecoder().decode(this.#bytes.subarray(from, to));
    return this.#isCut
      ? `${text(0, KEPT_BYTES)}\n[cut]\n${text(KEPT_BYTES, this.#length)}`
      : text(0, this.#length);
  }
}
