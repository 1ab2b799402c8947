import type { PeriodicHit } from "../../../candidates/detection.ts";
import { foldNarrowRange } from "../../../signal/fast_folding/narrow_search.ts";
import { WeightedSeries } from "../../../signal/fast_folding/weighting.ts";
import { logChanceOfSigma } from "../../../signal/statistics/significance.ts";
import type { Hits, Series } from "../method.ts";
import type { FollowUpSettings } from "./settings.ts";

/** More than one, since interference in the range may outshine the signal. */
const MAX_PEAKS = 3;

export function searchNear({ samples, sampleTimeS, dm }: Series, settings: FollowUpSettings): Hits {
  let peaks = foldNarrowRange(new WeightedSeries(samples).samples(), { ...settings, sampleTimeS })
    .sort((a, b) => b.snr - a.snr);
  const periodic: PeriodicHit[] = [];
  while (peaks[0]?.snr > 0 && periodic.length < MAX_PEAKS) {
    const [{ frequencyHz, driftHzS, snr }] = peaks;
    const numHarmonics = Math.max(1, Math.round(1 / (2 * settings.widthS * frequencyHz)));
    periodic.push({
      ...{ method: "follow_up", dm, frequencyHz, numHarmonics, startFraction: 0, endFraction: 1 },
      frequencyDerivativeHzS: driftHzS,
      frequencySecondDerivativeHzS2: 0,
      power: numHarmonics + snr ** 2 / 2,
      logChance: logChanceOfSigma(snr),
      numDrifts: settings.driftsHzS.length,
    });
    const binHz = 1 / (samples.length * sampleTimeS);
    peaks = peaks.filter((peak) => Math.abs(peak.frequencyHz - frequencyHz) > binHz);
  }
  return { periodic };
}
