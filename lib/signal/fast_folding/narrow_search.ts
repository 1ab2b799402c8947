// Folds at every frequency and drift in a narrow range, for a pulse whose width is known.
import { measureBoxNoise } from "./box_noise.ts";

const BINS_PER_WIDTH = 3;
const LEAST_BINS = 8;

export interface NarrowRange {
  /** At the middle of the series. */
  minHz: number;
  maxHz: number;
  driftsHzS: number[];
  widthS: number;
  sampleTimeS: number;
}

export interface NarrowPeak {
  frequencyHz: number;
  driftHzS: number;
  snr: number;
}

/** One profile for each of `numParts` equal stretches, laid end to end. */
function foldInParts(
  series: Float32Array,
  { minHz, sampleTimeS }: NarrowRange,
  driftHzS: number,
  [numParts, numBins]: number[],
): Float32Array {
  const rows = new Float32Array(numParts * numBins), { length } = series;
  for (let at = 0; at < length; at++) {
    const timeS = (at - length / 2) * sampleTimeS;
    const bin = Math.floor(numBins * timeS * (minHz + driftHzS * timeS / 2)) % numBins;
    const row = Math.floor(at * numParts / length) * numBins;
    rows[row + (bin < 0 ? bin + numBins : bin)] += series[at];
  }
  return rows;
}

/** Row n becomes the sum along a pulse that comes n bins earlier in the last part than in the first. */
function sumAlongSlopes(rows: Float32Array, numBins: number): Float32Array {
  const numParts = rows.length / numBins;
  let sums: Float32Array = new Float32Array(rows.length);
  for (let half = 1; half < numParts; half *= 2) {
    for (let row = 0; row < numParts; row++) {
      const slope = row % (2 * half), early = (row - slope + (slope >> 1)) * numBins;
      const late = early + half * numBins, shift = numBins - ((slope + 1) >> 1) % numBins;
      for (let bin = 0; bin < numBins; bin++) {
        sums[row * numBins + bin] = rows[early + bin] + rows[late + (bin + shift) % numBins];
      }
    }
    [rows, sums] = [sums, rows];
  }
  return rows;
}

function bestBoxcar(profile: Float32Array): number {
  let [sum, best] = [0, -Infinity];
  for (let bin = 0; bin < BINS_PER_WIDTH; bin++) sum += profile[bin];
  for (let bin = 0; bin < profile.length; bin++) {
    best = Math.max(best, sum);
    sum += profile[(bin + BINS_PER_WIDTH) % profile.length] - profile[bin];
  }
  return best;
}

/** For each trial frequency, its best drift. `series` lies around zero. */
export function foldNarrowRange(series: Float32Array, range: NarrowRange): NarrowPeak[] {
  const { minHz, maxHz, widthS, sampleTimeS } = range, lengthS = series.length * sampleTimeS;
  const numBins = Math.max(LEAST_BINS, Math.round(BINS_PER_WIDTH / (widthS * minHz)));
  const slopes = (maxHz - minHz) * lengthS * numBins;
  const numParts = 2 ** Math.ceil(Math.log2(slopes + 2));
  const stepHz = numParts / (numParts - 1) / lengthS / numBins;
  const boxSamples = Math.max(1, Math.round(widthS / sampleTimeS));
  const sigma = measureBoxNoise(series, [boxSamples]).get(boxSamples)! *
    Math.sqrt(series.length * BINS_PER_WIDTH / numBins / boxSamples);
  const peaks = Array.from(
    { length: Math.floor((maxHz - minHz) / stepHz) + 1 },
    (_, slope) => ({ frequencyHz: minHz + slope * stepHz, driftHzS: 0, snr: 0 }),
  );
  for (const driftHzS of range.driftsHzS) {
    const rows = sumAlongSlopes(foldInParts(series, range, driftHzS, [numParts, numBins]), numBins);
    peaks.forEach((peak, slope) => {
      const snr = bestBoxcar(rows.subarray(slope * numBins, (slope + 1) * numBins)) / sigma;
      if (snr > peak.snr) Object.assign(peak, { driftHzS, snr });
    });
  }
  return peaks;
}
