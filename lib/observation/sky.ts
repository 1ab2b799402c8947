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

export function formatSexagesimal(value: number): string {
  const ticks = Math.round(Math.abs(value) * 3600e4);
  const two = (part: number): string => String(Math.floor(part)).padStart(2, "0");
  const seconds = (ticks % 60e4 / 1e4).toFixed(4).padStart(7, "0");
  return `${value < 0 ? "-" : ""}${two(ticks / 3600e4)}:${two(ticks / 60e4 % 60)}:${seconds}`;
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
  const radians = Math.PI / 180;
  const haversine = (degrees: number): number => Math.sin(degrees * radians / 2) ** 2;
  const squared = haversine(a.decDeg - b.decDeg) +
    Math.cos(a.decDeg * radians) * Math.cos(b.decDeg * radians) * haversine(a.raDeg - b.raDeg);
  return 2 * Math.asin(Math.min(1, Math.sqrt(squared))) / radians;
}
