import type { PeriodicHit } from "../../../candidates/detection.ts";
import { MAX_TRAINS, searchByFolding } from "../../../signal/fast_folding/search.ts";
import { logChanceOfSigma } from "../../../signal/statistics/significance.ts";
import type { Hits, Series } from "../method.ts";
import type { FastFoldingSettings } from "./settings.ts";

export function searchFolds(series: Series, settings: FastFoldingSettings): Hits {
  const { samples, sampleTimeS, dm } = series;
  const zapped = series.zapped.map((
    { frequencyHz, widthHz },
  ): [number, number] => [frequencyHz - widthHz / 2, frequencyHz + widthHz / 2]);
  const peaks = searchByFolding(samples, { ...settings, sampleTimeS, zapped });
  const periodic = peaks.filter(({ periodS }) => periodS >= settings.shortestListedS)
    .map(({ periodS, widthS, snr }): PeriodicHit => {
      const numHarmonics = Math.round(periodS / widthS / 2);
      // The noise was measured in this many boxcars; few fatten the tail.
      const freedom = samples.length * sampleTimeS / widthS;
      return {
        method: "fast_folding",
        dm,
        frequencyHz: 1 / periodS,
        frequencyDerivativeHzS: 0,
        frequencySecondDerivativeHzS2: 0,
        startFraction: 0,
        endFraction: 1,
        numHarmonics,
        power: numHarmonics + snr ** 2 / 2,
        logChance: logChanceOfSigma(Math.sqrt(freedom * Math.log1p(snr ** 2 / freedom))),
        numDrifts: 1,
      };
    });
  const isCut = peaks.length >= MAX_TRAINS;
  const crowded = isCut ? [`fast folding keeps a series' ${MAX_TRAINS} strongest signals`] : [];
  return { periodic, crowded };
}
