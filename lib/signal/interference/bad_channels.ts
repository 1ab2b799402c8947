import { median } from "../statistics/robust.ts";

// The thresholds of PRESTO's rfifind_stats.py.
const MOST_POWER = 200;
const MOST_SIGMAS = 2;
const DEAD_SHARE = 0.15;
const EDGE_SHARE = 0.01;
const NEIGHBOURS = 10;

/** Per channel: the mean, the standard deviation and the highest Fourier power. */
export interface Bandpass {
  means: Float64Array;
  deviations: Float64Array;
  powers: Float64Array;
}

function smoothed(values: Float64Array): Float64Array {
  return values.map((_, at) => {
    const reach = Math.max(2, Math.min(NEIGHBOURS, at, values.length - 1 - at));
    return median(values.subarray(Math.max(0, at - reach), at + reach + 1));
  });
}

/** Channels that stand out from their neighbours, by the reason for which they do. */
export function findBadChannels({ means, deviations, powers }: Bandpass): Record<string, number[]> {
  const [usualMeans, usualDeviations] = [means, deviations].map(smoothed);
  const [count, deadBelow] = [means.length, DEAD_SHARE * median(usualDeviations)];
  const where = (isBad: (at: number) => boolean): number[] => [...means.keys()].filter(isBad);
  const isOff = (value: number, usual: number, at: number): boolean =>
    Math.abs(value - usual) > MOST_SIGMAS * usualDeviations[at];
  return {
    "periodic interference": where((at) => powers[at] > MOST_POWER),
    "an outlying mean": where((at) => isOff(means[at], usualMeans[at], at)),
    "outlying noise": where((at) => isOff(deviations[at], usualDeviations[at], at)),
    "no signal": where((at) => deviations[at] === 0 || deviations[at] < deadBelow),
    "the band's edges": where((at) =>
      Math.min(at, count - 1 - at) < Math.floor(EDGE_SHARE * count)
    ),
  };
}
