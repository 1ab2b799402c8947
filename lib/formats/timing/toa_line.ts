import { type Epoch, epochAfter, epochOf } from "../../observation/epoch.ts";
import { dispersionDelayS } from "../../signal/dedispersion/dispersion.ts";
import { parseNumber } from "../text.ts";

// TEMPO takes a smaller date for days since 1966.
const [EARLIEST_MJD, MJD_OF_1966] = [30_000, 39_126];

export interface ArrivalTime {
  name: string;
  /** 0 stands for infinite frequency. */
  frequencyMhz: number;
  /** With the file's corrections of time and DM applied. */
  time: Epoch;
  errorUs: number;
  site: string;
  /** By their names, with the dash. */
  flags: Record<string, string>;
  /** Which pair of JUMP lines encloses it; 0 for none. */
  jump: number;
}

const NUMBER = String.raw`[-+]?(?:\d+\.?\d*|\.\d+)(?:[ed][-+]?\d+)?`;
const [MHZ, ERROR, TURNS, DM] = ["mhz", "error", "turns", "dm"].map((n) => `(?<${n}>${NUMBER})`);
const MJD = String.raw`(?<mjd>\d{5}(?:\.\d*)?)`;
const words = (pattern: string): RegExp => new RegExp(`^${pattern}$`, "i");

const TEMPO2 = words(
  `(?<name>\\S+) ${MHZ} ${MJD} ${ERROR} (?<site>(?![-+]?\\d*\\.\\d)\\S+)(?<flags> -[a-z].*)?`,
);
const PARKES = words(`(?:(?<name>.*) )?${MHZ} ${MJD} ${TURNS} ${ERROR} (?<site>\\S)`);
const PRINCETON = words(`(?<site>\\S) (?:(?<name>.{1,14}?) )??${MHZ} ${MJD} ${ERROR}(?: ${DM})?`);
const ITOA = words(`(?<name>\\S+) ${MJD} ${ERROR} ${MHZ}(?: ${DM})? (?<site>[a-z]\\w)(?: .*)?`);

// Parkes, Princeton and ITOA again, by their columns, for fields that touch.
const COLUMNS = [
  /^ (?<name>.{24})(?<mhz>.{9})(?<mjd>.{7}\..{13})(?<turns>.{8})(?<error>.{8}).{8}(?<site>\S)/,
  /^(?<site>\S) (?<name>.{13})(?<mhz>.{9})(?<mjd>.{5,6}\.[\d ]{13,14})(?<=^.{44})(?<error>.{9}).{15}(?<dm>.{10})/,
  /^(?<name>\S.{8})(?<mjd>\d{5}\..{13})(?<error>.{6})(?<mhz>.{11})(?<dm>.{10}) {2}(?<site>\w\w)/,
];

type Fields = Record<string, string | undefined>;

function flagsOf(text = ""): Record<string, string> {
  const pairs = text.matchAll(/ (-[a-z]\S*)(?: (?!-[a-z])(\S+))?/gi);
  return Object.fromEntries(Array.from(pairs, ([, flag, value]) => [flag, value ?? "1"]));
}

function toArrivalTime(fields: Fields): ArrivalTime | null {
  const { "-to": to, "-addsat": added, "-radd": late, "-dmo": dmo, ...flags } = flagsOf(
    fields.flags,
  );
  const needed = [fields.mhz, fields.mjd, fields.error].map(parseNumber);
  const optional = [fields.turns ?? flags["-padd"], fields.dm ?? dmo, to, added, late]
    .map((text) => text?.trim() ? parseNumber(text) : 0);
  if ([...needed, ...optional].includes(null) || needed.some((value) => value! < 0)) return null;
  const [frequencyMhz, mjd, errorUs, turns, dm, ...offsetsS] = [...needed, ...optional] as number[];
  const { day, fraction } = epochOf(fields.mjd!.trim());
  const delayS = frequencyMhz && dispersionDelayS(dm, frequencyMhz, Infinity);
  const laterS = offsetsS.reduce((sum, seconds) => sum + seconds, -delayS);
  if (!Number.isFinite(laterS)) return null;
  const given = { day: mjd < EARLIEST_MJD ? day + MJD_OF_1966 : day, fraction };
  return {
    name: fields.name?.trim() ?? "",
    frequencyMhz,
    time: epochAfter(given, laterS),
    errorUs,
    site: fields.site!,
    flags: turns ? { ...flags, "-padd": String(turns) } : flags,
    jump: 0,
  };
}

/** In tempo2's format, or else in TEMPO's Parkes, Princeton or ITOA format; null in none. */
export function parseToaLine(line: string, isTempo2Only: boolean): ArrivalTime | null {
  const spaced = line.trim().replace(/\s+/g, " ");
  const matches = isTempo2Only ? [TEMPO2.exec(spaced)] : [
    ...[PARKES, TEMPO2, PRINCETON, ITOA].map((layout) => layout.exec(spaced)),
    ...COLUMNS.map((layout) => layout.exec(line.padEnd(80))),
  ];
  return matches.map((match) => match && toArrivalTime(match.groups!)).find(Boolean) ?? null;
}

/** By its FORMAT line, or by an arrival time to a millisecond or better among its first lines. */
export function isTimText(text: string): boolean {
  const isToa = (line: string): boolean =>
    line.length < 200 && /\d{5}\.\d{8}/.test(line) && parseToaLine(line, false) !== null;
  return /^[ \t]*FORMAT\s+1\s*$/im.test(text) || text.split("\n", 20).some(isToa);
}

export function formatMjd({ day, fraction }: Epoch, decimals: number): string {
  return `${day}${Math.min(fraction, 1 - 10 ** -decimals).toFixed(decimals).slice(1)}`;
}

/** In tempo2's format, after a space: a line that begins with "C" is a comment. */
export function formatToaLine(
  { name, frequencyMhz, time, errorUs, site, flags }: ArrivalTime,
): string {
  const numbers = [frequencyMhz.toFixed(6), formatMjd(time, 15), Number(errorUs.toPrecision(6))];
  const words = [
    name.replace(/[\s#]/g, "_") || "toa",
    ...numbers,
    site,
    ...Object.entries(flags).flat(),
  ];
  return ` ${words.join(" ")}\n`;
}
