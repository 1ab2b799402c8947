import { Buffer } from "node:buffer";
import { formatInf, type Inf } from "../../../formats/presto/inf.ts";
import { encodeMask, type Mask } from "../../../formats/presto/mask.ts";
import { bottomChannelMhz, type Observation } from "../../../observation/observation.ts";
import type { Workspace } from "../../../runs/workspace.ts";
import type { ChannelStatistics } from "../../../signal/interference/channel_statistics.ts";
import { OUTLIER_SIGMAS, POWER_SIGMAS } from "../../../signal/interference/interference.ts";
import type { MaskFiles } from "../engine.ts";
import { mjdOf } from "../../../observation/epoch.ts";

const STEM = "search_rfifind";
/** Two fields of a .stats that record how rfifind searched its spectra, at its usual values. */
const LOWEST_BIN_AND_INTERBINNING = [5, 2];

/** The engine counts channels from the top, rfifind from the bottom. */
function flipChannels<Cells extends Float32Array | Uint8Array>(cells: Cells, width: number): Cells {
  const flipped = cells.slice() as Cells;
  for (let at = 0; at < cells.length; at += width) flipped.subarray(at, at + width).reverse();
  return flipped;
}

function indicesWhere(count: number, holds: (index: number) => boolean): Int32Array {
  return new Int32Array(count).map((_, index) => index).filter(holds);
}

function toMask(source: Observation, stats: ChannelStatistics, flags: Uint8Array): Mask {
  const { numChannels, numIntervals, intervalSamples } = stats;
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
    frequencySigma: POWER_SIGMAS,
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

/** A mask's flags as [interval][channel from the top]; it may list fewer intervals or more. */
export function flagsOf(mask: Mask, numIntervals: number): Uint8Array {
  const { numChannels, intervals, zappedChannels } = mask;
  const zappedIntervals = new Set(mask.zappedIntervals);
  const flags = new Uint8Array(numIntervals * numChannels);
  for (let interval = 0; interval < numIntervals; interval++) {
    const row = flags.subarray(interval * numChannels, (interval + 1) * numChannels);
    const channels = intervals[interval] ?? [];
    if (channels === "all" || zappedIntervals.has(interval)) row.fill(1);
    else for (const channel of [...channels, ...zappedChannels]) row[channel] = 1;
  }
  return flipChannels(flags, numChannels);
}

function encodeStats(stats: ChannelStatistics): Uint8Array {
  const { numChannels, numIntervals, intervalSamples, downsample, powers, means } = stats;
  const rawSigmas = stats.sigmas.map((sigma) => sigma * Math.sqrt(downsample));
  const pieces = [
    Int32Array.of(numChannels, numIntervals, intervalSamples, ...LOWEST_BIN_AND_INTERBINNING),
    ...[powers, means, rawSigmas].map((cells) => flipChannels(cells, numChannels)),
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
    notes: "Mask made by the built-in engine.",
  };
}

export async function writeMaskFiles(
  files: Workspace,
  source: Observation,
  stats: ChannelStatistics,
  flags: Uint8Array,
): Promise<MaskFiles> {
  await files.writeArtifact(`${STEM}.inf`, formatInf(toInf(source)));
  const statsName = await files.writeArtifact(`${STEM}.stats`, encodeStats(stats));
  const maskName = await files.writeArtifact(
    `${STEM}.mask`,
    encodeMask(toMask(source, stats, flags)),
  );
  return { maskPath: files.artifactPath(maskName), statsPath: files.artifactPath(statsName) };
}
