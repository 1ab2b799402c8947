import { patchBlanks } from "../../../signal/interference/blank_spectra.ts";
import { channelOf, newChannelBlock } from "../../../signal/dedispersion/channel_block.ts";
import {
  type CellMeasures,
  type ChannelStatistics,
  measureLevels,
  powerMeter,
} from "../../../signal/interference/channel_statistics.ts";
import { type Cleaning, planCleaning } from "../../../signal/interference/cleaning.ts";
import { Dedisperser } from "../../../signal/dedispersion/dedisperser.ts";
import type { FoldCube } from "../../../signal/folding/fold_cube.ts";
import { Folder, type FoldSpec } from "../../../signal/folding/folder.ts";
import { findInterference } from "../../../signal/interference/interference.ts";
import type { Report } from "../../workers/report.ts";
import { cleanBlocks, downsampled, openSpectra, readBlock } from "./source.ts";
import type { Observation } from "../../../observation/observation.ts";
import { type MethodName, METHODS, type MethodSettings } from "../../methods/index.ts";
import type { Hits, Series } from "../../methods/method.ts";

/** Measures the intervals `from` up to `to` into shared `stats`, and counts their blank samples. */
async function measure(
  job: {
    source: Observation;
    stats: ChannelStatistics;
    from: number;
    to: number;
    withPowers: boolean;
  },
  report: Report,
): Promise<number> {
  const { source, stats, from, to } = job;
  const { numChannels, cellSamples, downsample, intervalSamples } = stats;
  const block = newChannelBlock(numChannels, cellSamples, downsample);
  const levels = new Float32Array(numChannels);
  const asRead = { levels, gains: levels.map(() => 1) };
  const meters: ((samples: Float32Array, into: CellMeasures, cell: number) => void)[] =
    job.withPowers ? [measureLevels, powerMeter(cellSamples)] : [measureLevels];
  using spectra = await openSpectra(source);
  let blankSamples = 0;
  for (let interval = from; interval < to; interval++) {
    // A short last interval is measured with the end of the one before, so that all are alike.
    const first = Math.min(
      interval * intervalSamples,
      source.numSamples - cellSamples * downsample,
    );
    await readBlock(spectra, block, first, cellSamples, asRead);
    const countedBefore = (interval * intervalSamples - first) / downsample;
    for (const [start, end] of block.blanks) {
      blankSamples += downsample * Math.max(0, end - Math.max(start, countedBefore));
    }
    patchBlanks(block);
    for (let channel = 0; channel < numChannels; channel++) {
      const samples = channelOf(block, channel);
      for (const meter of meters) meter(samples, stats, interval * numChannels + channel);
    }
    report((interval + 1 - from) / (to - from));
  }
  return blankSamples;
}

interface DedispersionJob {
  source: Observation;
  cleaning: Cleaning;
  downsample: number;
  dms: number[];
  /** This task's stretch of each DM's series, in shared memory. It starts at sample `from`. */
  series: Float32Array[];
  from: number;
}

async function dedisperse(job: DedispersionJob, report: Report): Promise<void> {
  const { source, cleaning, downsample, dms, series, from } = job;
  const dedisperser = new Dedisperser(downsampled(source, downsample), dms);
  const to = from + series[0].length + dedisperser.sweepSamples;
  for (const stretch of series) stretch.fill(0);
  for await (const block of cleanBlocks(source, cleaning, { downsample, from, to })) {
    dedisperser.add(block, series, from);
    report((block.first + block.count - from) / (to - from));
  }
}

async function fold(
  { source, cleaning, specs }: { source: Observation; cleaning: Cleaning; specs: FoldSpec[] },
  report: Report,
): Promise<FoldCube[]> {
  const folders = specs.map((spec) => new Folder(source, spec));
  const from = Math.min(...specs.map((spec) => spec.firstSample));
  const to = Math.max(...folders.map((folder) => folder.endSample));
  for await (const block of cleanBlocks(source, cleaning, { downsample: 1, from, to })) {
    for (const folder of folders) folder.add(block);
    report((block.first + block.count - from) / (to - from));
  }
  return folders.map((folder) => folder.finish());
}

function clean({ stats, flags }: { stats: ChannelStatistics; flags: Uint8Array }): Cleaning {
  return planCleaning(stats, flags);
}

async function searchSeries(
  { series, methods, settings }: {
    series: Series;
    methods: MethodName[];
    settings: MethodSettings;
  },
): Promise<Hits[] | null> {
  if (series.samples.every((value) => value === series.samples[0])) return null;
  return await Array.fromAsync(methods, (name) => METHODS[name].search(series, settings[name]));
}

export const ENGINE_TASKS = { measure, findInterference, clean, dedisperse, searchSeries, fold };
