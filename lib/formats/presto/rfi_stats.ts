import { median } from "../../signal/statistics/robust.ts";
import { BinaryReader } from "../binary_reader.ts";
import { MAX_CHANNELS } from "../../observation/observation.ts";

const MAX_STATS_BYTES = 512 * 2 ** 20;

/** rfifind's .stats. The arrays are [interval][channel]; channel 0 is the lowest frequency. */
export interface RfiStats {
  numChannels: number;
  numIntervals: number;
  intervalSamples: number;
  /** The highest normalised Fourier power. */
  powers: Float32Array;
  means: Float32Array;
  deviations: Float32Array;
}

export function statsBytes(numChannels: number, numIntervals: number): number {
  return 20 + 12 * numChannels * numIntervals;
}

export async function readRfiStats(path: string): Promise<RfiStats> {
  const reader = await BinaryReader.open(path, "an rfifind .stats file", MAX_STATS_BYTES);
  const [numChannels, numIntervals, intervalSamples] = reader.int32s(5);
  const isSound = numChannels > 0 && numChannels <= MAX_CHANNELS && numIntervals > 0 &&
    intervalSamples > 0;
  reader.require(isSound, "its header is impossible");
  const [powers, means, deviations] = [0, 1, 2]
    .map(() => reader.float32s(numChannels * numIntervals));
  reader.require(reader.remainingBytes === 0, "it is longer than its header says");
  return { numChannels, numIntervals, intervalSamples, powers, means, deviations };
}

/** Per channel, the median over the intervals of one of the three arrays; 0 where none is finite. */
export function channelMedians(stats: RfiStats, values: Float32Array): Float64Array {
  return Float64Array.from({ length: stats.numChannels }, (_, channel) => {
    const column = Array.from(
      { length: stats.numIntervals },
      (_, at) => values[at * stats.numChannels + channel],
    );
    return median(column.filter(Number.isFinite)) || 0;
  });
}
