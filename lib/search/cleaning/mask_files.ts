// The cleaner's cells to and from rfifind's files, whose intervals each hold many blocks.
import { Buffer } from "node:buffer";
import { formatInf, type Inf } from "../../formats/presto/inf.ts";
import { encodeMask, type Mask } from "../../formats/presto/mask.ts";
import { mjdOf } from "../../observation/epoch.ts";
import { bottomChannelMhz, type Observation } from "../../observation/observation.ts";
import type { Workspace } from "../../runs/workspace.ts";
import {
  blockAt,
  blockStart,
  type CellGrid,
  type CellStatistics,
  rowOf,
} from "../../signal/interference/cells.ts";
import { OUTLIER_SIGMAS } from "../../signal/interference/outliers.ts";
import type { PeriodicPowers } from "../../signal/interference/periodic_power.ts";

const STEM = "search_rfifind";
/** Two fields of a .stats that record how rfifind searched its spectra, at its usual values. */
const LOWEST_BIN_AND_INTERBINNING = [5, 2];

/** A shorter blank would take far more data than it is worth from an interval. */
const MASKED_SHARE = 0.12;

export interface FoundMask {
  stats: CellStatistics;
  periodic: PeriodicPowers;
  causes: Uint8Array;
}

/** Planes of [interval][channel from the top]. */
interface Intervals {
  flags: Uint8Array;
  means: Float32Array;
  sigmas: Float32Array;
}

/** We count channels from the top, rfifind from the bottom. */
function flipChannels<Cells extends Float32Array | Uint8Array>(cells: Cells, width: number): Cells {
  const flipped = cells.slice() as Cells;
  for (let at = 0; at < cells.length; at += width) flipped.subarray(at, at + width).reverse();
  return flipped;
}

function indicesWhere(count: number, holds: (index: number) => boolean): Int32Array {
  return new Int32Array(count).map((_, index) => index).filter(holds);
}

/** 1 for each cell that the mask touches. The grid starts `firstSample` into the mask. */
export function cellsOfMask(mask: Mask, grid: CellGrid, firstSample: number): Uint8Array {
  const { numChannels, numBlocks, sampleTimeS } = grid;
  const intervalSamples = Math.max(1, Math.round(mask.intervalS / sampleTimeS));
  const zappedIntervals = new Set(mask.zappedIntervals);
  const flags = new Uint8Array(numBlocks * numChannels);
  for (let block = 0; block < numBlocks; block++) {
    const row = rowOf(flags, numChannels, block);
    const [start, end] = [block, block + 1].map((at) => firstSample + blockStart(grid, at));
    for (let at = Math.floor(start / intervalSamples); at * intervalSamples < end; at++) {
      const channels = mask.intervals[at] ?? [];
      if (channels === "all" || zappedIntervals.has(at)) row.fill(1);
      else for (const channel of channels) row[channel] = 1;
    }
    for (const channel of mask.zappedChannels) row[channel] = 1;
  }
  return flipChannels(flags, numChannels);
}

function toIntervals(
  { stats, periodic: { intervalSamples, powers }, causes }: FoundMask,
): Intervals {
  const { numChannels, numSamples, counts } = stats;
  const [means, sigmas] = [new Float32Array(powers.length), new Float32Array(powers.length)];
  const flags = new Uint8Array(powers.length);
  for (let at = 0; at < powers.length; at++) {
    const start = Math.floor(at / numChannels) * intervalSamples;
    const first = blockAt(stats, start);
    const last = blockAt(stats, Math.min(numSamples, start + intervalSamples) - 1);
    let [count, sum, squares, numBlanked] = [0, 0, 0, 0];
    for (let block = first; block <= last; block++) {
      const cell = block * numChannels + at % numChannels;
      count += counts[block];
      sum += counts[block] * stats.means[cell];
      squares += counts[block] * (stats.means[cell] ** 2 + stats.sigmas[cell] ** 2);
      if (causes[cell]) numBlanked++;
    }
    flags[at] = +(numBlanked > MASKED_SHARE * (last + 1 - first));
    means[at] = sum / count || 0;
    sigmas[at] = Math.sqrt(squares / count - (sum / count) ** 2) || 0;
  }
  return { flags, means, sigmas };
}

function toMask(source: Observation, intervalSamples: number, flags: Uint8Array): Mask {
  const { numChannels } = source;
  const numIntervals = flags.length / numChannels;
  const cells = flipChannels(flags, numChannels);
  const isMasked = (interval: number, channel: number): boolean =>
    cells[interval * numChannels + channel] === 1;
  const intervals = Array.from({ length: numIntervals }, (_, interval) => {
    const channels = indicesWhere(numChannels, (channel) => isMasked(interval, channel));
    return channels.length === numChannels ? "all" as const : channels;
  });
  return {
    ...{ numChannels, intervalSamples, intervals },
    timeSigma: OUTLIER_SIGMAS,
    frequencySigma: OUTLIER_SIGMAS,
    startMjd: mjdOf(source.start),
    intervalS: intervalSamples * source.sampleTimeS,
    lowChannelMhz: bottomChannelMhz(source),
    channelWidthMhz: source.channelWidthMhz,
    zappedChannels: indicesWhere(
      numChannels,
      (channel) => intervals.every((_, interval) => isMasked(interval, channel)),
    ),
    zappedIntervals: indicesWhere(numIntervals, (interval) => intervals[interval] === "all"),
  };
}

function encodeStats(
  { stats: { numChannels }, periodic }: FoundMask,
  { means, sigmas }: Intervals,
): Uint8Array {
  const { intervalSamples, powers } = periodic;
  const shape = [numChannels, powers.length / numChannels, intervalSamples];
  const pieces = [
    Int32Array.of(...shape, ...LOWEST_BIN_AND_INTERBINNING),
    ...[powers, means, sigmas].map((cells) => flipChannels(cells, numChannels)),
  ];
  return Buffer.concat(pieces.map((piece) => new Uint8Array(piece.buffer)));
}

function toInf(source: Observation): Inf {
  const { telescope, position, numSamples, sampleTimeS, numChannels, channelWidthMhz } = source;
  return {
    ...{ name: STEM, telescope, position, numSamples, sampleTimeS },
    ...{ instrument: "Unknown", observer: "Unknown", analyst: "presto-mcp" },
    object: source.sourceName || "Unknown",
    epochMjd: mjdOf(source.start).toFixed(15),
    isBarycentred: false,
    onOffPairs: [],
    band: "Radio",
    radio: {
      ...{ beamArcsec: 0, dm: 0, numChannels, channelWidthMhz },
      lowChannelMhz: bottomChannelMhz(source),
      bandwidthMhz: numChannels * channelWidthMhz,
    },
    otherBandLines: [],
    notes: "Mask made by presto-mcp.",
  };
}

/** Writes search_rfifind.mask, .stats and .inf among a run's products, and gives their paths. */
export async function writeMaskFiles(
  files: Workspace,
  source: Observation,
  found: FoundMask,
): Promise<string[]> {
  const intervals = toIntervals(found);
  const mask = toMask(source, found.periodic.intervalSamples, intervals.flags);
  return [
    await files.writeArtifact(`${STEM}.inf`, formatInf(toInf(source))),
    await files.writeArtifact(`${STEM}.stats`, encodeStats(found, intervals)),
    await files.writeArtifact(`${STEM}.mask`, encodeMask(mask)),
  ].map((name) => files.artifactPath(name));
}
