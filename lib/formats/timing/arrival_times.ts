import { basename } from "path";
import { quote } from "../../errors.ts";
import { epochAfter } from "../../observation/epoch.ts";
import { badFile, MAX_LIST_BYTES, parseNumber, readText, rowsOf } from "../text.ts";
import { type ArrivalTime, parseToaLine } from "./toa_line.ts";

const MAX_LINE_LENGTH = 2000;
const FORMATS = "Use tempo2's format (name, MHz, MJD, error in us, site), or TEMPO's Princeton, " +
  "Parkes or ITOA columns. A comment begins with C or #.";

// deno-fmt-ignore
const UNSET = {
  TIME: 0, PHASE: 0, EFAC: 1, GLOBAL_EFAC: 1, EQUAD: 0, SIGMA: 0, ESET: 0, EFLOOR: 0, EMIN: 0,
  EMAX: Infinity, FMIN: 0, FMAX: Infinity, FORMAT: 0,
};
type Commands = typeof UNSET;
// These say how to fit or to print, and change no arrival time.
const IDLE_COMMANDS = /^(MODE|TRACK|INFO|SEARCH|PROFILE_DIR|NOSKIP|TOAS?)$/;
const UNAPPLIED_COMMANDS = /^(PHA[12]|DITHER|SIM|ZAWGT|EMAP|T2EFAC|T2EQUAD)$/;

export interface TimFile {
  toas: ArrivalTime[];
  /** Its INCLUDE lines, each with the pair of JUMP lines that encloses it. */
  includes: { name: string; jump: number }[];
  warnings: string[];
}

/** Null for one that the commands leave out. EMIN is a floor to TEMPO, and a cut to tempo2. */
function applyCommands(toa: ArrivalTime, commands: Commands): ArrivalTime | null {
  const { TIME, PHASE, EFAC, GLOBAL_EFAC, EQUAD, SIGMA, ESET, EFLOOR, EMIN, EMAX } = commands;
  const [floorUs, cutUs] = commands.FORMAT ? [EFLOOR, EMIN] : [Math.max(EFLOOR, EMIN), 0];
  const scaledUs = ESET || EFAC * (SIGMA || Math.hypot(toa.errorUs, EQUAD));
  if (toa.errorUs < cutUs || toa.errorUs > EMAX) return null;
  if (toa.frequencyMhz < commands.FMIN || toa.frequencyMhz > commands.FMAX) return null;
  const turns = PHASE + Number(toa.flags["-padd"] ?? 0);
  return {
    ...toa,
    time: epochAfter(toa.time, TIME),
    errorUs: GLOBAL_EFAC * Math.max(scaledUs, floorUs),
    flags: turns ? { ...toa.flags, "-padd": String(turns) } : toa.flags,
  };
}

/** The arrival times of one file as TEMPO or tempo2 would use them, with its commands applied. */
export async function readTim(path: string): Promise<TimFile> {
  const text = await readText(path, MAX_LIST_BYTES);
  const { toas, includes }: TimFile = { toas: [], includes: [], warnings: [] };
  const [lines, commands, doubts] = [text.split("\n"), { ...UNSET }, new Set<string>()];
  let [skipsUntil, numJumpLines] = ["", 0];
  for (const { line, lineNumber, words } of rowsOf(text)) {
    const [command, value] = [words[0].toUpperCase(), parseNumber(words[1])];
    const jump = numJumpLines % 2 * Math.ceil(numJumpLines / 2);
    const toa = line.length > MAX_LINE_LENGTH
      ? null
      : parseToaLine(lines[lineNumber - 1].split("#")[0], commands.FORMAT === 1);
    if (skipsUntil) skipsUntil = command.startsWith(skipsUntil) ? "" : skipsUntil;
    // A small c is also TEMPO's code for a site, and I marks what tempo2 has deleted.
    else if (/^(CC?|I)$/.test(words[0]) || (words[0] === "c" && toa?.name !== "")) continue;
    else if (toa && commands.FORMAT && lines[lineNumber - 1].startsWith("C")) {
      doubts.add("has lines that begin with C, which are comments to tempo2: they are left out");
    } else if (toa) {
      const used = applyCommands(toa, commands);
      if (used) toas.push({ ...used, jump });
    } else if (command === "END") break;
    else if (command === "SKIP") skipsUntil = "NOSKIP";
    else if (command === "HEAD") skipsUntil = "TOA";
    else if (command === "JUMP" && words.length === 1) numJumpLines++;
    else if (command === "INCLUDE" && words[1]) {
      includes.push({ name: words[1], jump });
      const pending = Object.entries({ ...commands, FORMAT: 0 })
        .filter(([key, value]) => value !== UNSET[key as keyof Commands]);
      for (const [key] of pending) {
        doubts.add(`has ${key}, which is not applied to what it includes`);
      }
    } else if (UNAPPLIED_COMMANDS.test(command)) doubts.add(`has ${command}, which is not applied`);
    else if (Object.hasOwn(commands, command) && value !== null) {
      const key = command as keyof Commands;
      commands[key] = value + (key === "TIME" || key === "PHASE" ? commands[key] : 0);
    } else if (!IDLE_COMMANDS.test(command)) {
      const cause = `has ${quote(line)} on line ${lineNumber}, which is no arrival time or command`;
      throw badFile(path, cause, FORMATS);
    }
  }
  if (toas.length + includes.length === 0) throw badFile(path, "holds no arrival times", FORMATS);
  return {
    toas,
    includes,
    warnings: [...doubts].map((text) => `${quote(basename(path))} ${text}.`),
  };
}

/** The first number of each line, as prepfold's `-events` takes them. */
export async function readEventTimes(path: string): Promise<number[]> {
  const rows = rowsOf(await readText(path, MAX_LIST_BYTES));
  const times = Array.from(rows, ({ words }) => parseNumber(words[0]));
  if (times.length > 0 && !times.includes(null)) return times as number[];
  throw badFile(path, "is no list of events: each line must begin with a time");
}
