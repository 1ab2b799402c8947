import { BinaryReader, joinBytes } from "../binary_reader.ts";
import { MAX_CHANNELS } from "../../observation/observation.ts";

const MAX_MASK_BYTES = 256 * 2 ** 20;

/** An rfifind mask. Channel 0 is the lowest frequency, whatever the order in the raw file. */
export interface Mask {
  timeSigma: number;
  frequencySigma: number;
  startMjd: number;
  intervalS: number;
  lowChannelMhz: number;
  channelWidthMhz: number;
  numChannels: number;
  intervalSamples: number;
  /** Masked throughout. */
  zappedChannels: Int32Array;
  zappedIntervals: Int32Array;
  /** Per interval, its masked channels. */
  intervals: (Int32Array | "all")[];
}

export async function readMask(path: string): Promise<Mask> {
  const reader = await BinaryReader.open(path, "an rfifind mask", MAX_MASK_BYTES);
  const reals = Array.from({ length: 6 }, () => reader.float64());
  const [timeSigma, frequencySigma, startMjd, intervalS, lowChannelMhz, channelWidthMhz] = reals;
  const [numChannels, numIntervals, intervalSamples] = reader.int32s(3);
  const isSound = reals.every(Number.isFinite) && intervalS > 0 && lowChannelMhz > 0 &&
    numChannels > 0 && numChannels <= MAX_CHANNELS && numIntervals > 0 && intervalSamples > 0;
  reader.require(isSound, "its header is impossible");
  function indices(count: number, limit: number): Int32Array {
    const values = reader.int32s(count);
    reader.require(values.every((at) => at >= 0 && at < limit), "an index is out of range");
    return values;
  }
  const zappedChannels = indices(reader.int32(), numChannels);
  const zappedIntervals = indices(reader.int32(), numIntervals);
  const none = new Int32Array();
  // No list is stored for an interval that is masked whole.
  const intervals = Array.from(
    reader.int32s(numIntervals),
    (count) => count >= numChannels ? "all" as const : count ? indices(count, numChannels) : none,
  );
  const times = { startMjd, intervalS, intervalSamples, zappedIntervals, intervals };
  const band = { lowChannelMhz, channelWidthMhz, numChannels, zappedChannels };
  return { timeSigma, frequencySigma, ...times, ...band };
}

/** The share of the first `numSamples` that is masked; the last interval is mostly padding. */
export function maskedFraction(mask: Mask, numSamples: number): number {
  const masked = mask.intervals.reduce((sum, channels, at) => {
    const samples = Math.max(
      0,
      Math.min(mask.intervalSamples, numSamples - at * mask.intervalSamples),
    );
    return sum + samples * (channels === "all" ? 1 : channels.length / mask.numChannels);
  }, 0);
  return masked / numSamples;
}

export function encodeMask(mask: Mask): Uint8Array {
  const { numChannels, zappedChannels, zappedIntervals, intervals } = mask;
  return joinBytes([
    Float64Array.of(mask.timeSigma, mask.frequencySigma, mask.startMjd, mask.intervalS),
    Float64Array.of(mask.lowChannelMhz, mask.channelWidthMhz),
    Int32Array.of(numChannels, intervals.length, mask.intervalSamples),
    ...[zappedChannels, zappedIntervals].flatMap((list) => [Int32Array.of(list.length), list]),
    Int32Array.from(intervals, (channels) => channels === "all" ? numChannels : channels.length),
    ...intervals.filter((channels) => channels !== "all"),
  ]);
}
