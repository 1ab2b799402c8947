// A pulsar or a burst fills neighbouring channels alike, however bright it is. So a cell is an outlier
// only if the channels around it show much less, at that time or as much sooner or later as a sweep.
import { robustSigma } from "../statistics/robust.ts";
import { centreOf, type Plane, rowOf, sampleOf } from "./cells.ts";

export const OUTLIER_SIGMAS = 5.5;
/** A neighbour shares a cell's excess if it has a quarter of it, and more than noise would. */
const CONTRAST = 4;
const SHARED_SIGMAS = 3.3;
const SHARING_NEIGHBOURS = 0.4;
const MOST_NEIGHBOURS = 16;
const MIN_NEIGHBOURS = 4;
/** Channels are also judged in fours, in sixteens and so on, while that leaves enough groups. */
const GROUPING = 4;
const MIN_GROUPS = 32;
const NOISE_SAMPLE = 2 ** 12;
/** Until what is common has this much power, all channels are taken to hold it alike. */
const EQUAL_SHARE_WEIGHT = 100;
const COMMON_CLIP = 5;

/** Where a cell's neighbours lie. Whatever fills 40% of that part of the band is no outlier. */
export interface Surroundings {
  bandShare: number;
  reachRows: number;
}

/** Takes from each row what its channels share, in place. The plane is in sigmas. */
export function removeCommon(plane: Plane): Plane {
  const { values, numChannels } = plane;
  const centres = new Float32Array(values.length / numChannels)
    .map((_, row) => centreOf(rowOf(values, numChannels, row), 1));
  // Red noise is stronger in some channels than in others, so each loses as much as it has.
  const products = new Float64Array(numChannels);
  const squares = new Float64Array(numChannels).fill(EQUAL_SHARE_WEIGHT);
  for (let row = 0, cell = 0; row < centres.length; row++) {
    // A few bright pulses must not set the shares.
    const centre = centres[row], weight = Math.max(-COMMON_CLIP, Math.min(COMMON_CLIP, centre));
    for (let channel = 0; channel < numChannels; channel++, cell++) {
      const own = values[cell] - centre;
      if (!(Math.abs(own) < 3 + Math.abs(centre))) continue;
      products[channel] += own * weight;
      squares[channel] += centre * weight;
    }
  }
  const shares = products.map((product, channel) => 1 + product / squares[channel]);
  for (let row = 0, cell = 0; row < centres.length; row++) {
    for (let channel = 0; channel < numChannels; channel++) {
      values[cell++] -= shares[channel] * centres[row];
    }
  }
  return plane;
}

function grouped({ values, numChannels }: Plane): Plane {
  const numGroups = Math.ceil(numChannels / GROUPING);
  const sums = new Float32Array(values.length / numChannels * numGroups);
  for (let row = 0, at = 0; at < values.length; row++) {
    for (let channel = 0; channel < numChannels; channel += GROUPING) {
      let sum = 0, count = 0;
      for (const end = at + Math.min(GROUPING, numChannels - channel); at < end; at++) {
        if (Number.isNaN(values[at])) continue;
        sum += values[at];
        count++;
      }
      sums[row * numGroups + channel / GROUPING] = sum / Math.sqrt(count);
    }
  }
  return { values: sums, numChannels: numGroups };
}

function isShared(plane: Plane, cell: number, least: number, around: Surroundings): boolean {
  const { values, numChannels } = plane;
  const channel = cell % numChannels;
  const wanted = Math.max(MIN_NEIGHBOURS, 2 * Math.round(around.bandShare * numChannels / 2));
  const span = Math.min(numChannels - 1, wanted);
  const lowest = Math.max(0, Math.min(channel - (span >> 1), numChannels - 1 - span));
  const step = Math.ceil(span / MOST_NEIGHBOURS);
  const reach = around.reachRows * numChannels;
  let known = 0, sharing = 0;
  for (let other = lowest; other <= lowest + span; other += step) {
    const beside = cell - channel + other;
    if (other === channel || Number.isNaN(values[beside])) continue;
    known++;
    let at = Math.max(other, beside - reach);
    const last = Math.min(values.length - 1, beside + reach);
    while (at <= last && !(Math.abs(values[at]) > least)) at += numChannels;
    if (at <= last) sharing++;
  }
  return sharing >= SHARING_NEIGHBOURS * known;
}

/**
 * Calls `flag` for each outlier of a plane in which noise gives at least `leastSigma`. Real data are
 * rougher than theory, so the plane's own scatter counts where it is larger. NaN is unknown.
 */
export function findOutliers(
  plane: Plane,
  around: Surroundings,
  flag: (row: number, channel: number) => void,
  leastSigma = 1,
): void {
  for (let level = plane, width = 1;; level = grouped(level), width *= GROUPING) {
    const { values, numChannels } = level;
    const sigma = Math.max(leastSigma, robustSigma(sampleOf(values, NOISE_SAMPLE)) || 0);
    const outliers: number[] = [];
    for (let cell = 0; cell < values.length; cell++) {
      const size = Math.abs(values[cell]);
      if (!(size > OUTLIER_SIGMAS * sigma)) continue;
      const least = Math.max(size / CONTRAST, SHARED_SIGMAS * sigma);
      if (!isShared(level, cell, least, around)) outliers.push(cell);
    }
    const isLast = numChannels < GROUPING * MIN_GROUPS;
    if (!isLast && level === plane) level = { numChannels, values: values.slice() };
    for (const cell of outliers) {
      const first = cell % numChannels * width;
      for (let channel = first; channel < Math.min(plane.numChannels, first + width); channel++) {
        flag(Math.floor(cell / numChannels), channel);
      }
      // One bad channel must not condemn its group.
      if (!isLast) level.values[cell] = NaN;
    }
    if (isLast) return;
  }
}
