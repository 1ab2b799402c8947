import { flatten } from "./baseline.ts";
import { median, robustSigma } from "../statistics/robust.ts";

export const MAX_PULSES = 300;
const MIN_CHUNK_SAMPLES = 32;
const NOISE_PROBES = 4096;
const NOISE_CLIP_SIGMAS = 3.5;
/** The rms of a Gaussian that is cut there. */
const CLIPPED_RMS = 0.99694;
/** Within its best boxcar. A scattered pulse has this much, a Gaussian less. */
const PEAK_OVER_MEAN = 1.75;

interface Noise {
  mean: number;
  sigma: number;
}

export interface BoxcarPulse {
  firstSample: number;
  widthSamples: number;
  sigma: number;
}

/** Boxcar sums at up to `most` even places, which do not overlap. */
function probeSums(values: Float32Array, width: number, most: number): Float64Array {
  const sums = new Float64Array(Math.min(most, values.length / width | 0));
  const stride = values.length / sums.length | 0;
  for (let probe = 0, first = 0; probe < sums.length; probe++, first += stride) {
    let sum = 0;
    for (let at = 0; at < width; at++) sum += values[first + at];
    sums[probe] = sum;
  }
  return sums;
}

function withoutOutliers(values: Float64Array, guess: Noise): Noise {
  const limit = NOISE_CLIP_SIGMAS * guess.sigma;
  let sum = 0, squares = 0, count = 0;
  for (let at = 0; at < values.length; at++) {
    const offset = values[at] - guess.mean;
    if (Math.abs(offset) > limit) continue;
    sum += offset;
    squares += offset * offset;
    count++;
  }
  const variance = Math.max(0, squares / count - (sum / count) ** 2);
  return { mean: guess.mean + sum / count, sigma: Math.sqrt(variance) / CLIPPED_RMS };
}

/**
 * What a boxcar gives between pulses: that of white noise, unless the data show otherwise. Red noise
 * raises the scatter, and a bright pulsar lifts the baseline, which lowers the mean.
 */
function boxcarNoise(values: Float32Array, width: number, white: number): Noise {
  const [sums, few] = [probeSums(values, width, NOISE_PROBES), probeSums(values, width, 127)];
  const middle = median(few);
  const guess = { mean: middle, sigma: robustSigma(few.map((sum) => sum - middle)) };
  const { mean, sigma } = withoutOutliers(sums, withoutOutliers(sums, guess));
  const error = sigma / Math.sqrt(sums.length);
  return {
    mean: Math.abs(mean) > 4 * error ? mean : 0,
    // A measured scatter errs on the high side, but only once it is clearly not that of white noise.
    sigma: Math.max(white, sigma + (sigma > white + 2 * error ? error : -error)),
  };
}

/** The start and sum of the best boxcar in each stretch that stays above the threshold. */
function findPeaks(values: Float32Array, width: number, threshold: number): [number, number][] {
  const peaks: [number, number][] = [];
  let sum = 0, best = 0, bestFirst = -1;
  for (let at = 0; at < width; at++) sum += values[at];
  for (let first = 0, last = values.length - width | 0; first <= last; first++) {
    if (sum >= threshold) {
      if (bestFirst < 0 || sum > best) {
        best = sum;
        bestFirst = first;
      }
    } else if (bestFirst >= 0) {
      peaks.push([bestFirst, best]);
      bestFirst = -1;
    }
    if (first < last) sum += values[first + width] - values[first];
  }
  if (bestFirst >= 0) peaks.push([bestFirst, best]);
  return peaks;
}

function addPairs(values: Float32Array): Float32Array {
  const count = values.length >> 1;
  for (let at = 0; at < count; at++) values[at] = values[2 * at] + values[2 * at + 1];
  return values.subarray(0, count);
}

/** Whether a pulse touches a stronger one or is its wing, and is no spike on top of it. */
function isPartOf(pulse: BoxcarPulse, stronger: BoxcarPulse, thresholdSigma: number): boolean {
  const pedestal = stronger.sigma * Math.sqrt(pulse.widthSamples / stronger.widthSamples);
  if (pulse.sigma > PEAK_OVER_MEAN * pedestal + thresholdSigma) return false;
  const wing = pulse.sigma < stronger.sigma / 4 ? 2 * stronger.widthSamples : 0;
  return stronger.firstSample - wing <= pulse.firstSample + pulse.widthSamples &&
    pulse.firstSample <= stronger.firstSample + stronger.widthSamples + wing;
}

function distinct(pulses: BoxcarPulse[], thresholdSigma: number): BoxcarPulse[] {
  const kept: BoxcarPulse[] = [];
  for (const pulse of pulses.sort((a, b) => b.sigma - a.sigma)) {
    if (kept.some((other) => isPartOf(pulse, other, thresholdSigma))) continue;
    if (kept.push(pulse) === MAX_PULSES) break;
  }
  return kept;
}

/** Boxcars of 1, 2, 3, 4, 6, 8, 12, ... samples. `scratch` is at least as long as the series. */
export function searchBoxcars(
  series: Float32Array,
  scratch: Float32Array,
  { thresholdSigma, maxWidthSamples }: { thresholdSigma: number; maxWidthSamples: number },
): BoxcarPulse[] {
  const widest = Math.max(1, Math.floor(Math.min(maxWidthSamples, series.length / 16)));
  let values = scratch.subarray(0, series.length);
  if (!flatten(series, values, Math.max(MIN_CHUNK_SAMPLES, widest))) return [];
  const pulses: BoxcarPulse[] = [];
  // Wide boxcars run on a shortened series, in steps of at most a quarter of their width.
  for (let step = 1; step === 1 || 4 * step <= widest; step *= 2, values = addPairs(values)) {
    for (const width of step === 1 ? [1, 2, 3, 4, 6] : [4, 6]) {
      const widthSamples = width * step;
      if (widthSamples > widest) break;
      const { mean, sigma } = boxcarNoise(values, width, Math.sqrt(widthSamples));
      for (const [first, sum] of findPeaks(values, width, mean + thresholdSigma * sigma)) {
        pulses.push({ firstSample: first * step, widthSamples, sigma: (sum - mean) / sigma });
      }
    }
  }
  return distinct(pulses, thresholdSigma);
}
