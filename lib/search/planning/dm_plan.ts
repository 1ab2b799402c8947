import { z } from "zod";
import { CodedError } from "../../errors.ts";
import type { Observation } from "../../observation/observation.ts";
import { FWHM_PER_SIGMA } from "../../signal/constants.ts";
import {
  type Band,
  channelSmearS,
  type SampledBand,
  sweepS,
} from "../../signal/dedispersion/dispersion.ts";

export const MAX_DM_TRIALS = 100_000;
const LEAST_SERIES_SAMPLES = 1024;
/** By the pulse's width at half maximum. The second keeps millisecond pulsars at low DM in reach. */
export const ALLOWED_LOSSES = [{ widthS: 5e-4, loss: 0.05 }, { widthS: 1e-4, loss: 0.2 }];
/** Over the mean smearing: the sweep is curved, and delays round differently from trial to trial. */
const WORST_EXCESS = 1.2;
/** A new pass begins where the step can grow by this much, unless it would hold very few trials. */
const STEP_GROWTH = 1.3;
const LEAST_PASS_DMS = 8;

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

/** Down to two digits, so that DMs read well. */
function roundStep(step: number): number {
  const scale = 10 ** (Math.floor(Math.log10(step)) - 1);
  return Number((Math.floor(step / scale) * scale).toPrecision(2));
}

/** In s², of a pulse dedispersed at its own DM and at full resolution. */
function ownVariance(band: SampledBand, dm: number, widthS: number): number {
  const smearS = channelSmearS(band, (band.numChannels - 1) / 2, dm);
  return (widthS / FWHM_PER_SIGMA) ** 2 + (smearS ** 2 + 2 * band.sampleTimeS ** 2) / 12;
}

/** A longer sample blurs by itself, twice as delays are rounded, and a little in shared subbands. */
function downsamplingVariance(band: SampledBand, downsample: number): number {
  return WORST_EXCESS * 3.3 * (downsample ** 2 - 1) * band.sampleTimeS ** 2 / 12;
}

/** Midway between two trials. */
function stepVariance(band: Band, dmStep: number): number {
  return WORST_EXCESS * sweepS(band, dmStep / 2) ** 2 / 12;
}

/** The most of its S/N that a pulse loses to a pass; S/N goes as the fourth root of the variance. */
export function worstLoss(band: SampledBand, pass: DmPass, widthS: number): number {
  const added = downsamplingVariance(band, pass.downsample) + stepVariance(band, pass.dmStep);
  return 1 - (1 + added / ownVariance(band, pass.dmLow, widthS)) ** -0.25;
}

/** The coarsest step and samples that keep to `ALLOWED_LOSSES` from a DM up. */
function coarsestAt(
  band: SampledBand,
  dm: number,
  factors: number[],
): Pick<DmPass, "dmStep" | "downsample"> {
  const allowed = Math.min(
    ...ALLOWED_LOSSES.map(({ widthS, loss }) =>
      ownVariance(band, dm, widthS) * ((1 - loss) ** -4 - 1)
    ),
  );
  // The work is least when the two share what is allowed equally.
  const downsample = factors.findLast((factor) =>
    downsamplingVariance(band, factor) <= allowed / 2
  )!;
  const left = allowed - downsamplingVariance(band, downsample);
  return { downsample, dmStep: roundStep(Math.sqrt(left / stepVariance(band, 1))) };
}

/** Passes of rising step and downsampling, as coarse as the S/N that they may lose allows. */
export function planDmPasses(
  observation: Observation,
  range: DmRange,
  downsamplings: number[],
): DmPass[] {
  const factors = [1];
  for (const factor of downsamplings) {
    const isWorthAPass = factor >= 1.9 * factors[factors.length - 1];
    if (isWorthAPass && observation.numSamples / factor >= LEAST_SERIES_SAMPLES) {
      factors.push(factor);
    }
  }
  const at = (dm: number): Pick<DmPass, "dmStep" | "downsample"> => {
    const { downsample, dmStep } = coarsestAt(observation, dm, factors);
    return { downsample, dmStep: range.step ?? dmStep };
  };
  const passes: DmPass[] = [{ dmLow: range.low, numDms: 1, ...at(range.low) }];
  for (let total = 1; total <= MAX_DM_TRIALS; total++) {
    const pass = passes[passes.length - 1], dm = pass.dmLow + (pass.numDms - 1) * pass.dmStep;
    // A given step stays inside the range; a planned one comes within half a step of its top.
    if (range.high - dm < pass.dmStep * (range.step ? 1 - 1e-6 : 0.5)) return passes;
    const next = at(dm);
    const isWorthAPass = next.dmStep >= STEP_GROWTH * pass.dmStep &&
      at(dm + LEAST_PASS_DMS * next.dmStep).downsample === next.downsample;
    if (next.downsample === pass.downsample && !isWorthAPass) pass.numDms++;
    else {
      const dmLow = Number((dm + Math.min(pass.dmStep, next.dmStep)).toFixed(6));
      passes.push({ dmLow, numDms: 1, ...next });
    }
  }
  const remedy = "Narrow the DM range, or give a larger dm_step.";
  throw new CodedError(
    "SEARCH_TOO_LARGE",
    `the plan has more than ${MAX_DM_TRIALS} DM trials`,
    remedy,
  );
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
