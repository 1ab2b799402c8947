import { quote } from "../../errors.ts";
import { badFile, MAX_LIST_BYTES, parseNumber, readText, rowsOf } from "../text.ts";

const EARLIEST_MJD = 30_000;

interface ArrivalTime {
  frequencyMhz: number;
  mjd: number;
  errorUs: number;
  site: string;
}

export interface TimFile {
  toas: ArrivalTime[];
  /** Files that hold further ones. */
  includes: string[];
}

/** tempo2's format: name, MHz, MJD, error in microseconds, site. Shorter lines are commands. */
export async function readTim(path: string): Promise<TimFile> {
  const { toas, includes }: TimFile = { toas: [], includes: [] };
  let isSkipping = false;
  for (const { line, lineNumber, words } of rowsOf(await readText(path, MAX_LIST_BYTES))) {
    const command = words[0].toUpperCase();
    if (command === "SKIP" || command === "NOSKIP") isSkipping = command === "SKIP";
    if (isSkipping || /^CC?$/.test(command)) continue;
    if (command === "END") break;
    if (command === "INCLUDE" && words[1]) includes.push(words[1]);
    const [frequencyMhz, mjd, errorUs] = [1, 2, 3].map((at) => parseNumber(words[at]));
    if (frequencyMhz !== null && mjd !== null && errorUs !== null && words[4]) {
      toas.push({ frequencyMhz, mjd, errorUs, site: words[4] });
    } else if (words.length >= 5 || (mjd ?? 0) > EARLIEST_MJD) {
      const cause = `has ${quote(line)} on line ${lineNumber}, which is no arrival time`;
      throw badFile(path, cause, "Use tempo2's format: name, MHz, MJD, error, site.");
    }
  }
  if (toas.length > 0) return { toas, includes };
  throw badFile(path, "itself holds no arrival times in tempo2's format");
}

/** The first number of each line, as prepfold's `-events` takes them. */
export async function readEventTimes(path: string): Promise<number[]> {
  const rows = rowsOf(await readText(path, MAX_LIST_BYTES));
  const times = Array.from(rows, ({ words }) => parseNumber(words[0]));
  if (times.length > 0 && !times.includes(null)) return times as number[];
  throw badFile(path, "is no list of events: each line must begin with a time");
}
