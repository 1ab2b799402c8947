import { meanOf, quantile, robustSigma, runningQuantile } from "./robust.ts";
import { median } from "./significance.ts";

const MAX_PULSES = 300;
const MIN_CHUNK_SAMPLES = 32;
/** The baseline is the median of the chunks within this many; a chunk is the widest boxcar. */
const BASELINE_REACH = 8;
const END_REACH = 2;
const NOISE_PROBES = 8192;
const NOISE_CLIP_SIGMAS = 3.5;
/** The rms of a Gaussian that is cut there. */
const CLIPPED_RMS = 0.99694;

export interface BoxcarPulse {
  firstSample: number;
  widthSamples: number;
  sigma: number;
}

/** Means of consecutive chunks, and their noise from the steps between samples. */
function measureChunks(series: Float32Array, chunk: number): [Float64Array, Float64Array] {
  const count = Math.ceil(series.length / chunk);
  const [means, sigmas] = [new Float64Array(count), new Float64Array(count)];
  for (let index = 0; index < count; index++) {
    const to = Math.min(series.length, (index + 1) * chunk);
    const from = Math.max(0, to - chunk);
    let steps = 0;
    for (let at = from + 1; at < to; at++) steps += Math.abs(series[at] - series[at - 1]);
    means[index] = meanOf(series, from, to);
    sigmas[index] = steps / Math.max(1, to - from - 1) * Math.sqrt(Math.PI) / 2;
  }
  return [means, sigmas];
}

function baselineOf(means: Float64Array): Float64Array {
  const baseline = runningQuantile(means, BASELINE_REACH);
  // A lopsided window would lag behind a drift and leave a false pulse at each end.
  for (let at = 0; at < means.length; at++) {
    const room = Math.min(at, means.length - 1 - at);
    if (room >= BASELINE_REACH) continue;
    const reach = Math.max(END_REACH, room);
    const from = Math.max(0, Math.min(at - reach, means.length - 2 * reach - 1));
    baseline[at] = median(means.subarray(from, from + 2 * reach + 1));
  }
  return baseline;
}

/** Writes the series without its baseline and in units of its noise; false if it has none. */
function flatten(series: Float32Array, flat: Float32Array, chunk: number): boolean {
  const [means, sigmas] = measureChunks(series, chunk);
  // Masked stretches have no noise, and must not lower the estimate.
  const silence = quantile(sigmas, 0.95) / 100;
  const usual = median(sigmas.filter((sigma) => sigma > silence));
  if (!(usual > 0)) return false;
  const baseline = baselineOf(means);
  const local = runningQuantile(sigmas, BASELINE_REACH);
  const clearlyNoisier = usual * (1 + 4 / Math.sqrt(BASELINE_REACH * chunk));
  // Each stretch runs from the centre of one chunk to that of the next.
  for (let index = -1; index < means.length; index++) {
    const [left, right] = [Math.max(0, index), Math.min(means.length - 1, index + 1)];
    const centre = index * chunk + (chunk >> 1);
    const level = baseline[left], slope = (baseline[right] - level) / chunk;
    const noise = Math.max(local[left], local[right]);
    const gain = 1 / (noise > clearlyNoisier ? noise : usual);
    const to = Math.min(series.length, centre + chunk);
    for (let at = Math.max(0, centre); at < to; at++) {
      flat[at] = (series[at] - level - slope * (at - centre)) * gain;
    }
  }
  return true;
}

/** The least that the noise of a boxcar can be, by the data. Red noise makes it exceed the root. */
function measuredNoise(values: Float32Array, width: number): number {
  const sums = new Float64Array(Math.min(NOISE_PROBES, Math.floor(values.length / width)));
  const stride = Math.floor(values.length / sums.length);
  for (let probe = 0; probe < sums.length; probe++) {
    for (let at = probe * stride; at < probe * stride + width; at++) sums[probe] += values[at];
  }
  const every = Math.ceil(sums.length / 255);
  let sigma = robustSigma(
    new Float64Array(Math.floor(sums.length / every)).map((_, at) => sums[at * every]),
  );
  for (let round = 0; round < 2; round++) {
    const limit = (NOISE_CLIP_SIGMAS * sigma) ** 2;
    let squares = 0, count = 0;
    for (let at = 0; at < sums.length; at++) {
      if (sums[at] * sums[at] > limit) continue;
      squares += sums[at] * sums[at];
      count++;
    }
    sigma = Math.sqrt(squares / count) / CLIPPED_RMS;
  }
  return sigma * (1 - 0.5 / Math.sqrt(sums.length));
}

/** The start and sum of the best boxcar in each stretch that stays above the threshold. */
function findPeaks(values: Float32Array, width: number, threshold: number): [number, number][] {
  const peaks: [number, number][] = [];
  let sum = 0, best = 0, bestFirst = -1;
  for (let at = 0; at < width - 1; at++) sum += values[at];
  for (let first = 0, last = width - 1; last < values.length; first++, last++) {
    sum += values[last];
    if (sum >= threshold) {
      if (bestFirst < 0 || sum > best) {
        best = sum;
        bestFirst = first;
      }
    } else if (bestFirst >= 0) {
      peaks.push([bestFirst, best]);
      bestFirst = -1;
    }
    sum -= values[first];
  }
  if (bestFirst >= 0) peaks.push([bestFirst, best]);
  return peaks;
}

function addPairs(values: Float32Array): Float32Array {
  const count = values.length >> 1;
  for (let at = 0; at < count; at++) values[at] = values[2 * at] + values[2 * at + 1];
  return values.subarray(0, count);
}

/** The strongest pulses, without those that overlap a stronger one. */
function distinct(pulses: BoxcarPulse[]): BoxcarPulse[] {
  const kept: BoxcarPulse[] = [];
  for (const pulse of pulses.sort((a, b) => b.sigma - a.sigma)) {
    const touches = (other: BoxcarPulse): boolean =>
      other.firstSample <= pulse.firstSample + pulse.widthSamples &&
      pulse.firstSample <= other.firstSample + other.widthSamples;
    if (!kept.some(touches) && kept.push(pulse) === MAX_PULSES) break;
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
      const noise = Math.max(Math.sqrt(widthSamples), measuredNoise(values, width));
      for (const [first, sum] of findPeaks(values, width, thresholdSigma * noise)) {
        pulses.push({ firstSample: first * step, widthSamples, sigma: sum / noise });
      }
    }
  }
  return distinct(pulses);
}
