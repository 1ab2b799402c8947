import { DEGREE } from "../signal/constants.ts";

export interface SkyPosition {
  raDeg: number;
  decDeg: number;
}

/** `hh:mm:ss.s` or `-dd:mm`, in its first unit. The sign is read apart: "-00" is zero. */
export function parseSexagesimal(text: string | undefined): number | null {
  const trimmed = text?.trim() ?? "";
  const parts = trimmed.replace(/^[+-]/, "").split(":").map((part) => Number(part || NaN));
  const isInRange = (part: number, at: number): boolean =>
    Number.isFinite(part) && part >= 0 && (at === 0 || part <= 60);
  if (parts.length > 3 || !parts.every(isInRange)) return null;
  const size = parts.reduce((sum, part, index) => sum + part / 60 ** index, 0);
  return trimmed.startsWith("-") ? -size : size;
}

export function formatSexagesimal(value: number, decimals = 4): string {
  const second = 10 ** decimals;
  const ticks = Math.round(Math.abs(value) * 3600 * second);
  const two = (part: number): string => String(Math.floor(part)).padStart(2, "0");
  const seconds = (ticks % (60 * second) / second).toFixed(decimals).padStart(decimals + 3, "0");
  const minutes = Math.floor(ticks / (60 * second));
  return `${value < 0 ? "-" : ""}${two(minutes / 60)}:${two(minutes % 60)}:${seconds}`;
}

/** PRESTO rounds without carrying, and writes "12:33:60.0000". */
export function tidySexagesimal(text: string): string {
  const value = /:60(\.0*)?$/.test(text) ? parseSexagesimal(text) : null;
  return value === null ? text : formatSexagesimal(value);
}

/** Null for what is no position. Writers put zeros where they know none. */
export function toPosition(raHours: number | null, decDeg: number | null): SkyPosition | null {
  if (raHours === null || decDeg === null || (raHours === 0 && decDeg === 0)) return null;
  const isValid = raHours >= 0 && raHours <= 24 && Math.abs(decDeg) <= 90;
  return isValid ? { raDeg: raHours * 15, decDeg } : null;
}

export function parsePosition(ra: string | undefined, dec: string | undefined): SkyPosition | null {
  return toPosition(parseSexagesimal(ra), parseSexagesimal(dec));
}

export function separationDeg(a: SkyPosition, b: SkyPosition): number {
  const haversine = (degrees: number): number => Math.sin(degrees * DEGREE / 2) ** 2;
  const squared = haversine(a.decDeg - b.decDeg) +
    Math.cos(a.decDeg * DEGREE) * Math.cos(b.decDeg * DEGREE) * haversine(a.raDeg - b.raDeg);
  return 2 * Math.asin(Math.min(1, Math.sqrt(squared))) / DEGREE;
}

/** East and north of `centre`, on the plane that touches the sky there. */
export function offsetDeg(centre: SkyPosition, { raDeg, decDeg }: SkyPosition): [number, number] {
  const [ra, dec, dec0] = [raDeg - centre.raDeg, decDeg, centre.decDeg].map((deg) => deg * DEGREE);
  const north = Math.cos(dec0) * Math.sin(dec) - Math.sin(dec0) * Math.cos(dec) * Math.cos(ra);
  return [Math.cos(dec) * Math.sin(ra) / DEGREE, north / DEGREE];
}

/** The inverse of `offsetDeg`. */
export function shifted(centre: SkyPosition, eastDeg: number, northDeg: number): SkyPosition {
  const [east, north, dec0] = [eastDeg, northDeg, centre.decDeg].map((deg) => deg * DEGREE);
  const along = Math.sqrt(Math.max(0, 1 - east ** 2 - north ** 2));
  const outward = along * Math.cos(dec0) - north * Math.sin(dec0);
  const up = along * Math.sin(dec0) + north * Math.cos(dec0);
  return {
    raDeg: (centre.raDeg + Math.atan2(east, outward) / DEGREE + 360) % 360,
    decDeg: Math.atan2(up, Math.hypot(east, outward)) / DEGREE,
  };
}

const GALACTIC_POLE = { raDeg: 192.85948, decDeg: 27.12825 };
const LONGITUDE_OF_CELESTIAL_POLE_DEG = 122.93192;

export function galacticDeg(position: SkyPosition): { longitude: number; latitude: number } {
  const bearingDeg = Math.atan2(...offsetDeg(GALACTIC_POLE, position)) / DEGREE;
  return {
    longitude: (LONGITUDE_OF_CELESTIAL_POLE_DEG - bearingDeg + 360) % 360,
    latitude: 90 - separationDeg(GALACTIC_POLE, position),
  };
}

/** Zeros for none, as the files of PRESTO and SIGPROC have it. */
export function formatPosition(position: SkyPosition | null): { ra: string; dec: string } {
  const { raDeg = 0, decDeg = 0 } = position ?? {};
  return { ra: formatSexagesimal(raDeg / 15), dec: formatSexagesimal(decDeg) };
}

/** For a result, which says where there is none. */
export function positionFields(position: SkyPosition | null): Record<"ra" | "dec", string | null> {
  return position ? formatPosition(position) : { ra: null, dec: null };
}
