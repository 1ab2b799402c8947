import { brief } from "../../../candidates/candidate.ts";
import type { PeriodicHit } from "../../../candidates/detection.ts";
import { invalidArgument } from "../../../errors.ts";
import { durationS } from "../../../observation/observation.ts";
import { countDistinctDms } from "../../planning/dm_plan.ts";
import type { Method, PlanContext } from "../method.ts";
import { LEAST_SAMPLES, LEAST_TURNS, periodRange } from "../periods.ts";
import { type FourierPass, type FourierSettings, fourierSettingsSchema } from "./settings.ts";

// In less time no known orbit moves a signal by a Fourier bin.
const LEAST_DRIFT_LENGTH_S = 8;

function planPasses({ wishes, observation, gaps }: PlanContext): FourierPass[] {
  const { numHarmonics, numSegments = 1, wmax = 0 } = wishes;
  const zmax = wishes.zmax ?? (durationS(observation) < LEAST_DRIFT_LENGTH_S ? 0 : 50);
  const steady = { zmax: 0, wmax: 0, numHarmonics: numHarmonics ?? 16, numSegments: 1 };
  const drifting = { zmax, wmax, numHarmonics: numHarmonics ?? 8, numSegments: 1 };
  const drifts = drifting.zmax > 0 || drifting.wmax > 0;
  if (!drifts) {
    const why = wishes.zmax === 0 ? "zmax is 0" : "the file is too short for an orbit to matter";
    gaps.push({ what: "accelerated signals, as from tight binaries", why });
  }
  // With equal harmonics the drifting pass holds the steady one.
  const whole = !drifts ? [steady] : numHarmonics ? [drifting] : [steady, drifting];
  return numSegments > 1 ? [...whole, { ...whole[whole.length - 1], numSegments }] : whole;
}

function plan(context: PlanContext): FourierSettings | null {
  const { wishes, observation, gaps } = context;
  const { numSegments = 1, mode } = wishes;
  const { minPeriodS, maxPeriodS, shortestS, longestS, isPossible } = periodRange(context);
  if (minPeriodS >= maxPeriodS) {
    throw invalidArgument(
      `the periods run from ${minPeriodS} to ${maxPeriodS} s`,
      "Give max_period_s above min_period_s.",
    );
  }
  const why = `the file has ${observation.numSamples} samples over ${
    brief(durationS(observation))
  } s`;
  if (mode === "periodic" && !isPossible) {
    throw invalidArgument(
      `no period in the range can be searched: ${why}`,
      "Use mode single_pulse, or a longer file.",
    );
  }
  if (mode === "single_pulse" || !isPossible) {
    gaps.push({
      what: "periodic signals",
      why: mode === "single_pulse" ? "mode is single_pulse" : why,
    });
    return null;
  }
  if (observation.numSamples / numSegments < LEAST_SAMPLES) {
    throw invalidArgument(
      `${numSegments} segments would be too short: ${why}`,
      "Ask for fewer segments.",
    );
  }
  gaps.push({
    what: `periods under ${brief(shortestS)} s`,
    why: shortestS > minPeriodS ? "they span fewer than 2 samples" : "outside the range",
  }, {
    what: `periods over ${brief(longestS)} s`,
    why: longestS < maxPeriodS
      ? `the file holds fewer than ${LEAST_TURNS} turns of them`
      : "outside the range",
  });
  return {
    minHz: 1 / longestS,
    maxHz: 1 / shortestS,
    passes: planPasses(context),
  };
}

/** Sums of harmonics in the whitened spectrum. */
export const fourier: Method<FourierSettings> = {
  finds: "pulsars",
  settings: fourierSettingsSchema,
  plan,
  search: async (series, settings) => (await import("./search.ts")).searchSpectra(series, settings),
  // Each octave of frequency gets an equal share of the false alarms, so slow pulsars pay for few trials.
  logTrials(hit: PeriodicHit, { minHz, maxHz, passes }, observation, dmPasses) {
    const topHz = hit.frequencyHz * hit.numHarmonics;
    const sums = passes.reduce((sum, pass) => sum + 1 + Math.log2(pass.numHarmonics), 0);
    const octaves = Math.max(1, Math.log2(maxHz / minHz));
    const bins = 4 * topHz * durationS(observation);
    const dms = countDistinctDms(dmPasses, observation, 0.5 / topHz);
    return Math.log(sums * octaves * bins * dms * hit.numDrifts);
  },
};
