import { z } from "zod";
import { invalidArgument, quote } from "../lib/errors.ts";
import { parseSexagesimal, type SkyPosition } from "../lib/observation/sky.ts";
import type { Values } from "./define.ts";
import { dm } from "./parameters.ts";

const DEFAULT_RADIUS_ARCMIN = 15;

/** Which sources are meant. */
export const skyFilters = {
  ra: z.string().trim().optional().describe("J2000: hh:mm:ss, or degrees"),
  dec: z.string().trim().optional().describe("dd:mm:ss, or degrees"),
  radius_arcmin: z.number().min(0).max(10_800).optional()
    .describe(`Default ${DEFAULT_RADIUS_ARCMIN}`),
  dm: dm.optional(),
  period_s: z.number().min(1e-5).max(1e5).optional().describe("Harmonics match too"),
};

/** Undefined if neither is given. */
export function positionOf(raText?: string, decText?: string): SkyPosition | undefined {
  if (raText === undefined && decText === undefined) return undefined;
  const raDeg = (parseSexagesimal(raText) ?? NaN) * (raText?.includes(":") ? 15 : 1);
  const decDeg = parseSexagesimal(decText?.replace("−", "-")) ?? NaN;
  if (raDeg >= 0 && raDeg <= 360 && Math.abs(decDeg) <= 90) return { raDeg, decDeg };
  throw invalidArgument(
    `ra ${quote(raText ?? "")} and dec ${quote(decText ?? "")} are no position`,
    'Give both, such as "18:30:47.6" and "-10:59:29", or in degrees.',
  );
}

export function readSkyFilters(
  { ra, dec, radius_arcmin, dm, period_s }: Values<typeof skyFilters>,
): { position?: SkyPosition; radiusDeg: number; dm?: number; periodS?: number } {
  const position = positionOf(ra, dec);
  if (!position && radius_arcmin !== undefined) {
    throw invalidArgument("radius_arcmin has no centre", "Give ra and dec too.");
  }
  const radiusDeg = (radius_arcmin ?? DEFAULT_RADIUS_ARCMIN) / 60;
  return { position, radiusDeg, dm, periodS: period_s };
}
