import { z } from "zod";
import type { PeriodicHit } from "../../../candidates/detection.ts";
import { logChanceOfPower } from "../../../signal/statistics/significance.ts";

const passSchema = z.object({
  zmax: z.number(),
  wmax: z.number(),
  numHarmonics: z.int(),
  /** The series is cut into this many equal pieces, each searched alone. */
  numSegments: z.int(),
});
export type FourierPass = z.infer<typeof passSchema>;

export const fourierSettingsSchema = z.object({
  /** The range of fundamental frequencies. */
  minHz: z.number(),
  maxHz: z.number(),
  passes: z.array(passSchema),
});
export type FourierSettings = z.infer<typeof fourierSettingsSchema>;

type Peak = Pick<PeriodicHit, `frequency${string}` & keyof PeriodicHit | "numHarmonics" | "power">;

/** `levelBins` measured the noise level that whitening divided by; few fatten the tail. */
export function toFourierHit(
  peak: Peak,
  { zmax, wmax, numSegments }: FourierPass,
  { dm, segment, levelBins }: { dm: number; segment: number; levelBins: number },
): PeriodicHit {
  const freedom = peak.numHarmonics * levelBins;
  return {
    ...peak,
    method: "fourier",
    dm,
    startFraction: segment / numSegments,
    endFraction: (segment + 1) / numSegments,
    logChance: logChanceOfPower(freedom * Math.log1p(peak.power / freedom), peak.numHarmonics),
    numDrifts: (1 + zmax / 2) * (1 + wmax / 20),
  };
}
