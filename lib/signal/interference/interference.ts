// A pulsar or a burst fills neighbouring channels alike, however bright it is. So a cell is judged
// against its neighbours in frequency, and a whole interval only by what lasts through most of it.
import { type ChannelStatistics, columnOf } from "./channel_statistics.ts";
import { median, robustSigma, runningQuantile } from "../statistics/robust.ts";

export const OUTLIER_SIGMAS = 6;
/** Noise passes the threshold on Fourier power in one cell of 30,000. */
export const POWER_SIGMAS = 4;
const POWER_CHANCE = 3.2e-5;
/** What a cell shows must be this many times what its neighbours show. */
const CONTRAST = 3;
const NEAR_CHANNELS = 4;
const LOUD_RATIO = 2;
const BROADBAND_NOISE_RATIO = 1.5;
const BAD_CHANNEL_SHARE = 0.3;
const BAD_INTERVAL_SHARE = 0.7;
/** The median over pieces scatters this much more than their mean. */
const STEADY_SCATTER = 1.22;

type Flag = (interval: number, channel: number) => void;

function wideReach({ numChannels }: ChannelStatistics): number {
  return Math.min(128, Math.max(NEAR_CHANNELS, numChannels >> 3));
}

function rowOf(cells: Float32Array, { numChannels }: ChannelStatistics, interval: number) {
  return cells.subarray(interval * numChannels, (interval + 1) * numChannels);
}

function channelMedians(cells: Float32Array, { numChannels }: ChannelStatistics): Float32Array {
  return new Float32Array(numChannels).map((_, at) => median(columnOf(cells, numChannels, at)));
}

/** Each cell's departure from its channel's median, in units of the channel's noise times `error`. */
function departuresOf(
  cells: Float32Array,
  stats: ChannelStatistics,
  noise: Float32Array,
  error: number,
): Float32Array {
  const usual = channelMedians(cells, stats);
  return cells.map((value, cell) => {
    const channel = cell % stats.numChannels;
    return noise[channel] > 0 ? (value - usual[channel]) / (noise[channel] * error) : 0;
  });
}

/** Flags departures that the channels within `reach` do not share. */
function flagNarrow(departures: Float32Array, stats: ChannelStatistics, reach: number, flag: Flag) {
  for (let interval = 0; interval < stats.numIntervals; interval++) {
    const row = rowOf(departures, stats, interval);
    const shared = runningQuantile(row, reach);
    const own = row.map((value, channel) => value - shared[channel]);
    const threshold = OUTLIER_SIGMAS * Math.max(1, robustSigma(own));
    own.forEach((value, channel) => {
      const least = threshold + (CONTRAST - 1) * Math.abs(shared[channel]);
      if (Math.abs(value) > least) flag(interval, channel);
    });
  }
}

/** Flags Fourier power that the nearest channels lack, and channels that always have too much. */
function flagPeriodic(stats: ChannelStatistics, flag: Flag, flagChannel: (at: number) => void) {
  const noisePeak = Math.log(stats.cellSamples / 2);
  for (let interval = 0; interval < stats.numIntervals; interval++) {
    const row = rowOf(stats.powers, stats, interval);
    const shared = runningQuantile(row, NEAR_CHANNELS);
    row.forEach((power, channel) => {
      const least = noisePeak - Math.log(POWER_CHANCE) +
        2 * CONTRAST * Math.max(0, shared[channel] - noisePeak - 1);
      if (power > least) flag(interval, channel);
    });
  }
  if (stats.numIntervals < 5) return;
  const usual = channelMedians(stats.powers, stats);
  const shared = runningQuantile(usual, wideReach(stats), 0.6);
  // The highest of many noise powers scatters by 1.3, with a long tail upwards.
  const margin = 0.5 + OUTLIER_SIGMAS * 2 / Math.sqrt(stats.numIntervals);
  usual.forEach((power, channel) => {
    const least = shared[channel] + margin +
      2 * CONTRAST * Math.max(0, shared[channel] - noisePeak - 1);
    if (power > least) flagChannel(channel);
  });
}

/** Flags dead cells, and those whose noise is far from the channel's: dropouts and saturation. */
function flagNoiseJumps(stats: ChannelStatistics, noise: Float32Array, flag: Flag): void {
  const limit = Math.max(BROADBAND_NOISE_RATIO, 1 + OUTLIER_SIGMAS / Math.sqrt(stats.cellSamples));
  stats.steadySigmas.forEach((sigma, cell) => {
    const channel = cell % stats.numChannels;
    const ratio = sigma / noise[channel];
    if (!(ratio < limit && ratio > 1 / limit)) flag(Math.floor(cell / stats.numChannels), channel);
  });
}

/** Widens the flags to the channels and intervals that are mostly bad. */
function spread(flags: Uint8Array, { numChannels, numIntervals }: ChannelStatistics): void {
  const share = (cells: ArrayLike<number>): number =>
    Array.from(cells).reduce((sum, isBad) => sum + isBad, 0) / cells.length;
  const rows = Array.from(
    { length: numIntervals },
    (_, at) => flags.subarray(at * numChannels, (at + 1) * numChannels),
  );
  const usualShare = median(rows.map(share));
  // Channels that are always bad, such as an unused part of the band, condemn no interval.
  const limit = usualShare + BAD_INTERVAL_SHARE * (1 - usualShare);
  const isBad = rows.map((row) => share(row) > limit);
  const goodRows = rows.filter((_, at) => !isBad[at]);
  for (let channel = 0; channel < numChannels && goodRows.length >= 4; channel++) {
    if (share(goodRows.map((row) => row[channel])) <= BAD_CHANNEL_SHARE) continue;
    for (const row of rows) row[channel] = 1;
  }
  rows.forEach((row, at) => isBad[at] && row.fill(1));
}

/** 1 for each cell to mask, as [interval][channel from the top]. */
export function findInterference(stats: ChannelStatistics): Uint8Array {
  const { numChannels, numIntervals, cellSamples } = stats;
  const flags = new Uint8Array(numChannels * numIntervals);
  const flag: Flag = (interval, channel) => void (flags[interval * numChannels + channel] = 1);
  function flagChannel(channel: number): void {
    for (let interval = 0; interval < numIntervals; interval++) flag(interval, channel);
  }
  const noise = new Float32Array(numChannels).map((_, channel) =>
    median(columnOf(stats.steadySigmas, numChannels, channel).filter((sigma) => sigma > 0)) || 0
  );
  const live = [...noise.keys()].filter((channel) => noise[channel] > 0);
  const bandpass = runningQuantile(live.map((channel) => noise[channel]), NEAR_CHANNELS);
  live.forEach((channel, at) => noise[channel] > LOUD_RATIO * bandpass[at] && flagChannel(channel));
  const [meanError, sigmaError] = [cellSamples ** -0.5, (2 * cellSamples) ** -0.5];
  const tests: [Float32Array, number, number][] = [
    [stats.steadyMeans, STEADY_SCATTER * meanError, wideReach(stats)],
    [stats.steadySigmas, STEADY_SCATTER * sigmaError, wideReach(stats)],
    // A burst does move this one, and may fill only a small part of the band.
    [stats.sigmas, sigmaError, NEAR_CHANNELS],
  ];
  for (const [cells, error, reach] of tests) {
    flagNarrow(departuresOf(cells, stats, noise, error), stats, reach, flag);
  }
  flagNoiseJumps(stats, noise, flag);
  flagPeriodic(stats, flag, flagChannel);
  spread(flags, stats);
  return flags;
}
