import { flatten } from "./baseline.ts";
import { median, robustSigma } from "../statistics/robust.ts";
import { type Address, loadKernel, Workspace } from "../kernels.ts";
import wasm from "./boxcar.wasm" with { type: "bytes" };

const kernel = loadKernel<{
  skipQuiet(values: Address, from: number, to: number, thresholds: Address): number;
  probe(values: Address, stride: number, width: number, count: number, sums: Address): void;
  clippedSums(
    values: Address,
    count: number,
    centre: number,
    limit: number,
    results: Address,
  ): void;
  addPairs(values: Address, count: number): void;
}>(wasm);

export const MAX_PULSES = 300;
const MIN_CHUNK_SAMPLES = 32;
/** Before the series is shortened. */
const WIDEST = 6;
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

/** `end` follows the last start of its stretch. */
interface Peak {
  width: number;
  first: number;
  sum: number;
  end: number;
}

export interface BoxcarPulse {
  firstSample: number;
  widthSamples: number;
  sigma: number;
}

/** Boxcar sums at up to `most` even places, which do not overlap. */
function probeSums(
  space: Workspace,
  values: Float32Array,
  width: number,
  most: number,
): Float32Array {
  const sums = space.floats(Math.min(most, values.length / width | 0));
  kernel.probe(
    values.byteOffset,
    values.length / sums.length | 0,
    width,
    sums.length,
    sums.byteOffset,
  );
  return sums;
}

function withoutOutliers(space: Workspace, values: Float32Array, guess: Noise): Noise {
  const results = space.array(Float64Array, 3);
  const limit = NOISE_CLIP_SIGMAS * guess.sigma;
  kernel.clippedSums(values.byteOffset, values.length, guess.mean, limit, results.byteOffset);
  const [count, sum, squares] = results;
  const variance = Math.max(0, squares / count - (sum / count) ** 2);
  return { mean: guess.mean + sum / count, sigma: Math.sqrt(variance) / CLIPPED_RMS };
}

/**
 * What a boxcar gives between pulses: that of white noise, unless the data show otherwise. Red noise
 * raises the scatter, and a bright pulsar lifts the baseline, which lowers the mean.
 */
function boxcarNoise(values: Float32Array, width: number, white: number): Noise {
  using space = new Workspace();
  const sums = probeSums(space, values, width, NOISE_PROBES);
  const few = probeSums(space, values, width, 127);
  const middle = median(few);
  const guess = { mean: middle, sigma: robustSigma(few.map((sum) => sum - middle)) };
  const { mean, sigma } = withoutOutliers(space, sums, withoutOutliers(space, sums, guess));
  const error = sigma / Math.sqrt(sums.length);
  return {
    mean: Math.abs(mean) > 4 * error ? mean : 0,
    // A measured scatter errs on the high side, but only once it is clearly not that of white noise.
    sigma: Math.max(white, sigma + (sigma > white + 2 * error ? error : -error)),
  };
}

/** For each width, the best boxcar of each stretch that stays above the threshold for that width. */
export function findPeaks(values: Float32Array, thresholds: Float32Array): Peak[] {
  const peaks: Peak[] = [], latest: Peak[] = [];
  const skip = (from: number): number =>
    kernel.skipQuiet(values.byteOffset, from, values.length, thresholds.byteOffset);
  for (let from = skip(0); from < values.length; from = skip(from + 4)) {
    for (let first = from; first < from + 4; first++) {
      for (let width = 1, sum = 0; width <= WIDEST && first + width <= values.length; width++) {
        if ((sum += values[first + width - 1]) < thresholds[width]) continue;
        if (latest[width]?.end !== first) peaks.push(latest[width] = { width, first, sum, end: 0 });
        else if (sum > latest[width].sum) Object.assign(latest[width], { first, sum });
        latest[width].end = first + 1;
      }
    }
  }
  return peaks;
}

function addPairs(values: Float32Array): Float32Array {
  kernel.addPairs(values.byteOffset, values.length >> 1);
  return values.subarray(0, values.length >> 1);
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

/** Boxcars of 1, 2, 3, 4, 6, 8, 12, ... samples. */
export function searchBoxcars(
  series: Float32Array,
  { thresholdSigma, maxWidthSamples }: { thresholdSigma: number; maxWidthSamples: number },
): BoxcarPulse[] {
  const widest = Math.max(1, Math.floor(Math.min(maxWidthSamples, series.length / 16)));
  using space = new Workspace();
  let values = space.floats(series.length);
  if (!flatten(series, values, Math.max(MIN_CHUNK_SAMPLES, widest))) return [];
  const pulses: BoxcarPulse[] = [], thresholds = space.floats(WIDEST + 1);
  // Wide boxcars run on a shortened series, in steps of at most a quarter of their width.
  for (let step = 1; step === 1 || 4 * step <= widest; step *= 2, values = addPairs(values)) {
    const noises: Noise[] = [];
    thresholds.fill(Infinity);
    for (const width of step === 1 ? [1, 2, 3, 4, WIDEST] : [4, WIDEST]) {
      if (width * step > widest) break;
      const { mean, sigma } = noises[width] = boxcarNoise(values, width, Math.sqrt(width * step));
      thresholds[width] = mean + thresholdSigma * sigma;
    }
    for (const { width, first, sum } of findPeaks(values, thresholds)) {
      const sigma = (sum - noises[width].mean) / noises[width].sigma;
      pulses.push({ firstSample: first * step, widthSamples: width * step, sigma });
    }
  }
  return distinct(pulses, thresholdSigma);
}
