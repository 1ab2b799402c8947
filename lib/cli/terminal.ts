import { parseArgs, type ParseArgsConfig } from "node:util";
import { CodedError, messageOf, quote } from "../errors.ts";
import { writeStderr } from "../log/stderr.ts";
import { nearestName } from "../nearest_name.ts";

export interface Invocation {
  /** What follows the command's name, less `--directory`. */
  args: string[];
  homeDir: string;
}

/** What a shell gives after Ctrl-C. */
export const INTERRUPTED_STATUS = 130;

export function print(text: string): void {
  const bytes = new TextEncoder().encode(`${text}\n`);
  try {
    for (let done = 0; done < bytes.length;) done += Deno.stdout.writeSync(bytes.subarray(done));
  } catch (error) {
    // A reader such as `head` has had enough.
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}

export function printWarnings(warnings: string[]): void {
  for (const warning of warnings) writeStderr(`Warning: ${warning}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function usageError(problem: string): CodedError {
  return new CodedError("BAD_USAGE", problem, "See --help.");
}

export function asksForHelp(args: string[]): boolean {
  return args.includes("--help") || args.includes("-h");
}

type Options = NonNullable<ParseArgsConfig["options"]>;
type Parsed<O extends Options> = ReturnType<
  typeof parseArgs<{ args: string[]; options: O; allowPositionals: true }>
>;

/** `--dm_high` is `--dm-high`, and in `--dm-low -5` the number is the value. */
function respell(args: string[], options: Options): string[] {
  const words: string[] = [];
  for (const [at, arg] of args.entries()) {
    if (arg === "--") return [...words, ...args.slice(at)];
    if (/^-\.?\d/.test(arg) && options[words.at(-1)?.slice(2) ?? ""]?.type === "string") {
      words.push(`${words.pop()}=${arg}`);
    } else if (/^-[^\d.]/.test(arg)) words.push(respellFlag(arg, Object.keys(options)));
    else words.push(arg);
  }
  return words;
}

function respellFlag(arg: string, known: string[]): string {
  const [typed] = arg.split("=");
  const flag = typed.replaceAll("_", "-");
  const flags = known.map((name) => `--${name}`);
  if (flags.includes(flag)) return flag + arg.slice(typed.length);
  const nearest = nearestName(flag, [...flags, "--help"]);
  throw usageError(`there is no flag ${quote(typed)}; the nearest is ${nearest}`);
}

/** An operand too many is refused: to drop it would do something other than what was asked. */
export function parseFlags<const O extends Options>(
  args: string[],
  options: O,
  maxOperands: number = Infinity,
): Parsed<O> {
  const words = respell(args, options);
  let parsed: Parsed<O>;
  try {
    parsed = parseArgs({ args: words, options, allowPositionals: true });
  } catch (error) {
    throw usageError(messageOf(error).split(/\.\s/)[0]);
  }
  const stray = parsed.positionals[maxOperands];
  if (stray !== undefined) throw usageError(`${quote(stray)} was not expected`);
  return parsed;
}

export function parseChoice<T extends string>(
  flag: string,
  given: string | undefined,
  allowed: T[],
): T | undefined {
  const choice = allowed.find((one) => one === given);
  if (choice === given) return choice;
  throw usageError(`--${flag} is ${quote(given)}; allowed: ${allowed.join(", ")}`);
}

/** Columns padded to their widest cell. Control characters in users' text never reach a terminal. */
export function formatTable(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => cell.replace(/\p{Cc}/gu, " ")));
  const widths = cells[0].map((_, at) => cells.reduce((w, row) => Math.max(w, row[at].length), 0));
  return cells.map((row) => row.map((cell, at) => cell.padEnd(widths[at])).join("  ").trimEnd())
    .join("\n");
}
