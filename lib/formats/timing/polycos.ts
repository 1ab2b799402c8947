import { type Epoch, epochOf, secondsBetween } from "../../observation/epoch.ts";
import { badFile, parseNumber, readText, wordsOf } from "../text.ts";

const MINUTES_PER_DAY = 1440;
// PRESTO's reader takes the second line of an entry in two pieces, the first 79 characters long.
const SECOND_LINE_WIDTH = 80;

/** One entry of a TEMPO polyco file: a polynomial for the pulse phase over a span of time. */
export interface Polyco {
  pulsar: string;
  midMjd: number;
  spanMinutes: number;
  /** How far the polynomial is from the ephemeris, up to a whole turn; 0 if that is not given. */
  errorTurns: number;
  lines: string[];
}

export function parsePolycos(path: string, text: string): Polyco[] {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  const entries: Polyco[] = [];
  for (let at = 0; at < lines.length;) {
    const [head, spin] = [lines[at], lines[at + 1] ?? ""].map((line) => wordsOf(line));
    const [midMjd, phase, frequencyHz, spanMinutes, count] = [head[3], ...spin.toSpliced(2, 1)]
      .map(parseNumber);
    const end = at + 2 + Math.ceil((count ?? 0) / 3);
    const terms = lines.slice(at + 2, end).flatMap((line) => wordsOf(line));
    const isWhole = terms.length === count && terms.every((term) => parseNumber(term) !== null);
    if (!isWhole || !midMjd || phase === null || !frequencyHz || !spanMinutes) {
      throw badFile(path, `is no whole polyco file: entry ${entries.length + 1} is damaged`);
    }
    const logError = parseNumber(/-?(?<!\d)\d+\.\d+$/.exec(lines[at].trim())?.[0]);
    const errorTurns = logError === null ? 0 : 10 ** Math.min(logError, 0);
    entries.push({ pulsar: head[0], midMjd, spanMinutes, errorTurns, lines: lines.slice(at, end) });
    at = end;
  }
  return entries;
}

export async function readPolycos(path: string): Promise<Polyco[]> {
  const entries = parsePolycos(path, await readText(path));
  if (entries.length === 0) throw badFile(path, "holds no polycos");
  return entries;
}

/** Whether an entry lies within its span of the date: looser than cover, for files of others. */
export function polycosReach(entries: Polyco[], mjd: number): boolean {
  return entries.some((entry) =>
    Math.abs(entry.midMjd - mjd) * MINUTES_PER_DAY <= entry.spanMinutes
  );
}

/** The entries that hold between two dates, in order; null if they leave a gap. */
export function polycosBetween(all: Polyco[], startMjd: number, endMjd: number): Polyco[] | null {
  const reach = (entry: Polyco): number => entry.spanMinutes / 2 / MINUTES_PER_DAY + 1e-9;
  const needed = all.toSorted((a, b) => a.midMjd - b.midMjd).filter((entry) =>
    entry.midMjd + reach(entry) >= startMjd && entry.midMjd - reach(entry) <= endMjd
  );
  let coveredMjd = startMjd;
  for (const entry of needed) {
    if (entry.midMjd - reach(entry) > coveredMjd) return null;
    coveredMjd = entry.midMjd + reach(entry);
  }
  return coveredMjd >= endMjd && needed.length > 0 ? needed : null;
}

/** The phase at seconds after `start`, from the nearest entry, up to a whole number of turns. */
export function turnsSince(entries: Polyco[], start: Epoch): (timeS: number) => number {
  const polynomials = entries.map(({ lines: [head, spin, ...terms] }) => {
    const [phase, frequencyHz] = wordsOf(spin).map(parseNumber) as number[];
    const coefficients = terms.flatMap((line) => wordsOf(line)).map(parseNumber) as number[];
    return {
      midS: secondsBetween(start, epochOf(wordsOf(head)[3])),
      phase,
      frequencyHz,
      coefficients,
    };
  });
  const wholeTurns = Math.floor(polynomials[0].phase);
  return (timeS) => {
    const { midS, phase, frequencyHz, coefficients } = polynomials
      .reduce((a, b) => Math.abs(a.midS - timeS) < Math.abs(b.midS - timeS) ? a : b);
    return phase - wholeTurns + (timeS - midS) * frequencyHz +
      coefficients.reduceRight((sum, one) => sum * (timeS - midS) / 60 + one);
  };
}

/** `siteCode` replaces the site's name, which PRESTO 5 can read only as a number. */
export function formatPolycos(entries: Polyco[], siteCode?: string): string {
  return entries.map(({ lines: [head, spin, ...terms] }) => {
    const coded = siteCode ? spin.replace(/^(\s*\S+\s+\S+)\s+\S+/, `$1    ${siteCode}`) : spin;
    return `${[head, coded.padEnd(SECOND_LINE_WIDTH), ...terms].join("\n")}\n`;
  }).join("");
}
