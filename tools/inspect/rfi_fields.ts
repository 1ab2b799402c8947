import { readBirds } from "../../lib/formats/presto/birds.ts";
import { maskedFraction, readMask } from "../../lib/formats/presto/mask.ts";
import { channelMedians } from "../../lib/formats/presto/rfi_stats.ts";
import { readChannelList, readWeights } from "../../lib/formats/presto/weights.ts";
import { openStats } from "../../lib/presto/mask.ts";
import { median } from "../../lib/signal/statistics/robust.ts";
import { tidy } from "../header_fields.ts";
import { type Fields, type Inspection, LISTED } from "./inspection.ts";
import {
  highChannelMhz,
  type RisingBand,
  risingChannelMhz,
} from "../../lib/formats/presto/rising_band.ts";

const CHANNEL_ORDER = "Channel 0 is the lowest frequency.";

function bandFields(band: RisingBand): Fields {
  return {
    low_channel_mhz: risingChannelMhz(band, 0),
    high_channel_mhz: highChannelMhz(band),
    channel_width_mhz: band.channelWidthMhz,
  };
}

export async function maskFields({ file }: Inspection): Promise<Fields> {
  const mask = await readMask(file.path);
  const { intervals, numChannels } = mask;
  const partial = intervals.filter((channels) => channels !== "all");
  const counts = new Int32Array(numChannels);
  for (const channels of partial) for (const channel of channels) counts[channel]++;
  const all = [...counts.keys()];
  const isAlways = (channel: number): boolean => counts[channel] === partial.length;
  const sometimes = all.filter((channel) => counts[channel] > 0 && !isAlways(channel));
  return {
    mjd_start: mask.startMjd,
    num_channels: numChannels,
    ...bandFields(mask),
    channel_order: CHANNEL_ORDER,
    num_intervals: intervals.length,
    interval_s: tidy(mask.intervalS),
    time_sigma: mask.timeSigma,
    frequency_sigma: mask.frequencySigma,
    pct_masked: tidy(100 * maskedFraction(mask, intervals.length * mask.intervalSamples), 4),
    masked_channels: all.filter(isAlways),
    masked_channels_mhz: all.filter(isAlways).map((channel) => risingChannelMhz(mask, channel)),
    masked_intervals: [...intervals.keys()].filter((at) => intervals[at] === "all"),
    partly_masked_channels: sometimes.sort((a, b) => counts[b] - counts[a]).slice(0, LISTED)
      .map((channel) => ({
        channel,
        mhz: risingChannelMhz(mask, channel),
        pct_masked: tidy(100 * counts[channel] / partial.length, 3),
      })),
  };
}

export async function statsFields({ file, guard, warnings }: Inspection): Promise<Fields> {
  const { stats, band } = await openStats(file, guard);
  if (!band) warnings.push("Without its .mask or .inf beside it, channels have no frequencies.");
  const [means, deviations, powers] = [stats.means, stats.deviations, stats.powers]
    .map((values) => channelMedians(stats, values));
  const highest = (values: Float64Array, name: string): Fields[] =>
    [...values.keys()].sort((a, b) => values[b] - values[a]).slice(0, LISTED / 2)
      .map((channel) => ({
        channel,
        mhz: band && risingChannelMhz(band, channel),
        [name]: tidy(values[channel], 5),
      }));
  return {
    num_channels: stats.numChannels,
    ...band && bandFields(band),
    channel_order: CHANNEL_ORDER,
    num_intervals: stats.numIntervals,
    samples_per_interval: stats.intervalSamples,
    median_mean: tidy(median([...means]), 5),
    median_std: tidy(median([...deviations]), 5),
    median_power: tidy(median([...powers]), 5),
    noisiest_channels: highest(deviations, "std"),
    most_periodic_channels: highest(powers, "power"),
  };
}

export async function birdsFields({ file }: Inspection): Promise<Fields> {
  const { bands, pulsars } = await readBirds(file.path);
  return {
    num_birdies: bands.length,
    birdies: bands.slice(0, 5 * LISTED).map((band) => ({
      frequency_hz: tidy(band.frequencyHz),
      width_hz: tidy(band.widthHz),
      is_barycentric: band.isBarycentric,
    })),
    pulsars: pulsars.map(({ name, numHarmonics }) => ({ name, num_harmonics: numHarmonics })),
  };
}

export async function weightsFields({ file }: Inspection): Promise<Fields> {
  const weights = await readWeights(file.path);
  return {
    num_channels: weights.size,
    channel_order: CHANNEL_ORDER,
    zero_weight_channels: [...weights.keys()].filter((channel) => weights.get(channel) === 0),
  };
}

export async function channelsFields({ file }: Inspection): Promise<Fields> {
  return { channel_order: CHANNEL_ORDER, channels: await readChannelList(file.path) };
}
