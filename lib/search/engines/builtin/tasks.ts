import { Dedisperser } from "../../../signal/dedispersion/dedisperser.ts";
import type { FoldCube } from "../../../signal/folding/fold_cube.ts";
import { Folder, type FoldSpec } from "../../../signal/folding/folder.ts";
import type { Report } from "../../workers/report.ts";
import { cleanBlocks, downsampled } from "./source.ts";
import type { Observation } from "../../../observation/observation.ts";
import { type MethodName, METHODS, type MethodSettings } from "../../methods/index.ts";
import type { Hits, Series } from "../../methods/method.ts";

interface DedispersionJob {
  source: Observation;
  downsample: number;
  dms: number[];
  /** This task's stretch of each DM's series, part by part, in shared memory. It starts at sample `from`. */
  series: Float32Array[];
  from: number;
}

async function dedisperse(job: DedispersionJob, report: Report): Promise<void> {
  const { source, downsample, dms, series, from } = job;
  const numParts = series.length / dms.length;
  const parts = Array.from({ length: numParts }, (_, part) => {
    const channels = [part, part + 1].map((edge) =>
      Math.round(edge * source.numChannels / numParts)
    );
    const own = series.filter((_, at) => at % numParts === part);
    return { own, dedisperser: new Dedisperser(downsampled(source, downsample), dms, channels) };
  });
  const to = from + series[0].length + parts[0].dedisperser.sweepSamples;
  for (const stretch of series) stretch.fill(0);
  for await (const block of cleanBlocks(source, { downsample, from, to })) {
    for (const { dedisperser, own } of parts) dedisperser.add(block, own, from);
    report((block.first + block.count - from) / (to - from));
  }
}

async function fold(
  { source, specs }: { source: Observation; specs: FoldSpec[] },
  report: Report,
): Promise<FoldCube[]> {
  const folders = specs.map((spec) => new Folder(source, spec));
  const from = Math.min(...specs.map((spec) => spec.firstSample));
  const to = Math.max(...folders.map((folder) => folder.endSample));
  for await (const block of cleanBlocks(source, { downsample: 1, from, to })) {
    for (const folder of folders) folder.add(block);
    report((block.first + block.count - from) / (to - from));
  }
  return folders.map((folder) => folder.finish());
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

export const ENGINE_TASKS = { dedisperse, searchSeries, fold };
