import { z } from "zod";
import type { Profile } from "../lib/config/variables.ts";

/** Every profile but `core`, which stays as the Python server had it. */
export const WORKING_PROFILES: Exclude<Profile, "all">[] = [
  "survey",
  "rfi_prep",
  "periodic",
  "single_pulse",
  "review_qc",
  "advanced",
];

export const dm = z.number().min(0).max(10_000).describe("pc/cm^3");

export const runId = z.string().trim();

export const barycenter = z.enum(["auto", "on", "off"]).default("auto")
  .describe("auto: where site and position allow");

export function outputPrefix(defaultPrefix: string): z.ZodDefault<z.ZodString> {
  // A refinement, as a pattern would be repeated in every tool's listed schema.
  return z.string().refine(
    (prefix) => /^[\w+][\w+.-]{0,127}$/.test(prefix) && !prefix.includes(".."),
    'expected 1 to 128 of A-Z a-z 0-9 _ + . - without ".." or a leading "-" or "."',
  ).default(defaultPrefix);
}

export const maybeNumber = z.number().nullable();
export const maybeText = z.string().nullable();
export const texts = z.array(z.string());

export const harmonicCount = z.int().min(1).max(32)
  .refine((count) => Number.isInteger(Math.log2(count)), "expected one of 1, 2, 4, 8, 16, 32")
  .describe("Harmonics summed: a power of 2");
export const sefdJy = z.number().min(1e-3).max(1e8).optional().describe("Gives mJy");
