import { basename } from "path";
import { quote } from "../../errors.ts";
import { badFile, parseNumber, rowsOf } from "../text.ts";

// deno-fmt-ignore
const ALIASES: Record<string, string> = {
  F: "F0", P: "P0", PDOT: "P1", RA: "RAJ", DEC: "DECJ", LAMBDA: "ELONG", BETA: "ELAT",
  PMLAMBDA: "PMELONG", PMBETA: "PMELAT", E: "ECC", FB: "FB0", A1DOT: "XDOT", ECCDOT: "EDOT",
  STIGMA: "STIG", VARSIGMA: "STIG", DTH: "DTHETA", A2DOT: "X2DOT", E_2: "ECC_2", E_3: "ECC_3",
  SOLARN0: "NE_SW", NE1AU: "NE_SW", CLOCK: "CLK", TZRFREQ: "TZRFRQ", DM0: "DM",
};

export function canonicalKey(word: string): string {
  return ALIASES[word.toUpperCase()] ?? word.toUpperCase();
}

/** Of the words after a value: a fit flag, an error, or both. */
export function readFit([first, second]: string[]): { isFitted: boolean; error: number | null } {
  const hasFlag = /^[012YN]$/i.test(first ?? "");
  const error = parseNumber(hasFlag ? second : first);
  return { isFitted: hasFlag && !/^[0N]$/i.test(first), error: error && error > 0 ? error : null };
}

/** The `KEY value` lines of a .par, under one spelling of each key. The first of equal keys wins. */
export class ParLines {
  readonly values: Map<string, string> = new Map();
  /** The words of every line, beginning with its key in that spelling. */
  readonly rows: string[][] = [];
  /** Of the numbers read so far. */
  readonly warnings: Set<string> = new Set();
  readonly #laterValues: Map<string, string> = new Map();

  constructor(readonly path: string, text: string) {
    for (const { words: [word, value = "", ...rest] } of rowsOf(text)) {
      const key = canonicalKey(word);
      if (key === "C") continue;
      this.rows.push([key, value, ...rest]);
      if (!this.values.has(key)) this.values.set(key, value);
      else if (value !== this.values.get(key)) this.#laterValues.set(key, value);
    }
  }

  text(...keys: string[]): string | null {
    return keys.map((key) => this.values.get(key)).find(Boolean) ?? null;
  }

  fitOf(key: string): ReturnType<typeof readFit> {
    return readFit(this.rows.find((row) => row[0] === key)?.slice(2) ?? []);
  }

  /** Null where the key is absent. A value that cannot be read is refused, never skipped. */
  number(key: string, parse: (text: string) => number | null = parseNumber): number | null {
    const text = this.values.get(key);
    if (text === undefined) return null;
    const later = this.#laterValues.get(key) ?? text;
    // Papers and catalogues put the uncertainty of the last digits in brackets.
    const [value, laterValue] = [text, later].map((given) => parse(given.replace(/\(\d+\)/, "")));
    if (value === null) throw this.refusal(`has ${quote(text)} for ${key}, which is no number`);
    if (laterValue !== value) {
      const both = `as ${quote(text)} and ${quote(later)}`;
      this.warnings.add(`${quote(basename(this.path))} gives ${key} ${both}: the first is used.`);
    }
    return value;
  }

  refusal(cause: string): Error {
    return badFile(this.path, cause, "Correct the ephemeris: each line is `KEY value`.");
  }
}
