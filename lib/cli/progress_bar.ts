import { writeStderr } from "../log/stderr.ts";
import type { CallOptions } from "../mcp/client.ts";

const BAR_CELLS = 24;

/** One line on a terminal that is redrawn; in a log, one line per stage. */
export class ProgressBar implements Disposable {
  readonly #isTerminal = Deno.stderr.isTerminal();
  readonly #stagesShown = new Set<string>();

  show(percent: number, message: string): void {
    const text = message.replace(/\p{Cc}/gu, " ");
    if (this.#isTerminal) {
      const bar = "#".repeat(Math.round(BAR_CELLS * percent / 100)).padEnd(BAR_CELLS, "-");
      const line = `[${bar}] ${String(Math.floor(percent)).padStart(3)}% ${text}`;
      return writeStderr(`\r${line.slice(0, (Deno.consoleSize().columns || 80) - 1)}\x1b[K`);
    }
    const stage = text.split(",")[0];
    if (!this.#stagesShown.has(stage)) writeStderr(`${stage}\n`);
    this.#stagesShown.add(stage);
  }

  [Symbol.dispose](): void {
    if (this.#isTerminal) writeStderr("\r\x1b[K");
  }
}

/** Shows the progress of one call. */
export async function withProgressBar<T>(call: (options: CallOptions) => Promise<T>): Promise<T> {
  using bar = new ProgressBar();
  return await call({
    onProgress: ({ progress = 0, message = "" }) => bar.show(progress, message),
  });
}
