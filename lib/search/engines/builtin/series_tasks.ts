import { readIntoSync, writeAtSync } from "../../../files.ts";
import { hasBand, type Observation } from "../../../observation/observation.ts";
import { ChannelWindow } from "../../../signal/dedispersion/channel_window.ts";
import { Dedisperser, sweepSamples, toFloats } from "../../../signal/dedispersion/dedisperser.ts";
import { Workspace } from "../../../signal/kernels.ts";
import { openSpectra } from "../../cleaning/tiles.ts";
import { METHODS, type MethodSettings } from "../../methods/index.ts";
import type { Hits, Series } from "../../methods/method.ts";
import type { Report } from "../../workers/report.ts";
import { downsampled, samplesPerDm, specOf, type StoredBatch } from "./rounds.ts";
import { feedWindows, type WindowUse } from "./windows.ts";

const bytesOf = ({ buffer, byteOffset, byteLength }: Int16Array): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

interface DedispersionJob {
  source: Observation;
  scratchPath: string;
  round: StoredBatch[];
  /** This task's stretch of every series, as fractions of it. */
  share: [number, number];
}

/** The batches of one downsampling share a window. */
function storingWindow(space: Workspace, file: Deno.FsFile, job: DedispersionJob): WindowUse[] {
  const { source, round, share } = job, { downsample } = round[0].batch;
  const grid = downsampled(source, downsample);
  const [from, to] = share.map((fraction) => Math.round(fraction * grid.numSamples));
  if (from === to) return [];
  const specs = round.map(({ batch }) => specOf(source, batch));
  const sweep = Math.max(...specs.map((spec) => sweepSamples(grid, spec)));
  const window = new ChannelWindow(space, { ...grid, downsample, from, to, sweepSamples: sweep });
  const dedispersers = specs.map((spec) => new Dedisperser(space, grid, window, spec));
  // Sums a power of two apart would compete for the same cache lines.
  const stride = window.blockSamples + 32;
  const sums = space.array<Int16Array>(
    Int16Array,
    stride * Math.max(...dedispersers.map((one) => one.numSums)),
  );
  function onBlock(first: number, count: number): void {
    dedispersers.forEach((dedisperser, at) => {
      dedisperser.sum(count, sums, stride);
      for (let sum = 0; sum < dedisperser.numSums; sum++) {
        const stretch = bytesOf(sums.subarray(sum * stride, sum * stride + count));
        writeAtSync(file, round[at].offset + 2 * (sum * grid.numSamples + first), stretch);
      }
    });
  }
  return [{ window, onBlock }];
}

export async function dedisperse(job: DedispersionJob, report: Report): Promise<void> {
  using space = new Workspace();
  using file = await Deno.open(job.scratchPath, { write: true, create: true });
  const uses = [...Map.groupBy(job.round, ({ batch }) => batch.downsample).values()]
    .flatMap((round) => storingWindow(space, file, { ...job, round }));
  await feedWindows(job.source, uses, report);
}

interface SeriesJob extends StoredBatch, Pick<Series, "zapped"> {
  source: Observation;
  scratchPath: string;
  /** Among the batch's DMs. */
  index: number;
  settings: MethodSettings;
}

async function readSeries(space: Workspace, job: SeriesJob): Promise<Float32Array> {
  const { source, batch, offset, index } = job;
  if (!hasBand(source)) {
    using spectra = await openSpectra(source);
    return space.hold(await spectra.read(0, source.numSamples));
  }
  const samples = space.floats(samplesPerDm(source, batch));
  using own = new Workspace();
  using file = await Deno.open(job.scratchPath);
  const sums = own.array<Int16Array>(Int16Array, samples.length);
  if (readIntoSync(file, offset + index * sums.byteLength, bytesOf(sums)) < sums.byteLength) {
    throw new Error("the scratch file of dedispersed series was cut short");
  }
  toFloats(sums, samples, specOf(source, batch).partEdges);
  return samples;
}

/** The hits of each of the batch's methods, and the seconds that it took; null for a constant series. */
export async function searchSeries(job: SeriesJob): Promise<(Hits & { seconds: number })[] | null> {
  const { source, batch, index, zapped, settings } = job, { downsample } = batch;
  using space = new Workspace();
  const samples = await readSeries(space, job);
  if (samples.every((value) => value === samples[0])) return null;
  const { sampleTimeS } = downsampled(source, downsample);
  const series = { samples, sampleTimeS, downsample, dm: specOf(source, batch).dms[index], zapped };
  return await Array.fromAsync(batch.methods, async (name) => {
    const startMs = performance.now();
    const hits = await METHODS[name].search(series, settings[name]);
    return { ...hits, seconds: (performance.now() - startMs) / 1000 };
  });
}
