import { z } from "zod";
import { invalidArgument, quote } from "../lib/errors.ts";
import { parseSexagesimal, type SkyPosition } from "../lib/observation/sky.ts";

export const ra = z.string().trim().optional().describe("J2000: hh:mm:ss, or degrees");
export const dec = z.string().trim().optional().describe("dd:mm:ss, or degrees");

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
