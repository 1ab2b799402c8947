// The tests that make the time-frequency mask.
import { runningQuantile } from "../statistics/robust.ts";
import { Cause } from "./causes.ts";
import {
  blockAt,
  blocksIn,
  type CellStatistics,
  channelMedians,
  MAX_MEDIAN_ROWS,
  type Plane,
  steadyPart,
} from "./cells.ts";
import { findOutliers, removeCommon } from "./outliers.ts";
import type { PeriodicPowers } from "./periodic_power.ts";

/**
 * To be spared, a sharp pulse, which moves the scatter of a cell, must fill a tenth of the band; one
 * that moves its mean, a seventh; and whatever lasts for three blocks, 40%.
 */
const NEAR_BAND_SHARE = 0.2;
const WIDE_BAND_SHARE = 0.3;
const SWEEP_REACH_S = 1;
const ALONE = { bandShare: NEAR_BAND_SHARE, reachRows: 0 };
/** The scatter of a median of five, and the median size of noise with its error, all in sigmas. */
const STEADY_SIGMA = 0.54;
const MEDIAN_SIZE = 0.6745;
const MEDIAN_SIZE_ERROR = 0.79;
/** The highest of many noise powers has a long tail. Over this, it passes for outliers as rarely. */
const POWER_SIGMA = 2.2;
const MIN_ROWS = 5;
const LOUD_RATIO = 2;
const NOISE_JUMP_RATIO = 1.5;
const SILENT_RATIO = 0.25;
const BAD_CHANNEL_SHARE = 0.4;

/** Planes in which the cells that are blanked already are NaN. */
export interface Departures {
  /** From the channel's baseline, in sigmas of the cell's measurement. */
  means: Plane;
  sigmas: Plane;
  /** The noise over the channel's usual noise, less 1. */
  noises: Plane;
}

function channelRow(values: Float32Array): Plane {
  return removeCommon({ values, numChannels: values.length });
}

/** Channels that are loud, restless or periodic all the time. */
function findBadChannels(stats: CellStatistics, means: Plane, powers: Plane): Set<number> {
  const { numChannels, numBlocks } = stats;
  const bad = new Set<number>();
  const add = (_row: number, channel: number): void => void bad.add(channel);
  const known = stats.sigmas.map((sigma, cell) => Number.isNaN(means.values[cell]) ? NaN : sigma);
  const sigmas = channelMedians({ values: known, numChannels });
  const live = [...sigmas.keys()].filter((channel) => sigmas[channel] > 0);
  const usual = runningQuantile(live.map((at) => sigmas[at]), Math.max(4, numChannels >> 6));
  live.forEach((channel, at) => sigmas[channel] > LOUD_RATIO * usual[at] && bad.add(channel));
  if (numBlocks >= MIN_ROWS) {
    const sizes = channelMedians({ values: means.values.map(Math.abs), numChannels });
    const error = MEDIAN_SIZE_ERROR / Math.sqrt(Math.min(MAX_MEDIAN_ROWS, numBlocks));
    const excess = sizes.map((size) => Math.max(0, size - MEDIAN_SIZE) / error);
    findOutliers(channelRow(excess), ALONE, add);
  }
  const numIntervals = powers.values.length / numChannels;
  if (numIntervals >= MIN_ROWS) {
    const error = 1 / Math.sqrt(Math.min(MAX_MEDIAN_ROWS, numIntervals));
    findOutliers(channelRow(channelMedians(powers).map((power) => power / error)), ALONE, add);
  }
  return bad;
}

/** Cells whose noise has gone, or is far from the channel's for a while. */
function findNoiseJumps(stats: CellStatistics, noises: Plane, flag: (cell: number) => void): void {
  const steady = steadyPart(noises).values;
  for (let cell = 0; cell < steady.length; cell++) {
    const count = stats.counts[Math.floor(cell / stats.numChannels)];
    const [ratio, limit] = [1 + steady[cell], Math.max(NOISE_JUMP_RATIO, 1 + 4 / Math.sqrt(count))];
    if (ratio > limit || ratio < 1 / limit || 1 + noises.values[cell] < SILENT_RATIO) flag(cell);
  }
}

/** Marks in `causes` the cells that hold interference. It changes `departures`. */
export function maskInterference(
  stats: CellStatistics,
  { powers, intervalSamples, stretchSamples }: PeriodicPowers,
  departures: Departures,
  causes: Uint8Array,
): void {
  const { numChannels, numBlocks, numSamples } = stats;
  function flagBlocks(from: number, to: number, channel: number): void {
    for (let block = Math.max(0, from); block < Math.min(numBlocks, to); block++) {
      causes[block * numChannels + channel] ||= Cause.interference;
    }
  }
  // Interference begins and ends inside a block, where too little of it may lie to be seen.
  const flag = (block: number, channel: number): void => flagBlocks(block - 1, block + 2, channel);
  const planes = [departures.means, departures.sigmas].map(removeCommon);
  const excess = powers.map((power) => (power || NaN) - Math.log(stretchSamples / 2));
  const powerPlane = removeCommon({ values: excess.map((one) => one / POWER_SIGMA), numChannels });
  for (const channel of findBadChannels(stats, planes[0], powerPlane)) {
    flagBlocks(0, numBlocks, channel);
    for (const { values } of [...planes, powerPlane]) {
      for (let cell = channel; cell < values.length; cell += numChannels) values[cell] = NaN;
    }
  }
  const reachRows = blocksIn(stats, SWEEP_REACH_S);
  for (const plane of planes) {
    const bandShare = plane === departures.means ? WIDE_BAND_SHARE : NEAR_BAND_SHARE;
    findOutliers(plane, { bandShare, reachRows }, flag);
    findOutliers(steadyPart(plane), { bandShare: 1, reachRows }, flag, STEADY_SIGMA);
  }
  findOutliers(powerPlane, { ...ALONE, reachRows: 1 }, (interval, channel) => {
    const last = Math.min(numSamples, (interval + 1) * intervalSamples) - 1;
    flagBlocks(blockAt(stats, interval * intervalSamples), blockAt(stats, last) + 1, channel);
  });
  findNoiseJumps(
    stats,
    departures.noises,
    (cell) => flag(Math.floor(cell / numChannels), cell % numChannels),
  );
  // What is blanked adds noise and no signal, so a channel that is often bad is better left out.
  const open = [...stats.counts.keys()].filter((block) =>
    causes.subarray(block * numChannels, (block + 1) * numChannels).includes(0)
  );
  for (let channel = 0; channel < numChannels && open.length >= MIN_ROWS; channel++) {
    let count = 0;
    for (const block of open) if (causes[block * numChannels + channel]) count++;
    if (count > BAD_CHANNEL_SHARE * open.length) flagBlocks(0, numBlocks, channel);
  }
}
