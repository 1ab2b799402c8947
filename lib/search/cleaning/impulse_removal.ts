// A pass over the working copy that finds impulses, and then blanks them there.
import { channelDelayS, type SampledBand } from "../../signal/dedispersion/dispersion.ts";
import {
  findExcursions,
  firstOfOverlapping,
  type Subbands,
} from "../../signal/interference/excursions.ts";
import { type Blank, judgeExcursion, type Pulse } from "../../signal/interference/impulses.ts";
import { findTrains } from "../../signal/interference/pulse_trains.ts";
import {
  CLEAN_LEVEL,
  CLEAN_SIGMA,
  fillWithNoise,
  sumSubband,
} from "../../signal/interference/spectra.ts";
import { Workspace } from "../../signal/kernels.ts";
import { CopyFile, type CopyLayout } from "./copy_file.ts";

const MAX_SUBBANDS = 16;
/** Finer samples are added up to about this, which only spares the faintest of the sharpest. */
const RESOLUTION_S = 2.6e-4;
const WIDEST_S = 0.27;
const CHUNK_BINS = 2 ** 17;
/** Enough for the baseline and the flanks of the widest impulse. */
const MARGIN_WIDTHS = 10;
const TILE_BYTES = 2 ** 18;

export interface ImpulseJob {
  band: SampledBand;
  copy: CopyLayout;
  liveChannels: Int32Array;
}

function binSamplesOf({ sampleTimeS }: SampledBand): number {
  return Math.max(1, Math.floor(RESOLUTION_S / sampleTimeS));
}

export function numImpulseChunks(band: SampledBand): number {
  return Math.ceil(Math.floor(band.numSamples / binSamplesOf(band)) / CHUNK_BINS);
}

/** The bins `from` up to `to`. The subbands share the live channels evenly. */
function readSubbands(space: Workspace, job: ImpulseJob, from: number, to: number): Subbands {
  const { band, band: { numChannels }, liveChannels } = job;
  const binSamples = binSamplesOf(band);
  const count = Math.min(MAX_SUBBANDS, liveChannels.length);
  const edge = (at: number): number => Math.round(at * liveChannels.length / count);
  const members = Array.from(
    { length: count },
    (_, at) => liveChannels.subarray(edge(at), edge(at + 1)),
  );
  const spans = members.map((channels) => ({ from: channels[0], to: channels.at(-1)! + 1 }));
  const series = spans.map(() => space.floats(to - from));
  const tileBins = Math.ceil(TILE_BYTES / numChannels / binSamples);
  const tile = space.bytes(tileBins * binSamples * numChannels);
  using file = new CopyFile(job.copy);
  for (let first = 0; first < to - from; first += tileBins) {
    const end = Math.min(to - from, first + tileBins);
    file.read(
      (from + first) * binSamples,
      tile.subarray(0, (end - first) * binSamples * numChannels),
    );
    spans.forEach((span, at) =>
      sumSubband(tile, numChannels, span, binSamples, series[at].subarray(first, end))
    );
  }
  series.forEach((sums, subband) => {
    const level = CLEAN_LEVEL * binSamples * (spans[subband].to - spans[subband].from);
    for (let at = 0; at < sums.length; at++) sums[at] = (sums[at] - level) / CLEAN_SIGMA;
  });
  return {
    series,
    weights: members.map((channels) => channels.length * binSamples),
    delays: members.map((channels) =>
      channelDelayS(band, channels[channels.length >> 1], 1) / (binSamples * band.sampleTimeS)
    ),
  };
}

/** All that stands out at DM 0 in one chunk, impulse or not, in samples of the file. */
export function findPulses(job: ImpulseJob & { chunk: number }): Pulse[] {
  const { band, chunk } = job;
  const binSamples = binSamplesOf(band);
  const numBins = Math.floor(band.numSamples / binSamples);
  const widest = Math.max(2, WIDEST_S / (binSamples * band.sampleTimeS));
  const [start, end] = [chunk, chunk + 1].map((at) =>
    Math.round(at * numBins / numImpulseChunks(band))
  );
  const margin = Math.ceil(MARGIN_WIDTHS * widest);
  const first = Math.max(0, start - margin);
  using space = new Workspace();
  const subbands = readSubbands(space, job, first, Math.min(numBins, end + margin));
  const sampleOf = (bin: number): number => (first + bin) * binSamples;
  const pulses = findExcursions(subbands, widest)
    .filter((excursion) => first + excursion.start >= start && first + excursion.start < end)
    .map((excursion) => judgeExcursion(subbands, excursion));
  // The flanks of a bright pulse are excursions too, which lead back to it.
  return firstOfOverlapping(pulses, ({ centre, width }) => [centre - width / 2, centre + width / 2])
    .map(({ centre, width, blank }) => ({
      centre: sampleOf(centre),
      width: width * binSamples,
      blank: blank && { ...blank, from: sampleOf(blank.from), to: sampleOf(blank.to) },
    }));
}

/** Blanks the impulses among the pulses, unless they recur at a period, and gives them. */
export function blankImpulses(job: ImpulseJob & { pulses: Pulse[] }): Blank[] {
  const { band: { numChannels }, liveChannels, pulses } = job;
  const inTrains = findTrains(pulses);
  const blanks = pulses.flatMap((pulse) =>
    pulse.blank && !inTrains.has(pulse) ? [pulse.blank] : []
  );
  const tileSamples = Math.ceil(TILE_BYTES / numChannels);
  const tile = new Uint8Array(tileSamples * numChannels).fill(CLEAN_LEVEL);
  using file = new CopyFile(job.copy);
  for (const { from, to, level } of blanks) {
    for (let first = from; first < to; first += tileSamples) {
      const count = Math.min(tileSamples, to - first);
      for (let row = 0; row < count; row++) {
        fillWithNoise(tile, row * numChannels, liveChannels, first + row, level);
      }
      file.write(first, tile.subarray(0, count * numChannels));
    }
  }
  return blanks;
}
