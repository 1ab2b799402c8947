import { brief } from "../../../candidates/candidate.ts";
import type { PeriodicHit } from "../../../candidates/detection.ts";
import { durationS, type Observation } from "../../../observation/observation.ts";
import { finestBinS, longestBinS } from "../../../signal/fast_folding/resolution.ts";
import { countDistinctDms, type DmPass, type DmRange } from "../../planning/dm_plan.ts";
import { coarsePasses } from "../coarse_passes.ts";
import type { Method, PlanContext } from "../method.ts";
import { periodRange } from "../periods.ts";
import { type FastFoldingSettings, fastFoldingSettingsSchema } from "./settings.ts";

/** Here a pulse of 2% duty is one bin wide, and 16 summed harmonics find it as well. */
const SHORTEST_PERIOD_S = 0.2;
const LEAST_TURN_SAMPLES = 32;
/** From one trial DM to the next, the sweep grows by this many bins of the shortest period. */
const DM_STEP_BINS = 3;
/** Peaks of noise for each period, phase and DM that the pulse can tell apart; by simulation. */
const TRIALS_PER_CELL = 90;

function plan(context: PlanContext): FastFoldingSettings | null {
  const { wishes, observation, gaps } = context;
  const { shortestS, longestS, isPossible } = periodRange(context);
  if (wishes.mode === "single_pulse" || !isPossible) return null;
  const fromS = Math.max(
    shortestS,
    SHORTEST_PERIOD_S,
    LEAST_TURN_SAMPLES * observation.sampleTimeS,
  );
  if (fromS > shortestS) {
    gaps.push({
      what: `faint, narrow pulses at periods under ${brief(Math.min(fromS, longestS))} s`,
      why: "only harmonics are summed there, with no fast folding",
    });
  }
  if (fromS >= longestS) return null;
  return { minPeriodS: fromS, maxPeriodS: longestS, shortestListedS: shortestS };
}

function dmPasses(
  { minPeriodS }: FastFoldingSettings,
  observation: Observation,
  range: DmRange,
): DmPass[] {
  const stepS = DM_STEP_BINS * Math.max(longestBinS(minPeriodS), observation.sampleTimeS);
  return coarsePasses(observation, range, { binS: finestBinS(minPeriodS), stepS, smearS: stepS });
}

/** Folds at every period, for slow pulsars and narrow pulses. */
export const fastFolding: Method<FastFoldingSettings> = {
  finds: "pulsars",
  settings: fastFoldingSettingsSchema,
  plan,
  dmPasses,
  secondsPerSeries: (observation) => 0.01 + 3e-4 * durationS(observation),
  search: async (series, settings) => (await import("./search.ts")).searchFolds(series, settings),
  // Each octave of period and of width gets an equal share of the false alarms.
  logTrials({ frequencyHz, numHarmonics }: PeriodicHit, settings, observation, passes) {
    const widthS = 1 / (2 * numHarmonics * frequencyHz);
    const octaves = Math.max(1, Math.log2(settings.maxPeriodS / settings.minPeriodS));
    const [periods, phases] = [durationS(observation) / widthS, 2 * numHarmonics];
    const dms = countDistinctDms(passes, observation, widthS);
    return Math.log(TRIALS_PER_CELL * octaves * periods * phases * dms);
  },
};
