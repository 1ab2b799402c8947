import { join } from "path";
import { writeAll } from "../files.ts";

export type Stream = "stdout" | "stderr";

const KEPT_CHARACTERS = 2 ** 20;

/** Streams a run's output to its two log files. */
export class OutputLogs implements Disposable {
  private constructor(private readonly files: Record<Stream, Deno.FsFile>) {}

  static async open(runDir: string): Promise<OutputLogs> {
    const open = (stream: Stream): Promise<Deno.FsFile> =>
      Deno.open(join(runDir, `${stream}.log`), { create: true, append: true });
    return new OutputLogs({ stdout: await open("stdout"), stderr: await open("stderr") });
  }

  write(stream: Stream, bytes: Uint8Array): Promise<void> {
    return writeAll(this.files[stream], bytes);
  }

  [Symbol.dispose](): void {
    this.files.stdout.close();
    this.files.stderr.close();
  }
}

/** The start and end of a stream, which is where PRESTO prints figures, in bounded memory. */
export class OutputText {
  readonly #decoder = new TextDecoder();
  #head = "";
  #tail = "";
  isCut = false;

  /** Gives the new text. */
  append(bytes: Uint8Array): string {
    const text = this.#decoder.decode(bytes, { stream: true });
    if (this.#head.length < KEPT_CHARACTERS) this.#head += text;
    else this.#tail += text;
    if (this.#tail.length > 2 * KEPT_CHARACTERS) {
      this.#tail = this.#tail.slice(-KEPT_CHARACTERS);
      this.isCut = true;
    }
    return text;
  }

  toString(): string {
    return this.#head + (this.isCut ? "\n[cut]\n" : "") + this.#tail;
  }
}
