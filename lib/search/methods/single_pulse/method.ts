import { z } from "zod";
import { brief } from "../../../candidates/candidate.ts";
import { durationS } from "../../../observation/observation.ts";
import type { Method } from "../method.ts";

const settings = z.object({ thresholdSigma: z.number(), maxWidthS: z.number() });
export type SinglePulseSettings = z.infer<typeof settings>;

/** Boxcars on the whole band's series. */
export const singlePulse: Method<SinglePulseSettings> = {
  finds: "bursts",
  settings,
  plan({ wishes, observation, gaps }) {
    if (wishes.mode === "periodic") {
      gaps.push({ what: "single pulses", why: "mode is periodic" });
      return null;
    }
    const maxWidthS = Math.max(observation.sampleTimeS, Math.min(0.1, durationS(observation) / 20));
    gaps.push({ what: `pulses much wider than ${brief(maxWidthS)} s`, why: "no boxcar is wider" });
    return { thresholdSigma: 5.5, maxWidthS };
  },
  search: async (series, own) => (await import("./search.ts")).searchPulses(series, own),
  logTrials(_hit, _settings, { numSamples }, passes) {
    const series = passes.reduce((sum, pass) => sum + pass.numDms / pass.downsample, 0);
    // The wider boxcars add about as many independent trials again.
    return Math.log(2 * series * numSamples);
  },
};
