import { hasBand, type Observation } from "../../../observation/observation.ts";
import { ChannelWindow } from "../../../signal/dedispersion/channel_window.ts";
import { Dedisperser, sweepSamples, toFloats } from "../../../signal/dedispersion/dedisperser.ts";
import type { FoldCube } from "../../../signal/folding/fold_cube.ts";
import { Folder, type FoldSpec, foldSubbandEdges } from "../../../signal/folding/folder.ts";
import { CLEAN_LEVEL, CLEAN_SIGMA } from "../../../signal/interference/spectra.ts";
import { Workspace } from "../../../signal/kernels.ts";
import { openSpectra } from "../../cleaning/tiles.ts";
import type { Report } from "../../workers/report.ts";
import { feedWindows } from "./windows.ts";

/** Few enough for the channels to stay in the cache from one fold to the next. */
const FOLD_BLOCK_SAMPLES = 2048;
/** Rows a power of two apart would compete for the same cache lines. */
const STRIDE = FOLD_BLOCK_SAMPLES + 32;

interface FoldJob {
  source: Observation;
  specs: FoldSpec[];
}

async function foldSeries(
  { source }: FoldJob,
  folders: Folder[],
  rows: Float32Array,
): Promise<void> {
  using spectra = await openSpectra(source);
  for (let first = 0; first < source.numSamples; first += FOLD_BLOCK_SAMPLES) {
    const values = await spectra.read(
      first,
      Math.min(FOLD_BLOCK_SAMPLES, source.numSamples - first),
    );
    rows.set(values.map((value) => (value - CLEAN_LEVEL) / CLEAN_SIGMA));
    for (const folder of folders) folder.add(rows, STRIDE, first, values.length);
  }
}

async function foldBand(
  { source, specs }: FoldJob,
  folders: Folder[],
  rows: Float32Array,
  report: Report,
): Promise<void> {
  using space = new Workspace();
  const partEdges = foldSubbandEdges(source.numChannels);
  const subbands = specs.map(({ dm }) => ({ dms: [dm], partEdges, toOwnTop: true }));
  const window = new ChannelWindow(space, {
    ...{ numChannels: source.numChannels, downsample: 1, blockSamples: FOLD_BLOCK_SAMPLES },
    from: Math.min(...specs.map((spec) => spec.firstSample)),
    to: Math.max(...specs.map((spec) => spec.firstSample + spec.numSamples)),
    sweepSamples: Math.max(...subbands.map((spec) => sweepSamples(source, spec))),
  });
  const dedispersers = subbands.map((spec) => new Dedisperser(space, source, window, spec));
  const sums = space.array<Int16Array>(Int16Array, rows.length);
  function onBlock(first: number, count: number): void {
    specs.forEach(({ firstSample, numSamples }, at) => {
      if (first + count <= firstSample || first >= firstSample + numSamples) return;
      dedispersers[at].sum(count, sums, STRIDE);
      toFloats(sums, rows, partEdges);
      folders[at].add(rows, STRIDE, first, count);
    });
  }
  await feedWindows(source, [{ window, onBlock }], report);
}

/** All in one reading of the working copy. */
export async function fold(job: FoldJob, report: Report): Promise<FoldCube[]> {
  using space = new Workspace();
  const folders = job.specs.map((spec) => new Folder(space, job.source, spec));
  const rows = space.floats(folders[0].numRows * STRIDE);
  await (hasBand(job.source) ? foldBand : foldSeries)(job, folders, rows, report);
  return folders.map((folder) => folder.finish());
}
