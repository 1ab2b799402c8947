import { readIntoSync, writeAtSync } from "../../files.ts";

/** Where the cleaned spectra lie: a byte for each channel, from `offset` on. */
export interface CopyLayout {
  path: string;
  offset: number;
  numChannels: number;
}

/** The working copy, of which each Worker reads and writes its own stretches. */
export class CopyFile implements Disposable {
  readonly #file: Deno.FsFile;

  constructor(private readonly layout: CopyLayout) {
    this.#file = Deno.openSync(layout.path, { read: true, write: true });
  }

  read(firstSample: number, counts: Uint8Array): void {
    readIntoSync(this.#file, this.#offsetOf(firstSample), counts);
  }

  write(firstSample: number, counts: Uint8Array): void {
    writeAtSync(this.#file, this.#offsetOf(firstSample), counts);
  }

  #offsetOf(sample: number): number {
    return this.layout.offset + sample * this.layout.numChannels;
  }

  [Symbol.dispose](): void {
    this.#file.close();
  }
}
