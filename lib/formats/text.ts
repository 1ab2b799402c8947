import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { basename } from "path";
import { CodedError, quote } from "../errors.ts";
import { readContent } from "./gzip.ts";

export const UNDECODED = "\ufffd";
export const SAVE_AS_UTF8 = "If it is a text file, save it as UTF-8.";
const MAX_TEXT_BYTES = 16 * 2 ** 20;
/** For the formats that have a line for each event. */
export const MAX_LIST_BYTES = 128 * 2 ** 20;
// A file of very short lines takes many times its size in memory.
const MAX_LINES = 3_000_000;
const MAX_WORDS = 64;
const PIECE_LENGTH = 2 ** 16;
const UNPLAIN = /\r+\n?|[\ufeff\u00a0\u2212]/g;
const PLAIN_FORMS: Record<string, string> = {
  "\r": "\n",
  "\ufeff": "",
  "\u00a0": " ",
  "\u2212": "-",
};
// A spreadsheet's #N/A is a lost value, and must not pass for a comment.
const COMMENT = /#(?!N\/A\b|DIV\/0!|(?:VALUE|REF|NUM)!|NAME\?)/;

/** The refusal of every reader: it names the file and the cause. */
export function badFile(
  path: string,
  cause: string,
  remedy = "Check that it is the file you meant and that it was copied whole.",
): CodedError {
  const steps = cause.includes(UNDECODED) ? [SAVE_AS_UTF8, remedy] : remedy;
  return new CodedError("BAD_FILE", `${quote(basename(path))} ${cause}`, steps);
}

/**
 * UTF-8, or what a byte-order mark says, as plain lines ending in LF. Any other byte becomes
 * UNDECODED, so a Windows-1252 file keeps its numbers.
 */
export function decodeText(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes);
  // In pieces, since one replacement holds all its matches in memory.
  const pieces: string[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + PIECE_LENGTH;
    while (text[end - 1] === "\r") end++;
    pieces.push(text.slice(start, end).replace(UNPLAIN, (found) => PLAIN_FORMS[found[0]]));
  }
  return pieces.join("");
}

/** A whole file, which may be gzipped, as PRESTO's scripts leave events and plots. */
export async function readBytes(path: string, maxBytes: number): Promise<Uint8Array> {
  const { size } = await Deno.stat(path);
  if (size > maxBytes) {
    throw badFile(path, `has ${size} bytes, more than the ${maxBytes} allowed for its format`);
  }
  const bytes = await readContent(path, maxBytes + 1);
  if (!bytes) throw badFile(path, "is a cut or damaged gzip file");
  if (bytes.length <= maxBytes) return bytes;
  throw badFile(path, `unpacks to more than the ${maxBytes} bytes allowed for its format`);
}

export async function readText(path: string, maxBytes: number = MAX_TEXT_BYTES): Promise<string> {
  const text = decodeText(await readBytes(path, maxBytes));
  if (text.includes("\0")) {
    throw badFile(path, "holds binary data where text is expected", SAVE_AS_UTF8);
  }
  for (let count = 1, at = text.indexOf("\n"); at >= 0; count++, at = text.indexOf("\n", at + 1)) {
    if (count > MAX_LINES) throw badFile(path, `has over ${MAX_LINES} lines`);
  }
  return text;
}

/** No format has a use for more words than are given. */
export function wordsOf(line: string): string[] {
  return line.trim().split(/\s+/, MAX_WORDS);
}

interface Row {
  /** Counted from 1. */
  lineNumber: number;
  line: string;
  words: string[];
}

/** The lines of a table, without blank lines and `#` comments. */
export function* rowsOf(text: string): Generator<Row> {
  for (let start = 0, lineNumber = 1; start < text.length; lineNumber++) {
    const found = text.indexOf("\n", start);
    const end = found < 0 ? text.length : found;
    const line = text.slice(start, end).split(COMMENT, 1)[0].trim();
    if (line !== "") yield { lineNumber, line, words: wordsOf(line) };
    start = end + 1;
  }
}

/** A finite decimal number, Fortran's D exponent included; null for anything else. */
export function parseNumber(text: string | undefined): number | null {
  const plain = text?.trim().replace(/[dD]/, "e").replace("\u2212", "-") ?? "";
  if (!/^[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?$/.test(plain)) return null;
  const value = Number(plain);
  return Number.isFinite(value) ? value : null;
}

/** The `key = value` lines of a program's output; the first of equal keys wins. */
export function parseKeyValues(text: string): Map<string, string> {
  const pairs = new Map<string, string>();
  for (const line of text.split(/[\r\n]/)) {
    const at = line.indexOf("=");
    const key = line.slice(0, Math.max(at, 0)).replace(/^[#\s]+/, "").trim();
    if (key && !pairs.has(key)) pairs.set(key, line.slice(at + 1).trim());
  }
  return pairs;
}
