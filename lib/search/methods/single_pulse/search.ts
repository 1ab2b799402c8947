import { MAX_PULSES, searchBoxcars } from "../../../signal/pulses/boxcar.ts";
import type { Hits, Series } from "../method.ts";

export function searchPulses(
  { samples, sampleTimeS, downsample, dm }: Series,
  { thresholdSigma, maxWidthS }: { thresholdSigma: number; maxWidthS: number },
): Hits {
  const limits = { thresholdSigma, maxWidthSamples: maxWidthS / sampleTimeS };
  const pulses = searchBoxcars(samples, limits).map((pulse) => ({
    method: "single_pulse",
    dm,
    sigma: pulse.sigma,
    // A raw sample stands for the time of its centre.
    timeS: (pulse.firstSample + pulse.widthSamples / 2 - 0.5 / downsample) * sampleTimeS,
    widthS: pulse.widthSamples * sampleTimeS,
  }));
  const isCut = pulses.length >= MAX_PULSES;
  return { pulses, crowded: isCut ? [`only a DM's ${MAX_PULSES} strongest pulses are kept`] : [] };
}
