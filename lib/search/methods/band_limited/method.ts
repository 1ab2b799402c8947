import { z } from "zod";
import { brief } from "../../../candidates/candidate.ts";
import { hasBand } from "../../../observation/observation.ts";
import { channelDelayS, sweepS } from "../../../signal/dedispersion/dispersion.ts";
import { coarsePasses } from "../coarse_passes.ts";
import type { Method } from "../method.ts";
import { singlePulse } from "../single_pulse/method.ts";

const NUM_PARTS = 8;
const BIN_S = 1e-3;
/** From one trial DM to the next, the sweep across the lowest quarter grows by this many bins. */
const DM_STEP_BINS = 2;
/** Samples are added up when the smearing in a channel lasts this many. */
const SMEAR_BINS = 3;

const settings = z.object({
  thresholdSigma: z.number(),
  maxWidthS: z.number(),
  /** Of the parts, as shares of the sweep from the top. */
  edges: z.array(z.number()),
});
export type BandLimitedSettings = z.infer<typeof settings>;

/** Boxcars in seven quarters of the band, each of which overlaps half of the next. */
export const bandLimited: Method<BandLimitedSettings> = {
  finds: "bursts",
  settings,
  numParts: NUM_PARTS,
  plan(context) {
    const { observation, gaps } = context, { numChannels, sampleTimeS } = observation;
    const limits = singlePulse.plan({ ...context, gaps: [] });
    if (!limits || !hasBand(observation)) return null;
    if (numChannels < 2 * NUM_PARTS) {
      const why = `there are only ${numChannels} channels`;
      gaps.push({ what: "faint bursts in part of the band", why });
      return null;
    }
    const binS = brief(Math.max(BIN_S, sampleTimeS));
    gaps.push({
      what: `faint bursts in under an eighth of the band, or in part of it and under ${binS} s`,
      why: "quarters of the band are searched, at that resolution",
    });
    const edges = Array.from({ length: NUM_PARTS + 1 }, (_, at) => at * numChannels / NUM_PARTS)
      .map((edge) =>
        channelDelayS(observation, Math.round(edge) - 0.5, 1) / sweepS(observation, 1)
      );
    return { ...limits, edges };
  },
  dmPasses({ edges }, observation, range) {
    const binS = Math.max(BIN_S, observation.sampleTimeS);
    const stepS = DM_STEP_BINS * binS / (edges[NUM_PARTS] - edges[NUM_PARTS - 2]);
    return coarsePasses(observation, range, { binS, stepS, smearS: SMEAR_BINS * binS });
  },
  search: async (series, own) => (await import("./search.ts")).searchQuarters(series, own),
  logTrials: (...args) => Math.log(NUM_PARTS - 1) + singlePulse.logTrials(...args),
};
