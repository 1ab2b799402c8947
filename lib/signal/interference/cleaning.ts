// From the statistics of the cells to what is done with each: how it is scaled, or why it is blanked.
import { runningQuantile } from "../statistics/robust.ts";
import { baselinesOf, findSteps } from "./baselines.ts";
import { Cause } from "./causes.ts";
import {
  type CellGrid,
  type CellStatistics,
  centreOf,
  channelMedians,
  interpolate,
  type Plane,
  rowOf,
  sharedFloats,
  steadyPart,
} from "./cells.ts";
import { type Departures, maskInterference } from "./channel_outliers.ts";
import type { PeriodicPowers } from "./periodic_power.ts";

const MIN_MEASURED_SAMPLES = 8;
/** No pulse lifts a block's scatter to this many times the channel's noise. */
const ABSURD_RATIO = 1e5;
/** A level that stays further from its baseline would come near the ends of a byte. */
const MOST_SWING_SIGMAS = 3;

export interface CleaningOptions {
  /** Null to look for no interference. */
  periodic: PeriodicPowers | null;
  /** 1 for each cell of the user's mask. */
  givenMask: Uint8Array | null;
  levelsSteps: boolean;
}

export interface Cleaning extends CellGrid {
  /** A `Cause` or 0 for each cell. */
  causes: Uint8Array;
  /** The channels that are not blanked throughout. The others hold the level and no noise. */
  liveChannels: Int32Array;
  /** Each channel's baseline, with a row for each edge of a block. */
  levels: Float32Array;
  /** 1 over each cell's noise. */
  gains: Float32Array;
  /** At each edge, in sigmas, how far all channels lie from their baselines. Blanks follow it. */
  commonLevels: Float32Array;
}

function planeOf(
  { numChannels, numBlocks }: CellGrid,
  causes: Uint8Array,
  valueOf: (cell: number, block: number, channel: number) => number,
): Plane {
  const values = new Float32Array(causes.length);
  for (let block = 0, cell = 0; block < numBlocks; block++) {
    for (let channel = 0; channel < numChannels; channel++, cell++) {
      values[cell] = causes[cell] ? NaN : valueOf(cell, block, channel);
    }
  }
  return { values, numChannels };
}

/** What the channels share in each block, of a plane in sigmas of one sample. */
function commonOf({ counts, numChannels }: CellStatistics, { values }: Plane): Float32Array {
  return Float32Array.from(
    counts,
    (count, at) => centreOf(rowOf(values, numChannels, at), count ** -0.5),
  );
}

/** Marks what cannot be measured, and gives each channel's usual noise. */
function markUnsound(stats: CellStatistics, causes: Uint8Array): Float32Array {
  const { numChannels, numSamples, counts, sigmas, noises } = stats;
  counts.forEach((count, block) => {
    const isMeasured = count >= Math.max(2, Math.min(MIN_MEASURED_SAMPLES, numSamples));
    if (!isMeasured) rowOf(causes, numChannels, block).fill(Cause.dropout);
  });
  const usual = channelMedians(planeOf(stats, causes, (cell) => noises[cell] || NaN));
  for (let cell = 0; cell < causes.length; cell++) {
    const noise = usual[cell % numChannels];
    if (!(noise > 0)) causes[cell] = Cause.dead;
    else if (!(sigmas[cell] < ABSURD_RATIO * noise)) causes[cell] ||= Cause.absurd;
  }
  return usual;
}

function stepsOf(stats: CellStatistics, causes: Uint8Array, noise: Float32Array): number[] {
  const usual = channelMedians(planeOf(stats, causes, (cell) => stats.means[cell]));
  const offsets = planeOf(
    stats,
    causes,
    (cell, _, at) => (stats.means[cell] - usual[at]) / noise[at],
  );
  return findSteps(stats, commonOf(stats, offsets));
}

/** The baselines, and how far each cell's mean and noise lie from them, in sigmas of one sample. */
function fit(
  stats: CellStatistics,
  causes: Uint8Array,
  steps: number[],
): { levels: Float32Array; noise: (cell: number) => number; offsets: Plane; ratios: Plane } {
  const { numChannels, means, noises } = stats;
  const levels = baselinesOf(stats, means, causes, steps);
  const slowNoises = baselinesOf(
    stats,
    noises,
    causes.map((cause, at) => cause || +!noises[at]),
    steps,
  );
  const middle = (edges: Float32Array, cell: number): number =>
    (edges[cell] + edges[cell + numChannels]) / 2;
  const noise = (cell: number): number => middle(slowNoises, cell);
  return {
    ...{ levels, noise },
    offsets: planeOf(stats, causes, (cell) => (means[cell] - middle(levels, cell)) / noise(cell)),
    ratios: planeOf(stats, causes, (cell) => noises[cell] / noise(cell) - 1),
  };
}

function departuresOf(stats: CellStatistics, causes: Uint8Array, steps: number[]): Departures {
  const { noise, offsets, ratios } = fit(stats, causes, steps);
  const roots = Float32Array.from(stats.counts, Math.sqrt);
  const scatters = planeOf(stats, causes, (cell) => stats.sigmas[cell] / noise(cell));
  const usual = channelMedians(scatters);
  return {
    means: planeOf(stats, causes, (cell, block) => offsets.values[cell] * roots[block]),
    sigmas: planeOf(
      stats,
      causes,
      (cell, block, at) => (scatters.values[cell] / usual[at] - 1) * Math.SQRT2 * roots[block],
    ),
    noises: ratios,
  };
}

function limitSwing(sigmas: number): number {
  return Math.max(-MOST_SWING_SIGMAS, Math.min(MOST_SWING_SIGMAS, sigmas));
}

/** Moves `levels` after swings that are too quick for a baseline, and too large for the copy. */
function followSwings(levels: Float32Array, offsets: Plane, noise: (cell: number) => number): void {
  const { values: steady, numChannels } = steadyPart(offsets);
  for (let cell = 0; cell < steady.length; cell++) {
    if (!(Math.abs(steady[cell]) > MOST_SWING_SIGMAS)) continue;
    const excess = (steady[cell] - limitSwing(steady[cell])) * noise(cell);
    // An edge takes the mean of its two cells, or all of the one that is known.
    levels[cell] += excess / (Number.isFinite(steady[cell - numChannels]) ? 2 : 1);
    levels[cell + numChannels] += excess / (Number.isFinite(steady[cell + numChannels]) ? 2 : 1);
  }
}

export function planCleaning(stats: CellStatistics, options: CleaningOptions): Cleaning {
  const { counts, means, sigmas: _sigmas, noises: _noises, ...grid } = stats;
  const { numChannels, numBlocks } = grid;
  const causes = new Uint8Array(new SharedArrayBuffer(means.length));
  const usualNoise = markUnsound(stats, causes);
  options.givenMask?.forEach((isMasked, cell) => causes[cell] ||= isMasked && Cause.given);
  const steps = options.levelsSteps ? stepsOf(stats, causes, usualNoise) : [];
  for (const block of steps) {
    rowOf(causes, numChannels, block).forEach((cause, at, row) => row[at] = cause || Cause.step);
  }
  if (options.periodic) {
    maskInterference(stats, options.periodic, departuresOf(stats, causes, steps), causes);
  }
  const { levels, noise, offsets, ratios } = fit(stats, causes, steps);
  followSwings(levels, offsets, noise);
  // Where the whole band is noisier for a while, it is turned down.
  const rises = steadyPart({ values: commonOf(stats, ratios), numChannels: 1 }).values;
  const gains = sharedFloats(causes.length);
  const isLive = new Uint8Array(numChannels);
  for (let cell = 0; cell < causes.length; cell++) {
    if (causes[cell] || !(noise(cell) > 0)) continue;
    gains[cell] = 1 / noise(cell) / (1 + Math.max(0, rises[Math.floor(cell / numChannels)] || 0));
    isLive[cell % numChannels] = 1;
  }
  const common = commonOf(stats, offsets);
  const known = [...counts.keys()].filter((block) => !Number.isNaN(common[block]));
  const steady = runningQuantile(known.map((block) => limitSwing(common[block])), 2);
  return {
    ...{ ...grid, causes, levels, gains },
    liveChannels: Int32Array.from(isLive.keys()).filter((channel) => isLive[channel]),
    commonLevels: interpolate(known.map((block) => block + 0.5), steady, numBlocks + 1),
  };
}
