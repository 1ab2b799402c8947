import { median, quantile, robustSigma, runningQuantile } from "../statistics/robust.ts";
import { type Address, loadKernel, Workspace } from "../kernels.ts";
import wasm from "./baseline.wasm" with { type: "bytes" };

const kernel = loadKernel<{
  measureChunks(
    series: Address,
    length: number,
    count: number,
    means: Address,
    steps: Address,
  ): void;
  removeRamp(
    series: Address,
    flat: Address,
    count: number,
    level: number,
    slope: number,
    gain: number,
  ): void;
}>(wasm);

/** The baseline is the mean of the chunks within this many, without those that hold a pulse. */
const REACH = 8;
/** At each end it follows the trend of this many chunks. */
const END_CHUNKS = 7;
const PULSE_SIGMAS = 3;

/** Means of equal chunks, and their noise from the steps between samples, which pulses hardly move. */
export function measureChunks(series: Float32Array, count: number): [Float64Array, Float64Array] {
  using space = new Workspace();
  const [means, steps] = [space.array(Float64Array, count), space.array(Float64Array, count)];
  const { byteOffset, length } = space.hold(series);
  kernel.measureChunks(byteOffset, length, count, means.byteOffset, steps.byteOffset);
  return [means.slice(), steps.map((step) => step * Math.sqrt(Math.PI) / 2)];
}

/** Theil and Sen's line through evenly spaced values: one or two outliers do not move it. */
function robustLine(values: Float64Array): (at: number) => number {
  const slopes = [...values].flatMap((value, at) =>
    [...values.subarray(0, at)].map((earlier, before) => (value - earlier) / (at - before))
  );
  const slope = slopes.length > 0 ? median(slopes) : 0;
  const start = median(values.map((value, at) => value - slope * at));
  return (at) => start + slope * at;
}

/** Windows narrow towards the ends: a lopsided one would lag behind a drift. */
function reachAt(at: number, length: number): number {
  return Math.min(REACH, at, length - 1 - at);
}

function runningMean(values: Float64Array): Float64Array {
  return values.map((_, at) => {
    const reach = reachAt(at, values.length);
    let sum = 0;
    for (let other = at - reach; other <= at + reach; other++) sum += values[other];
    return sum / (2 * reach + 1);
  });
}

/** The baseline at the centre of each chunk, and at one more before the first and after the last. */
function baselineKnots(means: Float64Array): Float64Array {
  const medians = runningQuantile(means, REACH).map((value, at) => {
    const reach = reachAt(at, means.length);
    return reach < REACH ? median(means.subarray(at - reach, at + reach + 1)) : value;
  });
  const ends = [means, means.toReversed()].map((inwards) =>
    robustLine(inwards.subarray(0, END_CHUNKS))
  );
  // Rounding down keeps the two ends apart in a short series.
  const endChunks = Math.min(END_CHUNKS + 1, means.length) >> 1;
  function followEnds(values: Float64Array, margin: number): Float64Array {
    for (let at = -margin; at < endChunks; at++) {
      values[margin + at] = ends[0](at);
      values[values.length - 1 - margin - at] = ends[1](at);
    }
    return values;
  }
  followEnds(medians, 0);
  // The medians would not do as the baseline: they cut off each crest of a smooth drift, and leave
  // nothing between crests by which to judge those as noise.
  const limit = PULSE_SIGMAS * robustSigma(runningMean(means).map((mean, at) => mean - means[at]));
  const quiet = means.map((mean, at) => Math.abs(mean - medians[at]) > limit ? medians[at] : mean);
  const knots = new Float64Array(means.length + 2);
  knots.set(runningMean(quiet), 1);
  return followEnds(knots, 1);
}

/**
 * Writes the series without its baseline and in units of its white noise; false if it has none.
 * A pulse of up to `chunkSamples` keeps its height.
 */
export function flatten(series: Float32Array, flat: Float32Array, chunkSamples: number): boolean {
  using space = new Workspace();
  [series, flat] = [space.hold(series), space.borrow(flat)];
  const count = Math.max(1, Math.floor(series.length / chunkSamples));
  const chunk = series.length / count;
  const [means, sigmas] = measureChunks(series, count);
  // Masked stretches have no noise, and must not lower the estimate.
  const silence = quantile(sigmas, 0.95) / 100;
  const usual = median(sigmas.filter((sigma) => sigma > silence));
  if (!(usual > 0)) return false;
  const knots = baselineKnots(means);
  const local = runningQuantile(sigmas, REACH);
  const clearlyNoisier = usual * (1 + 4 / Math.sqrt(REACH * chunk));
  for (let knot = 0; knot <= count; knot++) {
    const centre = (knot - 0.5) * chunk;
    const level = knots[knot], slope = (knots[knot + 1] - level) / chunk;
    const noise = Math.max(local[Math.max(0, knot - 1)], local[Math.min(count - 1, knot)]);
    const gain = 1 / (noise > clearlyNoisier ? noise : usual);
    const to = Math.min(series.length, (knot + 0.5) * chunk) | 0;
    const from = Math.max(0, centre) | 0;
    const [source, target] = [series.byteOffset + 4 * from, flat.byteOffset + 4 * from];
    kernel.removeRamp(source, target, to - from, level + slope * (from - centre), slope, gain);
  }
  return true;
}
