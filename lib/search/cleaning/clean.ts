// The one cleaner. It writes a working copy, which all that follows reads as ordinary data.
import { basename } from "path";
import { invalidArgument } from "../../errors.ts";
import type { Mask } from "../../formats/presto/mask.ts";
import { seriesRecording } from "../../formats/presto/series.ts";
import { readSigproc } from "../../formats/raw/sigproc.ts";
import { encodeSigprocHeader } from "../../formats/raw/sigproc_header.ts";
import { sigprocFields } from "../../formats/raw/sigproc_writer.ts";
import type { Recording } from "../../formats/recording.ts";
import { badFile } from "../../formats/text.ts";
import { epochAfter } from "../../observation/epoch.ts";
import { hasBand, observationSchema } from "../../observation/observation.ts";
import type { Run } from "../../runs/run.ts";
import type { Workspace } from "../../runs/workspace.ts";
import { blockStart, cellGrid } from "../../signal/interference/cells.ts";
import { Pool } from "../workers/pool.ts";
import type { Report } from "../workers/report.ts";
import { type CleanerJob, type CleanerResult, cleanSpectra } from "./cleaner.ts";
import { cleaningWorkers } from "./costs.ts";
import type { CleaningMode } from "./modes.ts";
import { samplesInSpans, shareTaken } from "./taken.ts";

const USELESS_SHARE = 0.99;

export interface CleaningWishes {
  /** Keeps several copies apart. */
  name?: string;
  mode?: CleaningMode;
  /** Takes the place of the time-frequency mask that would be found. */
  mask?: Mask | null;
  /** Of raw data. The copy then starts there. */
  stretch?: { firstSample: number; numSamples: number };
  /** Of an earlier call, whose copy is still there. */
  earlier?: CleanerResult;
}

export interface Cleaned extends CleanerResult {
  /** Live channels lie at `CLEAN_LEVEL` with a noise of `CLEAN_SIGMA`; the others are constant. */
  recording: Recording;
}

async function cleanSeries(pool: Pool, job: CleanerJob, whole: Recording): Promise<CleanerResult> {
  const realSamples = Math.min(whole.numSamples, job.source.numSamples);
  const { numMended, isConstant, dropouts } = await pool.run("cleanSeries", {
    ...job,
    realSamples,
  });
  const grid = cellGrid({ ...job.source, numSamples: realSamples });
  const dropped = samplesInSpans(grid, dropouts);
  const dropout = dropped.reduce((sum, count) => sum + count, 0) / realSamples;
  return {
    taken: isConstant ? { dead: 1 } : { absurd: numMended / job.source.numSamples, dropout },
    realShares: Float32Array.from(
      dropped,
      (count, at) => 1 - count / (blockStart(grid, at + 1) - blockStart(grid, at)),
    ),
    foundMask: null,
  };
}

function requireSomethingLeft(recording: Recording, { taken }: CleanerResult): void {
  if (shareTaken(taken) <= USELESS_SHARE) return;
  if (taken.given) throw invalidArgument("the mask leaves no data", "Leave mask_file out.");
  const name = basename(recording.files[0]);
  const remedy = 'Look at it with presto_view. If it holds data, give cleaning "off".';
  throw badFile(name, "is constant or masked in every channel", remedy);
}

/** Raw data become an 8-bit filterbank. A time series stays one, in floats. */
export async function writeCleanCopy(
  recording: Recording,
  { files, pool, report }: { files: Workspace; pool: Pool; report: Report },
  { name = "cleaned", mode = "auto", mask = null, stretch, earlier }: CleaningWishes = {},
): Promise<Cleaned> {
  const { inf, numChannels, sampleTimeS } = recording;
  const { firstSample, numSamples } = stretch ??
    { firstSample: 0, numSamples: (inf ?? recording).numSamples };
  const source = { ...observationSchema.parse(recording), firstSample, numSamples };
  const described = {
    ...observationSchema.parse(source),
    format: "SIGPROC filterbank" as const,
    start: stretch ? epochAfter(recording.start, firstSample * sampleTimeS) : recording.start,
    bitsPerSample: hasBand(recording) ? 8 : 32,
  };
  const header = inf ? new Uint8Array() : encodeSigprocHeader(sigprocFields(described));
  const fileName = `${name}.${inf ? "dat" : "fil"}`, path = await files.stagingPath(fileName);
  let result = earlier!;
  if (!earlier) {
    await files.writeStaged(fileName, async (path) => {
      await Deno.writeFile(path, header);
      const copy = { path, offset: header.length, numChannels };
      const job = { source, copy, mode, givenMask: mask };
      result = await (hasBand(recording)
        ? cleanSpectra(pool, job, report)
        : cleanSeries(pool, job, recording));
      requireSomethingLeft(recording, result);
    });
  }
  const cleaned = inf
    ? seriesRecording(path, inf)
    : { ...await readSigproc(path), ...described, files: [path] };
  return { ...result, recording: cleaned };
}

/** Cleans into the run's intermediates, which go when it ends. */
export async function cleanRecording(
  run: Run,
  recording: Recording,
  wishes?: CleaningWishes,
): Promise<Cleaned> {
  using pool = new Pool(cleaningWorkers(run.limits), run.signal);
  const report: Report = (done) => run.reportProgress(run.stageName, Math.round(100 * done), 100);
  return await writeCleanCopy(recording, { files: run.files, pool, report }, wishes);
}
