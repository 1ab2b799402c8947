import { boxWidths, limitPulses, measureBoxNoise } from "./box_noise.ts";
import {
  measureTrain,
  MOST_DUTY,
  type PulseTrain,
  refineTrain,
  removeTrain,
} from "./pulse_train.ts";
import { finestBinS, periodForBinS } from "./resolution.ts";
import { foldAtAllPeriods, LEAST_BINS } from "./transform.ts";
import { WeightedSeries } from "./weighting.ts";

/** Peaks are found in coarse bins, and then measured in the finest. */
const LEAST_PEAK_SNR = 5.3;
const LEAST_SNR = 6;
// One burst would show at every period, and one spectral line at every multiple of its own. A slow
// pulsar near the threshold has neither a pulse nor a harmonic as strong as these.
const MOST_PULSE_SNR = 5.5;
const MOST_LINE_POWER = 12;
/** With this S/N in spite of those limits a signal is no accident, and counts in full. */
const SURE_SNR = 9;
/** For each length of bin, so that stray pulses, which show at long periods, crowd out no others. */
const MAX_PEAKS = 40;
export const MAX_TRAINS = 8;

export interface FoldingRange {
  sampleTimeS: number;
  minPeriodS: number;
  maxPeriodS: number;
  /** Ranges of frequency to leave out, in Hz. */
  zapped?: [number, number][];
}

export interface FoldingPeak {
  periodS: number;
  /** Of the best boxcar. */
  widthS: number;
  snr: number;
}

const bySnr = (a: { snr: number }, b: { snr: number }): number => b.snr - a.snr;

function addUp(series: Float32Array, factor: number): Float32Array {
  const sums = new Float32Array(Math.floor(series.length / factor));
  for (let at = 0, from = 0; at < sums.length; at++) {
    let sum = 0;
    for (const end = from + factor; from < end; from++) sum += series[from];
    sums[at] = sum;
  }
  return sums;
}

/** Strongest first. Samples are added in pairs as the period grows; `factor` says how many. */
function findPeaks(
  series: Float32Array,
  noise: Map<number, number>,
  { sampleTimeS, minPeriodS, maxPeriodS }: FoldingRange,
): { period: number; snr: number; factor: number }[] {
  let peaks: ReturnType<typeof findPeaks> = [];
  for (let factor = 1, fromS = minPeriodS; fromS < maxPeriodS; factor *= 2) {
    const binS = factor * sampleTimeS;
    const toS = Math.min(maxPeriodS, periodForBinS(2 * binS));
    const [from, to] = [Math.max(LEAST_BINS, Math.floor(fromS / binS)), Math.ceil(toS / binS)];
    if (fromS < toS && from < to) {
      const sigmaOf = (width: number): number => noise.get(width * factor)!;
      const found = foldAtAllPeriods(series, [from, to], sigmaOf, LEAST_PEAK_SNR)
        .sort(bySnr).slice(0, MAX_PEAKS);
      peaks = peaks.concat(
        found.map(({ period, snr }) => ({ period: period * factor, snr, factor })),
      );
    }
    [series, fromS] = [addUp(series, 2), Math.max(fromS, toS)];
  }
  return peaks.sort(bySnr);
}

/**
 * The pulse trains in a series, by the fast folding algorithm. Each is taken out before the next is
 * measured, so that its harmonics and side lobes are not listed. A period may lie under the range.
 */
export function searchByFolding(samples: Float32Array, range: FoldingRange): FoldingPeak[] {
  const factor = Math.max(1, Math.floor(finestBinS(range.minPeriodS) / range.sampleTimeS));
  const sampleTimeS = factor * range.sampleTimeS;
  const weighted = new WeightedSeries(
    addUp(samples, factor),
    range.zapped?.map(([lowHz, highHz]) => [lowHz * sampleTimeS, highHz * sampleTimeS]),
  );
  const limited = weighted.samples(MOST_LINE_POWER);
  const noise = measureBoxNoise(limited, boxWidths(MOST_DUTY * range.maxPeriodS / sampleTimeS));
  if (![...noise.values()].every((sigma) => sigma > 0)) return [];
  limitPulses(limited, noise, MOST_PULSE_SNR);
  let whole: Float32Array | undefined;
  const trains: PulseTrain[] = [];
  for (const peak of findPeaks(limited, noise, { ...range, sampleTimeS })) {
    const { snr, width } = measureTrain(limited, peak.period, noise);
    if (snr < LEAST_PEAK_SNR) continue;
    let train = refineTrain(limited, peak.period, noise, Math.max(peak.factor, width / 2));
    if (train.snr < LEAST_SNR) continue;
    if (train.snr >= SURE_SNR) {
      train = refineTrain(whole ??= weighted.samples(), train.period, noise, train.width / 2);
      removeTrain(whole, train);
    }
    removeTrain(limited, train);
    if (trains.push(train) === MAX_TRAINS) break;
  }
  return trains.sort(bySnr).map(({ period, width, snr }) => (
    { periodS: period * sampleTimeS, widthS: width * sampleTimeS, snr }
  ));
}
