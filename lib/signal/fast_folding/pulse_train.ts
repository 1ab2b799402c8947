import { meanOf } from "../statistics/robust.ts";
import { runningTotals } from "./box_noise.ts";

export const MOST_DUTY = 0.2;
const MOST_DIVISOR = 64;
/** Among many stray pulses, some period always joins this many. */
const STRAY_PULSES = 3;

/** In samples. */
export interface PulseTrain {
  period: number;
  /** Of the first pulse's boxcar. */
  start: number;
  width: number;
  snr: number;
}

/** The sum of the `count` samples from `start` on, and of those a whole number of periods away. */
function fold(series: Float32Array, period: number, start: number, count: number): Float64Array {
  const sums = new Float64Array(count);
  for (let turn = -2; start + turn * period < series.length; turn++) {
    const first = Math.round(start + turn * period);
    const end = Math.min(count, series.length - first);
    for (let at = Math.max(0, -first); at < end; at++) sums[at] += series[first + at];
  }
  return sums;
}

/** The S/N without what the brightest few turns have over the next, beyond one sigma. */
function steadySnr(series: Float32Array, train: PulseTrain, sigma: number): number {
  const { period, start, width, snr } = train;
  const pulses = new Float64Array(Math.floor((series.length - start - width) / period) + 1)
    .map((_, turn) => {
      const first = Math.round(start + turn * period);
      return meanOf(series, first, first + width) * width / sigma;
    }).sort();
  const [next, ...brightest] = pulses.subarray(-1 - Math.min(STRAY_PULSES, pulses.length >> 1));
  const excess = brightest.reduce((sum, pulse) => sum + Math.max(0, pulse - next - 1), 0);
  return snr - excess / Math.sqrt(series.length / period);
}

/** The best boxcar on a plain fold at one period. */
export function measureTrain(
  series: Float32Array,
  period: number,
  noise: Map<number, number>,
): PulseTrain {
  const totals = runningTotals(fold(series, period, 0, Math.ceil(period * (1 + MOST_DUTY)) + 1));
  let best = { period, start: 0, width: 1, snr: 0 };
  for (const [width, sigma] of noise) {
    if (width > MOST_DUTY * period) break;
    let start = 0, most = 0;
    for (let at = 0; at < period; at += 1 + (width >> 3)) {
      const sum = totals[at + width] - totals[at];
      if (sum > most) [start, most] = [at, sum];
    }
    const snr = most / sigma / Math.sqrt(series.length / period);
    if (snr > best.snr) best = { period, start, width, snr };
  }
  return { ...best, snr: steadySnr(series, best, noise.get(best.width)!) };
}

/**
 * Sharpens the period, from an error of `driftSamples` over the whole series. A faster signal also
 * shows at multiples of its period, so whole fractions of the period are tried too.
 */
export function refineTrain(
  series: Float32Array,
  period: number,
  noise: Map<number, number>,
  driftSamples: number,
): PulseTrain {
  let best = measureTrain(series, period, noise);
  function tryPeriods(periods: number[]): void {
    for (const other of periods) {
      const train = measureTrain(series, other, noise);
      if (train.snr > best.snr) best = train;
    }
  }
  for (let drift = driftSamples; drift >= Math.max(0.5, best.width / 4); drift /= 2) {
    const step = drift * period / series.length;
    tryPeriods([best.period - step, best.period + step]);
  }
  const length = Math.min(MOST_DIVISOR, MOST_DUTY * period / best.width) - 1;
  // The fold holds all that is needed to tell which of them are worth a fold of their own.
  const totals = runningTotals(fold(series, best.period, best.start, Math.ceil(best.period) + 1));
  const pulseAt = (start: number): number =>
    totals[Math.round(start) + best.width] - totals[Math.round(start)];
  const repeats = (times: number): boolean =>
    meanOf(Array.from({ length: times }, (_, at) => pulseAt(at * best.period / times))) >
      pulseAt(0) / Math.sqrt(times);
  const divisors = Array.from({ length }, (_, at) => at + 2).filter(repeats);
  tryPeriods(divisors.map((divisor) => best.period / divisor));
  return best;
}

/** Takes the mean pulse, with its wings, out of every turn. */
export function removeTrain(series: Float32Array, { period, start, width }: PulseTrain): void {
  const wing = Math.min(2 * width + 2, Math.floor((period - width) / 2));
  const sums = fold(series, period, start - wing, width + 2 * wing);
  for (let turn = -2; start - wing + turn * period < series.length; turn++) {
    const first = Math.round(start - wing + turn * period);
    const end = Math.min(sums.length, series.length - first);
    for (let at = Math.max(0, -first); at < end; at++) {
      series[first + at] -= sums[at] * period / series.length;
    }
  }
}
