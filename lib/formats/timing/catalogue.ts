import { parse } from "csv-parse/sync";
import { parsePosition, type SkyPosition } from "../../observation/sky.ts";
import { SECONDS_PER_DAY } from "../../signal/constants.ts";
import { orbitalShift } from "../../signal/motion/orbit.ts";
import { badFile, parseNumber, readText, rowsOf } from "../text.ts";
import { fromEcliptic, type Par } from "./par.ts";

const MAX_CATALOGUE_BYTES = 64 * 2 ** 20;
// For a binary whose orbit is not listed: 300 km/s.
const UNKNOWN_ORBIT_SHIFT = 1e-3;
const SPECTRAL_INDEX = -1.6;
const FLUX_BANDS_MHZ = [1400, 2000, 800, 600, 400, 350, 300, 150];

export interface Spin {
  hz: number;
  errorHz: number;
  hzPerS: number;
  epochMjd: number | null;
  /** How far its orbit can shift the frequency, as a fraction; 0 for an isolated pulsar. */
  orbitalShift: number;
}

export interface KnownSource {
  name: string;
  /** Its B name, if it has one. */
  alias: string | null;
  position: SkyPosition | null;
  positionErrorDeg: number;
  dm: number | null;
  dmError: number;
  /** Null for a source that is known only by its bursts. */
  spin: Spin | null;
  /** At 1400 MHz, scaled from another band if need be. */
  fluxMjy: number | null;
}

/** A source's values by psrcat's keys. An error is in the unit of the value's last field. */
type Entry = Map<string, { text: string; error: number }>;

/** The worth of the last digit: 0.01 for "3.14", and for "12:30:03.14" in seconds. */
function lastDigit(text: string): number {
  const [, decimals = "", exponent = "0"] = /^[^.eE]*(?:\.(\d*))?(?:[eE](.+))?/.exec(text)!;
  return 10 ** (Number(exponent) - decimals.length);
}

/** PRESTO's psr_catalog.txt: a row of labels, then a value, its error and its paper in turn. */
function* listEntries(text: string, delimiter: string): Generator<Entry> {
  const lenient = { relax_column_count: true, relax_quotes: true, skip_records_with_error: true };
  const [labels, ...rows]: string[][] = parse(text, { delimiter, trim: true, ...lenient });
  const columns = labels.flatMap((key, at) => key ? [{ key: key.toUpperCase(), at }] : []);
  for (const cells of rows) {
    const filled = columns.filter(({ at }) => cells[at] && cells[at] !== "*");
    yield new Map(filled.map(({ key, at }) => {
      const error = labels[at + 1] ? 0 : Number(cells[at + 1]) || 0;
      return [key, { text: cells[at], error }];
    }));
  }
}

/** psrcat.db: lines of key, value and the error of the last digits; an @ ends each source. */
function* databaseEntries(text: string): Generator<Entry> {
  for (const record of text.split(/^\s*@.*$/m)) {
    yield new Map(
      rowsOf(record).map(({ words: [key, text = "", digits] }) => [
        key,
        { text, error: (parseNumber(digits) ?? 0) * lastDigit(text) },
      ]),
    );
  }
}

/** A period of few digits is listed as a frequency of many: this is the period's last digit. */
function roundingOfPeriodS(frequencyText: string): number {
  const [hz, stepHz] = [Number(frequencyText), lastDigit(frequencyText)];
  const decimals = Array.from({ length: 12 }, (_, at) => at)
    .find((count) => Math.abs(1 / Number((1 / hz).toFixed(count)) - hz) <= stepHz);
  return 10 ** -(decimals ?? 12);
}

function toSource(entry: Entry): KnownSource | null {
  const text = (key: string): string | undefined => entry.get(key)?.text;
  const number = (key: string): number | null => parseNumber(text(key));
  const error = (key: string): number =>
    entry.has(key) ? entry.get(key)!.error || lastDigit(text(key)!) / 2 : 0;
  const angleError = (key: string): number =>
    error(key) / 60 ** (text(key)?.match(/:/g)?.length ?? 0);

  function readOrbitalShift(): number {
    const periodS = (number("PB") ?? 0) * SECONDS_PER_DAY || 1 / (number("FB0") ?? Infinity);
    const [lightSeconds, eccentricity] = [number("A1"), number("ECC") ?? 0];
    if (!periodS || !lightSeconds) return periodS || entry.has("BINARY") ? UNKNOWN_ORBIT_SHIFT : 0;
    return 2 * Math.PI * lightSeconds / periodS *
      Math.sqrt((1 + eccentricity) / (1 - eccentricity));
  }

  function readSpin(): Spin | null {
    const hz = number("F0") ?? 1 / (number("P0") ?? Infinity);
    if (!(hz > 0 && Number.isFinite(hz))) return null;
    const periodErrorS = entry.has("F0") ? roundingOfPeriodS(text("F0")!) / 2 : error("P0");
    return {
      hz,
      errorHz: entry.get("F0")?.error || periodErrorS * hz ** 2,
      hzPerS: number("F1") ?? (-(number("P1") ?? 0) * hz ** 2 || 0),
      epochMjd: number("PEPOCH"),
      orbitalShift: readOrbitalShift(),
    };
  }

  const [longitude, latitude] = [number("ELONG"), number("ELAT")];
  const position = parsePosition(text("RAJ"), text("DECJ")) ??
    (longitude === null || latitude === null ? null : fromEcliptic(longitude, latitude));
  const name = text("PSRJ") ?? text("PSRB") ?? text("NAME");
  if (!name || !position) return null;
  const bandMhz = FLUX_BANDS_MHZ.find((mhz) => number(`S${mhz}`));
  return {
    name,
    alias: [text("PSRB"), text("NAME")].find((other) => other && other !== name) ?? null,
    position,
    positionErrorDeg: Math.max(
      15 * angleError("RAJ") * Math.cos(position.decDeg * Math.PI / 180),
      ...["DECJ", "ELONG", "ELAT"].map(angleError),
    ),
    dm: number("DM"),
    dmError: error("DM"),
    spin: readSpin(),
    fluxMjy: bandMhz ? number(`S${bandMhz}`)! * (1400 / bandMhz) ** SPECTRAL_INDEX : null,
  };
}

/** The ATNF catalogue, as its own psrcat.db or as PRESTO's psr_catalog.txt. */
export function parseCatalogue(path: string, text: string): KnownSource[] {
  const labels = /^(?=.*\bPSRJ\b).*?([;,\t])[ "]*DECJ\b/im.exec(text.slice(0, 8192));
  const entries = labels ? listEntries(text.slice(labels.index), labels[1]) : databaseEntries(text);
  const sources = [...entries].flatMap((entry) => toSource(entry) ?? []);
  if (sources.length > 0) return sources;
  const remedy = "Give the ATNF catalogue's psrcat.db, or PRESTO's psr_catalog.txt.";
  throw badFile(path, "lists no pulsar with a name and a position", remedy);
}

export async function readCatalogue(path: string): Promise<KnownSource[]> {
  return parseCatalogue(path, await readText(path, MAX_CATALOGUE_BYTES));
}

export function fromPar(par: Par): KnownSource {
  const { name, position, dm, frequencyHz: hz, frequencyDerivative: hzPerS, epochMjd } = par;
  const [f0, p0] = [par.lines.text("F0"), par.lines.text("P0")];
  // Only a file typed by hand has so few digits that they matter, and "F0 4" means 4.000.
  const errorHz = Math.min(1e-3 * hz, f0 ? lastDigit(f0) : lastDigit(p0!) * hz ** 2) / 2 || 0;
  const shift = par.orbit ? orbitalShift(par.orbit) : Number(par.isBinary) * UNKNOWN_ORBIT_SHIFT;
  const spin = { hz, errorHz, hzPerS, epochMjd, orbitalShift: shift };
  return { name, alias: null, position, positionErrorDeg: 0, dm, dmError: 0, spin, fluxMjy: null };
}
