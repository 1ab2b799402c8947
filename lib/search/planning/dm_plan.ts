import { z } from "zod";
import { CodedError } from "../../errors.ts";
import type { Observation } from "../../observation/observation.ts";
import { type Band, channelSmearS, sweepS } from "../../signal/dedispersion/dispersion.ts";

export const MAX_DM_TRIALS = 100_000;
const LEAST_SERIES_SAMPLES = 1024;

/** The trial DMs `dmLow + i * dmStep`. */
export const dmPassSchema = z.object({
  dmLow: z.number(),
  dmStep: z.number(),
  numDms: z.int(),
  downsample: z.int(),
});
export type DmPass = z.infer<typeof dmPassSchema>;

export function trialDms({ dmLow, dmStep, numDms }: DmPass): number[] {
  return Array.from({ length: numDms }, (_, index) => Number((dmLow + index * dmStep).toFixed(6)));
}

/** How many of the trials differ, to a signal that is this sharp in time. */
export function countDistinctDms(passes: DmPass[], band: Band, resolutionS: number): number {
  const span = passes.reduce((sum, pass) => sum + (pass.numDms - 1) * pass.dmStep, 0);
  return Math.min(
    passes.reduce((sum, pass) => sum + pass.numDms, 0),
    1 + sweepS(band, span) / resolutionS,
  );
}

export interface DmRange {
  low: number;
  high: number;
  /** Planned where absent. */
  step?: number;
}

/** Down to 1, 1.5, 2, 3, 5 or 7 times a power of ten, so that DMs read well. */
function roundStep(step: number): number {
  const scale = 10 ** Math.floor(Math.log10(step));
  return Number(
    ([7, 5, 3, 2, 1.5, 1].find((digit) => digit * scale <= step * 1.0001)! * scale).toPrecision(2),
  );
}

/**
 * Passes of rising step and downsampling. Samples are added up only while they stay under half of
 * the smearing inside a channel, and a DM between two trials smears by no more than is there anyway.
 */
export function planDmPasses(
  observation: Observation,
  range: DmRange,
  downsamplings: number[],
): DmPass[] {
  const { sampleTimeS, numSamples, numChannels } = observation;
  const smearPerDmS = channelSmearS(observation, (numChannels - 1) / 2, 1);
  const factors = [1];
  for (const factor of downsamplings) {
    const isWorthAPass = factor >= 1.9 * factors[factors.length - 1];
    if (isWorthAPass && numSamples / factor >= LEAST_SERIES_SAMPLES) factors.push(factor);
  }
  const passes: DmPass[] = [];
  let total = 0;
  for (let dm = range.low;;) {
    const downsample = factors.findLast((factor) => 2 * factor * sampleTimeS <= dm * smearPerDmS) ??
      1;
    const resolutionS = Math.hypot(downsample * sampleTimeS, dm * smearPerDmS);
    const dmStep = range.step ?? roundStep(2 * resolutionS / sweepS(observation, 1));
    // A pass ends where the smearing has about doubled.
    const nextDm = Math.max(2 * dm, 4 * sampleTimeS / smearPerDmS);
    const left = (range.high - dm) / dmStep;
    // A given step stays inside the range; a planned one comes within half a step of its top.
    const toTop = 1 + Math.max(0, range.step ? Math.floor(left + 1e-6) : Math.round(left));
    const numDms = Math.min(toTop, Math.ceil((nextDm - dm) / dmStep));
    passes.push({ dmLow: dm, dmStep, numDms, downsample });
    if ((total += numDms) > MAX_DM_TRIALS) {
      const remedy = "Narrow the DM range, or give a larger dm_step.";
      throw new CodedError(
        "SEARCH_TOO_LARGE",
        `the plan has more than ${MAX_DM_TRIALS} DM trials`,
        remedy,
      );
    }
    if (numDms === toTop) return passes;
    dm = Number((dm + numDms * dmStep).toFixed(6));
  }
}

/** Equal batches of at most `most` trials each. */
export function splitPass(pass: DmPass, most: number): DmPass[] {
  const size = Math.ceil(pass.numDms / Math.ceil(pass.numDms / Math.max(1, most)));
  return Array.from({ length: Math.ceil(pass.numDms / size) }, (_, index) => ({
    ...pass,
    dmLow: Number((pass.dmLow + index * size * pass.dmStep).toFixed(6)),
    numDms: Math.min(size, pass.numDms - index * size),
  }));
}
