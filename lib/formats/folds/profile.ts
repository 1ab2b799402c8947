import { quote } from "../../errors.ts";
import { isBestprofText, parseBestprof } from "./bestprof.ts";
import { badFile, parseNumber, readText, rowsOf } from "../text.ts";

const [FEWEST_BINS, MOST_BINS] = [4, 8192];
const GAUSSIAN_BINS = 2048;
// Anything larger overflows once squared and summed.
const MAX_VALUE = 1e100;
const LAYOUT = "Give a .bestprof, or one line for each bin that ends in its value.";

function parseColumn(path: string, text: string): number[] {
  return Array.from(rowsOf(text), ({ line, lineNumber, words }) => {
    const cells = words.map(parseNumber);
    if (cells.length <= 2 && !cells.includes(null)) return cells.at(-1)!;
    throw badFile(path, `is no profile: it has ${quote(line)} on line ${lineNumber}`, LAYOUT);
  });
}

/** The values of a .bestprof, or of text with `value` or `bin value` on each line. */
export function parseProfile(path: string, text: string): number[] {
  const values = isBestprofText(text) ? parseBestprof(path, text).profile : parseColumn(path, text);
  if (values.length < FEWEST_BINS || values.length > MOST_BINS) {
    const cause = `has ${values.length} profile bins (${FEWEST_BINS} to ${MOST_BINS} are allowed)`;
    throw badFile(path, cause, LAYOUT);
  }
  if (values.some((value) => Math.abs(value) > MAX_VALUE)) {
    throw badFile(path, "holds a value that is impossibly large");
  }
  if (values.every((value) => value === values[0])) throw badFile(path, "holds a flat profile");
  return values;
}

export function formatProfile(values: ArrayLike<number>): string {
  return Array.from(values, (value, bin) => `${bin} ${value.toPrecision(8)}\n`).join("");
}

/** A template of Gaussians as pygaussfit.py prints it, sampled; null if the text is not one. */
export function parseGaussians(path: string, text: string, numBins: number): number[] | null {
  const [phases, widths, areas] = ["phas", "fwhm", "ampl"].map((name) =>
    [...text.matchAll(new RegExp(`^[ \\t]*${name}\\w*\\s*=\\s*(\\S+)`, "gim"))]
      .map(([, value]) => parseNumber(value) ?? NaN)
  );
  if (phases.length === 0) return null;
  const isWhole = phases.every((phase, at) =>
    Number.isFinite(phase) && widths[at] > 0 && areas[at]
  );
  if (!isWhole) throw badFile(path, "lacks a number for the phas, fwhm or ampl of a Gaussian");
  const values = Array.from({ length: numBins }, (_, bin) =>
    phases.reduce((sum, phase, at) => {
      const turns = bin / numBins - phase;
      const offset = (turns - Math.round(turns)) / widths[at];
      return sum + areas[at] / widths[at] * Math.exp(-4 * Math.LN2 * offset ** 2);
    }, 0));
  if (values.every((value) => Math.abs(value) < MAX_VALUE)) return values;
  throw badFile(path, "has a Gaussian of impossible width or height");
}

/** A profile in any of the text forms, Gaussians included. */
export async function readTemplate(path: string): Promise<number[]> {
  const text = await readText(path);
  return parseGaussians(path, text, GAUSSIAN_BINS) ?? parseProfile(path, text);
}
