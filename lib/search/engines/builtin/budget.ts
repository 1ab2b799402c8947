import type { Limits } from "../../../sandbox/batch.ts";
import { chooseSubbands } from "../../../signal/dedispersion/dedisperser.ts";
import { quickFftLength } from "../../../signal/fourier/fft.ts";
import type { Estimate } from "../engine.ts";
import type { DmBatch, SearchPlan } from "../../planning/search_plan.ts";
import { BLOCK_VALUES, downsampled } from "./source.ts";
import type { Observation } from "../../../observation/observation.ts";

const MB = 2 ** 20;
/** With the Workers' own needs, two of them stay under 1 GB. */
const MAX_SERIES_MB = 448;
const IDLE_WORKER_MB = 60;
const WORKER_MB = IDLE_WORKER_MB + 4 * BLOCK_VALUES / MB;
const MAX_BATCH_DMS = 256;
const MIN_SERIES_SAMPLES = 64;
const FOLD_BYTES = 2 * MB;
const START_SECONDS = 0.5;
/** On one core of a recent server. The first two count values of raw data, the rest samples. */
const NANOSECONDS = { read: 4, fold: 1.5, addition: 0.5, method: 35 };

type Pass = Omit<DmBatch, "name">;
type Plan = Omit<SearchPlan, "batches">;

export function workerCount({ cpus, memoryMb }: Limits): number {
  return Math.max(1, Math.floor(Math.min(cpus, memoryMb / 2 / WORKER_MB)));
}

/** The batch's series, and for each busy Worker a spectrum and its scratch. */
function seriesMb(source: Observation, pass: Pass, limits: Limits): number {
  const { numSamples } = downsampled(source, pass.downsample);
  const busyCount = Math.min(pass.numDms, workerCount(limits));
  return 4 *
    (pass.numDms * (pass.numParts ?? 1) * numSamples + 2 * busyCount * quickFftLength(numSamples)) /
    MB;
}

function batchSeconds(source: Observation, pass: Pass, limits: Limits): number {
  const grid = downsampled(source, pass.downsample);
  const { additions } = chooseSubbands(grid, pass.dmStep, pass.numDms);
  const perSample = NANOSECONDS.addition * additions +
    NANOSECONDS.method * pass.methods.length * (pass.numParts ?? 1);
  const nanoseconds = NANOSECONDS.read * source.numSamples * source.numChannels +
    perSample * grid.numSamples * pass.numDms;
  return nanoseconds / 1e9 / workerCount(limits);
}

export function downsamplings({ numSamples }: Observation): number[] {
  return Array.from({ length: 11 }, (_, power) => 2 ** power)
    .filter((factor) => factor === 1 || numSamples / factor >= MIN_SERIES_SAMPLES);
}

/** Each batch reads the whole file, so as many as memory and time allow. */
export function dmsPerBatch(source: Observation, _plan: Plan, pass: Pass, limits: Limits): number {
  const allowedMb = Math.min(MAX_SERIES_MB, limits.memoryMb / 2);
  const fits = (numDms: number): boolean =>
    seriesMb(source, { ...pass, numDms }, limits) <= allowedMb &&
    batchSeconds(source, { ...pass, numDms }, limits) <= limits.timeoutSeconds / 4;
  let numDms = MAX_BATCH_DMS;
  while (numDms > 1 && !fits(numDms)) numDms--;
  return numDms;
}

export function estimate(source: Observation, plan: SearchPlan, limits: Limits): Estimate {
  const workers = workerCount(limits);
  const batches = plan.batches.map((batch) => batchSeconds(source, batch, limits));
  const largestMb = Math.max(...plan.batches.map((batch) => seriesMb(source, batch, limits)));
  const folding = plan.methods.fourier
    ? NANOSECONDS.read * workers + NANOSECONDS.fold * plan.maxFolds
    : 0;
  const rest = folding * source.numSamples * source.numChannels / 1e9 / workers;
  return {
    diskBytes: (plan.maxFolds + 1) * FOLD_BYTES,
    // A Worker holds blocks of raw data or spectra, never both.
    memoryMb: Math.ceil(
      workers * IDLE_WORKER_MB +
        Math.max(
          largestMb,
          Math.min(largestMb, MAX_SERIES_MB) + workers * (WORKER_MB - IDLE_WORKER_MB),
        ),
    ),
    seconds: batches.reduce((sum, seconds) => sum + seconds, START_SECONDS + rest),
    longestBatchSeconds: Math.max(...batches),
  };
}
