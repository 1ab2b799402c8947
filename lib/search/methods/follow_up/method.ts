import { brief } from "../../../candidates/candidate.ts";
import { invalidArgument } from "../../../errors.ts";
import { durationS } from "../../../observation/observation.ts";
import { SPEED_OF_LIGHT_M_S } from "../../../signal/constants.ts";
import { sweepS } from "../../../signal/dedispersion/dispersion.ts";
import { countDistinctDms } from "../../planning/dm_plan.ts";
import type { Method, PlanContext } from "../method.ts";
import { periodRange } from "../periods.ts";
import { type FollowUpSettings, followUpSettingsSchema } from "./settings.ts";

/** To either side. This reaches about as far as a zmax of 300 does with 8 harmonics. */
const MOST_DRIFT_STEPS = 50;
const SAMPLES_PER_WIDTH = 8;
/** Peaks of noise for each period, drift and DM that the pulse can tell apart; by simulation. */
const TRIALS_PER_CELL = 100;
/** With fewer, one or two pulses of interference can make a faint fold. */
const MANY_TURNS = 30;

function plan(context: PlanContext): FollowUpSettings | null {
  const { wishes: { target }, observation, gaps } = context;
  if (!target) return null;
  const { minHz, maxHz, maxAccelerationMS2 } = target, lengthS = durationS(observation);
  const { shortestS, longestS, isPossible } = periodRange(context);
  if (!isPossible || 1 / maxHz < shortestS || 1 / minHz > longestS) {
    throw invalidArgument(
      `a period of ${brief(1 / minHz)} s cannot show in ${brief(lengthS)} s of data ` +
        `sampled every ${brief(observation.sampleTimeS)} s`,
      "Give a longer or more finely sampled observation.",
    );
  }
  const widthS = Math.max(target.widthS, observation.sampleTimeS);
  // One step bows the pulse's path by its width.
  const stepMS2 = 8 * widthS * SPEED_OF_LIGHT_M_S / lengthS ** 2;
  const steps = Math.min(MOST_DRIFT_STEPS, Math.round(maxAccelerationMS2 / stepMS2));
  gaps.push({
    what: `periods outside ${(1 / maxHz).toPrecision(7)} to ${(1 / minHz).toPrecision(7)} s, ` +
      `accelerations over ${brief((steps + 0.5) * stepMS2)} m/s², and single pulses`,
    why: "only the candidate's surroundings were searched",
  });
  const driftsHzS = Array.from(
    { length: 2 * steps + 1 },
    (_, at) => (at - steps) * stepMS2 * minHz / SPEED_OF_LIGHT_M_S,
  );
  return { ...target, widthS, driftsHzS };
}

/** Folds around a signal that was seen before. Its few trials let a fainter one count. */
export const followUp: Method<FollowUpSettings> = {
  finds: "pulsars",
  settings: followUpSettingsSchema,
  allowanceSigma: ({ minHz }, observation) => minHz * durationS(observation) < MANY_TURNS ? 0 : 1.5,
  plan,
  dmPasses({ widthS }, observation, { low, high }) {
    const numDms = Math.max(1, Math.ceil(sweepS(observation, high - low) / widthS));
    const dmStep = (high - low) / numDms;
    const downsample = Math.floor(widthS / SAMPLES_PER_WIDTH / observation.sampleTimeS) || 1;
    return [{ dmLow: low + dmStep / 2, dmStep, numDms, downsample }];
  },
  search: async (series, settings) => (await import("./search.ts")).searchNear(series, settings),
  logTrials(_hit, { minHz, maxHz, widthS, driftsHzS }, observation, passes) {
    const periods = 1 + (maxHz / minHz - 1) * durationS(observation) / widthS;
    const dms = countDistinctDms(passes, observation, widthS);
    return Math.log(TRIALS_PER_CELL * periods * driftsHzS.length * dms);
  },
};
