import { parseArgs, type ParseArgsConfig } from "node:util";
import { CodedError, messageOf } from "../errors.ts";

export function print(text: string): void {
  const bytes = new TextEncoder().encode(`${text}\n`);
  try {
    for (let done = 0; done < bytes.length;) done += Deno.stdout.writeSync(bytes.subarray(done));
  } catch (error) {
    // A reader such as `head` has had enough.
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function usageError(problem: string): CodedError {
  return new CodedError("BAD_USAGE", problem, "Run `presto-mcp --help` for the commands.");
}

type Options = NonNullable<ParseArgsConfig["options"]>;

export function parseFlags<const O extends Options>(
  args: string[],
  options: O,
): ReturnType<typeof parseArgs<{ args: string[]; options: O; allowPositionals: true }>> {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw usageError(messageOf(error).split(/\.\s/)[0]);
  }
}

/** Columns padded to their widest cell. Control characters in users' text never reach a terminal. */
export function formatTable(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => cell.replace(/\p{Cc}/gu, " ")));
  const widths = cells[0].map((_, at) => cells.reduce((w, row) => Math.max(w, row[at].length), 0));
  return cells.map((row) => row.map((cell, at) => cell.padEnd(widths[at])).join("  ").trimEnd())
    .join("\n");
}
