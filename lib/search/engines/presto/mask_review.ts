/** Corrections to rfifind's mask, which takes bright pulsars and bursts for interference. */
import type { Mask } from "../../../formats/presto/mask.ts";
import type { RfiStats } from "../../../formats/presto/rfi_stats.ts";
import { blockSpans } from "../../../formats/raw/sigproc_writer.ts";
import { median } from "../../../signal/statistics/robust.ts";
import { logChanceOfSigma } from "../../../signal/statistics/significance.ts";
import type { Recording } from "../../../formats/recording.ts";

// These two are rfifind's defaults.
const PERIODIC_SIGMA = 4;
const BAD_INTERVAL_SHARE = 0.3;
const BROADBAND_EXCESS = 1.3;
const CHANNEL_CONTRAST = 4;
const LEAST_SWEEP_CHANNELS = 16;
const SWEEP_AGREEMENT = 0.85;

function sorted(channels: Iterable<number>): Int32Array {
  return Int32Array.from(new Set(channels)).sort();
}

/**
 * Adds rfifind's test for periodic signals to a mask made without it, with one change: where most
 * channels hold a signal, as from a pulsar or the mains, only those far above the rest are masked.
 */
export function withPeriodicChannels(mask: Mask, { powers, numChannels }: RfiStats): Mask {
  const noisePeak = Math.log(mask.intervalSamples / 2);
  const significant = noisePeak - logChanceOfSigma(PERIODIC_SIGMA);
  const channels = Array.from({ length: numChannels }, (_, channel) => channel);
  const counts = new Int32Array(numChannels);
  const flagged = mask.intervals.map((_, at) => {
    const row = powers.subarray(at * numChannels, (at + 1) * numChannels);
    const usual = median(row.filter((power) => power > 0));
    const limit = usual > BROADBAND_EXCESS * noisePeak ? CHANNEL_CONTRAST * usual : significant;
    const bad = channels.filter((channel) => row[channel] > limit);
    for (const channel of bad) counts[channel]++;
    return bad;
  });
  const zappedChannels = sorted([
    ...mask.zappedChannels,
    ...channels.filter((channel) => counts[channel] > BAD_INTERVAL_SHARE * flagged.length),
  ]);
  const intervals = mask.intervals.map((had, at) =>
    had === "all" ? had : sorted([...had, ...flagged[at], ...zappedChannels])
  );
  return { ...mask, frequencySigma: PERIODIC_SIGMA, zappedChannels, intervals };
}

/** The sample at which each channel peaks in a stretch; channel 0 is the lowest, as in a mask. */
async function peakSamples(
  observation: Recording,
  firstSample: number,
  numSamples: number,
): Promise<Int32Array> {
  const { numChannels } = observation;
  const [peaks, samples] = [new Float32Array(numChannels), new Int32Array(numChannels)];
  peaks.fill(-Infinity);
  using spectra = await observation.open();
  for (const [first, count] of blockSpans(numSamples, numChannels)) {
    const values = await spectra.read(firstSample + first, count);
    for (let sample = 0, at = 0; sample < count; sample++) {
      for (let channel = 0; channel < numChannels; channel++, at++) {
        if (values[at] <= peaks[channel]) continue;
        peaks[channel] = values[at];
        samples[channel] = first + sample;
      }
    }
  }
  return samples.reverse();
}

/** True if the lower half of the channels peaks later than the upper, pair by pair. */
function isSwept(channels: number[], peaks: Int32Array): boolean {
  const half = channels.length >> 1;
  const later = channels.slice(0, half)
    .filter((channel, at) => peaks[channel] > peaks[channels[at + half]] + 1);
  return later.length >= SWEEP_AGREEMENT * half;
}

/** Unmasks the intervals in which a dispersed pulse was bright enough to be flagged. */
export async function withoutBursts(
  mask: Mask,
  observation: Recording,
  signal: AbortSignal,
): Promise<Mask> {
  const always = new Set(mask.zappedChannels);
  const every = Array.from({ length: mask.numChannels }, (_, channel) => channel);
  const intervals = [...mask.intervals];
  for (const [at, masked] of mask.intervals.entries()) {
    signal.throwIfAborted();
    const channels = [...masked === "all" ? every : masked].filter((c) => !always.has(c));
    const first = at * mask.intervalSamples;
    const count = Math.min(mask.intervalSamples, observation.numSamples - first);
    if (channels.length < LEAST_SWEEP_CHANNELS || count <= 0) continue;
    if (isSwept(channels, await peakSamples(observation, first, count))) {
      intervals[at] = mask.zappedChannels;
    }
  }
  const zappedIntervals = mask.zappedIntervals.filter((at) => intervals[at] === "all");
  return { ...mask, intervals, zappedIntervals };
}
