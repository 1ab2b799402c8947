import { median } from "../../signal/statistics/robust.ts";
import { readPowers } from "./series.ts";

const BLOCK_VALUES = 2 ** 20;
const SPECTRUM_COLUMNS = 1000;
const NEIGHBOURS = 12;
const MAX_PEAKS = 5;

/** What a stretch of consecutive values holds. Those that are not finite are not counted. */
export interface Stretch {
  first: number;
  count: number;
  low: number;
  mean: number;
  deviation: number;
  high: number;
  highAt: number;
}

export type ReadValues = (first: number, count: number) => Promise<Float32Array>;

/** One per pair of neighbouring `edges`, unless it is empty. Memory does not grow with the file. */
export async function summariseStretches(edges: number[], read: ReadValues): Promise<Stretch[]> {
  const stretches: Stretch[] = [];
  let block: Float32Array = new Float32Array();
  let blockStart = 0;
  for (const [index, end] of edges.slice(1).entries()) {
    const first = edges[index];
    let low = Infinity, high = -Infinity, highAt = first, origin = 0;
    let count = 0, sum = 0, squares = 0;
    for (let at = first; at < end; at++) {
      if (at >= blockStart + BLOCK_VALUES || at === edges[0]) {
        block = await read(at, Math.min(BLOCK_VALUES, edges.at(-1)! - at));
        blockStart = at;
      }
      const value = block[at - blockStart];
      if (!Number.isFinite(value)) continue;
      if (count++ === 0) origin = value;
      if (value > high) [high, highAt] = [value, at];
      if (value < low) low = value;
      sum += value - origin;
      squares += (value - origin) ** 2;
    }
    if (count === 0) continue;
    const deviation = Math.sqrt(Math.max(0, squares / count - (sum / count) ** 2));
    stretches.push({ first, count, low, mean: origin + sum / count, deviation, high, highAt });
  }
  return stretches;
}

export interface SpectrumSummary {
  /** Evenly spaced in the logarithm of the frequency. */
  stretches: Stretch[];
  /** The mean power of the highest frequencies. */
  whitePower: number;
  /** Bins that stand further above their neighbours than noise would; the highest first. */
  peaks: Stretch[];
}

export async function summariseSpectrum(path: string, numBins: number): Promise<SpectrumSummary> {
  // Bin 0 holds the mean, not a power.
  const edges = Array.from(
    { length: SPECTRUM_COLUMNS + 1 },
    (_, at) => Math.round(numBins ** (at / SPECTRUM_COLUMNS)),
  );
  const stretches = await summariseStretches([...new Set(edges)], readPowers.bind(null, path));
  const peaks = stretches.filter(({ high }, at) => {
    const near = stretches.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS + 1);
    return near.every((other) => other.high <= high) &&
      high > 2 * Math.log(100 * numBins) * median(near.map((other) => other.mean));
  });
  return {
    stretches,
    whitePower: median(stretches.slice(-SPECTRUM_COLUMNS / 5).map(({ mean }) => mean)) || 1,
    peaks: peaks.sort((a, b) => b.high - a.high).slice(0, MAX_PEAKS),
  };
}
