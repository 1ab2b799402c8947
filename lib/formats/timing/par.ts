import { basename } from "path";
import { DEGREE, SECONDS_PER_DAY } from "../../signal/constants.ts";
import { type Orbit, velocityAmplitudeKmS } from "../../signal/motion/orbit.ts";
import { ParLines } from "./par_lines.ts";
import { parseSexagesimal, type SkyPosition } from "../../observation/sky.ts";
import { readText } from "../text.ts";

const OBLIQUITY = 84_381.406 / 3600 * DEGREE;
// No pulsar slows this fast, so a larger P1 is in TEMPO's unit of 1e-15.
const LARGEST_PLAIN_P1 = 1e-7;
// A tenth of the speed of light: the fastest known pulsars orbit at under 1000 km/s.
const FASTEST_ORBIT_KM_S = 30_000;

/** A pulsar's ephemeris, with its values as the file gives them. */
export interface Par {
  /** The file's stem if it names no pulsar. */
  name: string;
  /** At `epochMjd`. */
  frequencyHz: number;
  periodS: number;
  frequencyDerivative: number;
  epochMjd: number | null;
  dm: number | null;
  position: SkyPosition | null;
  timeScale: "TDB" | "TCB";
  isBinary: boolean;
  binaryModel: string | null;
  orbitalPeriodS: number | null;
  /** Null unless both the orbit's period and its size are given. */
  orbit: Orbit | null;
  lines: ParLines;
}

function readSpin(lines: ParLines): Pick<Par, "frequencyHz" | "periodS" | "frequencyDerivative"> {
  const [f0, p0, p1] = [lines.number("F0"), lines.number("P0"), lines.number("P1") ?? 0];
  if (f0 === null && p0 === null) throw lines.refusal("is no ephemeris: it has neither F0 nor P0");
  const periodS = f0 === null ? p0! : 1 / f0;
  if (!(periodS >= 1e-6 && periodS <= 1e9)) {
    throw lines.refusal(`has ${f0 === null ? `P0 ${p0}` : `F0 ${f0}`}, which no pulsar has`);
  }
  const periodDerivative = Math.abs(p1) > LARGEST_PLAIN_P1 ? p1 * 1e-15 : p1;
  const frequencyDerivative = lines.number("F1") ?? (-periodDerivative / periodS ** 2 || 0);
  return { frequencyHz: f0 ?? 1 / periodS, periodS, frequencyDerivative };
}

export function fromEcliptic(longitudeDeg: number, latitudeDeg: number): SkyPosition {
  const [longitude, latitude] = [longitudeDeg * DEGREE, latitudeDeg * DEGREE];
  const x = Math.cos(latitude) * Math.cos(longitude);
  const [y, z] = [Math.cos(latitude) * Math.sin(longitude), Math.sin(latitude)];
  const [cos, sin] = [Math.cos(OBLIQUITY), Math.sin(OBLIQUITY)];
  return {
    raDeg: (Math.atan2(y * cos - z * sin, x) / DEGREE + 360) % 360,
    decDeg: Math.asin(y * sin + z * cos) / DEGREE,
  };
}

function readPosition(lines: ParLines): SkyPosition | null {
  const [ra, dec] = ["RAJ", "DECJ"].map((key) => lines.number(key, parseSexagesimal));
  const [longitude, latitude] = ["ELONG", "ELAT"].map((key) => lines.number(key));
  if (Math.abs(dec ?? 0) > 90 || Math.abs(latitude ?? 0) > 90 || Math.abs((ra ?? 0) - 12) > 12) {
    throw lines.refusal("gives a position that is not on the sky");
  }
  if (ra !== null && dec !== null) return { raDeg: 15 * ra, decDeg: dec };
  if (longitude !== null && latitude !== null) return fromEcliptic(longitude, latitude);
  if ((ra ?? dec ?? longitude ?? latitude) === null) return null;
  throw lines.refusal("has an incomplete position: it needs RAJ and DECJ, or ELONG and ELAT");
}

function readOrbitalPeriodS(lines: ParLines): number | null {
  const [days, frequencyHz] = [lines.number("PB"), lines.number("FB0")];
  if (days === null && frequencyHz === null) return null;
  const periodS = days === null ? 1 / frequencyHz! : days * SECONDS_PER_DAY;
  if (periodS >= 1 && periodS < 1e15) return periodS;
  throw lines.refusal(`has an orbital period of ${periodS} s`);
}

function readOrbit(lines: ParLines, periodS: number | null): Orbit | null {
  const semiMajorAxisLtS = lines.number("A1");
  if (periodS === null || semiMajorAxisLtS === null) return null;
  const [eps1, eps2] = [lines.number("EPS1") ?? 0, lines.number("EPS2") ?? 0];
  const [givenEccentricity, nodeMjd] = [lines.number("ECC"), lines.number("TASC")];
  const eccentricity = givenEccentricity ?? Math.hypot(eps1, eps2);
  if (eccentricity < 0 || eccentricity >= 1 || semiMajorAxisLtS < 0) {
    throw lines.refusal(
      `has no closed orbit: A1 ${semiMajorAxisLtS}, eccentricity ${eccentricity}`,
    );
  }
  const periastronDeg = givenEccentricity === null && eccentricity > 0
    ? (Math.atan2(eps1, eps2) / DEGREE + 360) % 360
    : lines.number("OM") ?? 0;
  const periastronMjd = lines.number("T0") ??
    (nodeMjd === null ? null : nodeMjd + periastronDeg / 360 * periodS / SECONDS_PER_DAY);
  const orbit = { periodS, semiMajorAxisLtS, eccentricity, periastronDeg, periastronMjd };
  const speedKmS = velocityAmplitudeKmS(orbit);
  if (speedKmS <= FASTEST_ORBIT_KM_S) return orbit;
  throw lines.refusal(
    `has an orbit of ${speedKmS.toPrecision(3)} km/s: PB must be in days and A1 in light seconds`,
  );
}

function readTimeScale(lines: ParLines): Par["timeScale"] {
  // tempo2 marks its files with EPHVER 5, and writes no UNITS for its own, TCB.
  const units = lines.text("UNITS")?.toUpperCase() ??
    (lines.text("EPHVER") === "5" ? "TCB" : "TDB");
  if (units === "TCB" || units === "SI") return "TCB";
  if (units === "TDB") return units;
  throw lines.refusal("has UNITS that are neither TDB nor TCB");
}

export function parsePar(path: string, text: string): Par {
  const lines = new ParLines(path, text);
  const spin = readSpin(lines);
  const binaryModel = lines.text("BINARY")?.toUpperCase() ?? null;
  const orbitalPeriodS = readOrbitalPeriodS(lines);
  return {
    name: lines.text("PSRJ", "PSR", "PSRB") ?? basename(path).replace(/\.par$/i, ""),
    ...spin,
    epochMjd: lines.number("PEPOCH"),
    dm: lines.number("DM"),
    position: readPosition(lines),
    timeScale: readTimeScale(lines),
    isBinary: binaryModel !== null || orbitalPeriodS !== null,
    binaryModel,
    orbitalPeriodS,
    orbit: readOrbit(lines, orbitalPeriodS),
    lines,
  };
}

export async function readPar(path: string): Promise<Par> {
  return parsePar(path, await readText(path));
}

/** The spin period at a date, without the orbit's Doppler shift. */
export function spinPeriodAtS(par: Par, mjd: number): number {
  const elapsedS = (mjd - (par.epochMjd ?? mjd)) * SECONDS_PER_DAY;
  return 1 / (par.frequencyHz + par.frequencyDerivative * elapsedS);
}

/** The orbit at a date, with the advance of its periastron. */
export function orbitAt({ orbit, lines }: Par, mjd: number): Orbit | null {
  if (!orbit || orbit.periastronMjd === null || !lines.values.has("T0")) return orbit;
  const advanceDeg = (lines.number("OMDOT") ?? 0) * (mjd - orbit.periastronMjd) / 365.25;
  return { ...orbit, periastronDeg: orbit.periastronDeg + advanceDeg };
}
