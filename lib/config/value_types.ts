import { delimiter } from "path";
import { parseNumber } from "../formats/text.ts";

/** How one setting's text becomes its value. `parse` gives undefined for text it cannot use. */
export interface ValueType<T> {
  allowed: string;
  parse(text: string): T | undefined;
}

export const text: ValueType<string> = { allowed: "text", parse: (value) => value };

export const word: ValueType<string> = {
  allowed: "a name that does not start with a dash",
  parse: (value) => value.startsWith("-") ? undefined : value,
};

export const folders: ValueType<string[]> = {
  allowed: "folders separated as in PATH",
  parse: (value) => value.split(delimiter).map((folder) => folder.trim()).filter(Boolean),
};

export const flag: ValueType<boolean> = {
  allowed: "true, false, 1, 0, yes, no, on, off",
  parse(value: string): boolean | undefined {
    if (/^(1|true|yes|on)$/i.test(value)) return true;
    return /^(0|false|no|off)$/i.test(value) ? false : undefined;
  },
};

export function numberFrom(least: number): ValueType<number> {
  return {
    allowed: `a number from ${least} up`,
    parse(value: string): number | undefined {
      const parsed = parseNumber(value);
      return parsed !== null && parsed >= least ? parsed : undefined;
    },
  };
}

export function integerFrom(least: number): ValueType<number> {
  return {
    allowed: `a whole number from ${least} up`,
    parse(value: string): number | undefined {
      const parsed = numberFrom(least).parse(value);
      return Number.isInteger(parsed) ? parsed : undefined;
    },
  };
}

export function oneOf<const T extends string>(choices: readonly T[]): ValueType<T> {
  return {
    allowed: choices.join(", "),
    parse: (value) => choices.find((choice) => choice.toLowerCase() === value.toLowerCase()),
  };
}
