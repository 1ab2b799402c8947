import { parse, stringify } from "smol-toml";
import { messageOf } from "../../errors.ts";
import { ifFound } from "../../files.ts";
import { readText, SAVE_AS_UTF8, UNDECODED } from "../../formats/text.ts";
import { blocked } from "../status.ts";

export type Table = Record<string, unknown>;

/** Null if the file is absent. */
export async function readToml(path: string): Promise<Table | null> {
  const text = await ifFound(readText(path));
  if (text?.includes(UNDECODED)) throw blocked(`${path} cannot be decoded`, SAVE_AS_UTF8);
  try {
    return text === null ? null : parse(text);
  } catch (error) {
    throw blocked(`${path} is not TOML: ${messageOf(error).trim()}`, "Correct that line.");
  }
}

export { parse as parseToml };

export function formatToml(table: Table): string {
  return `${stringify(table)}\n`;
}

function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) &&
    !(value instanceof Date);
}

/** Tables merge deeply; arrays and scalars replace. */
export function mergeTables(under: Table, over: Table): Table {
  const merged = new Map(Object.entries(under));
  for (const [key, value] of Object.entries(over)) {
    const old = merged.get(key);
    merged.set(key, isTable(old) && isTable(value) ? mergeTables(old, value) : value);
  }
  return Object.fromEntries(merged);
}
