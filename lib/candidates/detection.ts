import { z } from "zod";
import { durationS, type Observation } from "../observation/observation.ts";

/** A periodic signal that one method saw at one trial DM. */
export const periodicHitSchema = z.object({
  method: z.string(),
  dm: z.number(),
  /** These three hold at the middle of the stretch, in the search's frame. */
  frequencyHz: z.number(),
  frequencyDerivativeHzS: z.number(),
  frequencySecondDerivativeHzS2: z.number(),
  /** The stretch that was searched, as fractions of the observation. */
  startFraction: z.number(),
  endFraction: z.number(),
  /** Those that carry it. The narrower a pulse, the more: about 1 / (2 * duty cycle). */
  numHarmonics: z.number(),
  /** Summed over them, where noise gives 1 for each. A matched S/N adds half of its square. */
  power: z.number(),
  /** That noise gives as much in one trial. */
  logChance: z.number(),
  /** How many drifts of the frequency were tried: 1 without an acceleration search. */
  numDrifts: z.number(),
});
export type PeriodicHit = z.infer<typeof periodicHitSchema>;

/** A single pulse that one method saw at one trial DM. */
export const pulseHitSchema = z.object({
  method: z.string(),
  dm: z.number(),
  sigma: z.number(),
  /** The pulse's centre at the top of the band, from the file's start: topocentric for raw data. */
  timeS: z.number(),
  widthS: z.number(),
  /** Where it is not the whole band: from and to, as shares of the sweep from the top. */
  part: z.tuple([z.number(), z.number()]).optional(),
});
export type PulseHit = z.infer<typeof pulseHitSchema>;
export type Pulse = Omit<PulseHit, "method">;

/** What sets a threshold. */
export interface Trials {
  /** The log of how many chances the whole search gave noise to imitate a signal. */
  logTrials: number;
  /** How much lower the fixed floors lie, for a signal that was predicted. */
  allowanceSigma?: number;
}

export type Detection<Hit> = Hit & Trials;
export type PeriodicDetection = Detection<PeriodicHit>;

export function stretchS(hit: PeriodicHit, observation: Observation): number {
  return (hit.endFraction - hit.startFraction) * durationS(observation);
}

export function stretchMiddleS(hit: PeriodicHit, observation: Observation): number {
  return (hit.startFraction + hit.endFraction) / 2 * durationS(observation);
}
