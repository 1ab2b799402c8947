import { z } from "zod";
import { SECONDS_PER_DAY } from "../signal/constants.ts";

/** An MJD in two parts, since one double holds it only to about a microsecond. */
export const epochSchema = z.object({ day: z.number(), fraction: z.number() });
export type Epoch = z.infer<typeof epochSchema>;

/** Decimal text keeps all its digits. */
export function epochOf(mjd: number | string): Epoch {
  const day = Math.floor(Number(mjd));
  const [, whole, decimals] = /^(\d+)(\.\d+)$/.exec(typeof mjd === "string" ? mjd : "") ?? [];
  return whole
    ? { day: Number(whole), fraction: Number(decimals) }
    : { day, fraction: Number(mjd) - day };
}

export function mjdOf({ day, fraction }: Epoch): number {
  return day + fraction;
}

export function epochAfter({ day, fraction }: Epoch, seconds: number): Epoch {
  const later = epochOf(fraction + seconds / SECONDS_PER_DAY);
  return { day: day + later.day, fraction: later.fraction };
}

export function secondsBetween(from: Epoch, to: Epoch): number {
  return (to.day - from.day + (to.fraction - from.fraction)) * SECONDS_PER_DAY;
}
