import { stagedBytes } from "../../../presto/raw_data.ts";
import type { Limits } from "../../../sandbox/batch.ts";
import { sweepS } from "../../../signal/dedispersion/dispersion.ts";
import type { Estimate } from "../engine.ts";
import type { SearchPlan } from "../../planning/search_plan.ts";
import { dedispersionSubbands, type SeriesShape, seriesShape, splitEvenly } from "./layout.ts";
import type { Recording } from "../../../formats/recording.ts";
import type { FourierPass } from "../../methods/fourier/settings.ts";
import { type DmPass, trialDms } from "../../planning/dm_plan.ts";

type Stages = Omit<SearchPlan, "batches">;

/** CPU seconds of PRESTO 6.0.1 on one core of a small x86-64 cloud machine. */
const COST = {
  sandboxStart: 0.5,
  programStart: 0.015,
  readPerValue: 3e-9,
  dedispersePerSubbandSample: 1.7e-9,
  whitenPerSample: 6e-8,
  /** Per point of the frequency, drift and jerk grid: its correlation, and each harmonic added. */
  correlatePerPoint: 2e-8,
  sumPerPoint: 3e-9,
  accelPerSample: 3e-7,
  pulseStart: 0.9,
  pulsePerSample: 2.5e-7,
};
const BATCH_SECONDS = 40;
const MAX_BATCH_BYTES = 16 * 2 ** 30;
// prepsubband holds a file open for each.
const MAX_DMS_PER_BATCH = 500;
// accelsearch keeps its whole plane in memory up to this size.
const MAX_PLANE_BYTES = 2e9;
const PROGRAM_MB = 200;
// File names carry four decimals at most.
const MIN_NAMED_DM_STEP = 2e-4;

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function numDrifts({ zmax }: FourierPass): number {
  return 2 * Math.ceil(zmax / 2) + 1;
}

function passSeconds(series: SeriesShape, pass: FourierPass): number {
  const { wmax, numHarmonics, numSegments } = pass;
  const points = series.numSamples * numDrifts(pass) * (2 * Math.ceil(wmax / 20) + 1);
  // With no plane in memory, each harmonic is correlated anew.
  const isKept = wmax === 0 && planeBytes(series, pass) > 0;
  const correlations = isKept ? 1 : (1 + numHarmonics) / 2;
  return 4 * numSegments * COST.programStart +
    series.numSamples * (COST.whitenPerSample + COST.accelPerSample) +
    points * (correlations * COST.correlatePerPoint + numHarmonics * COST.sumPerPoint);
}

function planeBytes(series: SeriesShape, pass: FourierPass): number {
  const bytes = 4 * series.numSamples / pass.numSegments * numDrifts(pass);
  return pass.wmax === 0 && bytes < MAX_PLANE_BYTES ? bytes : 0;
}

function callSeconds(observation: Recording, dms: DmPass): number {
  const { numSamples, numChannels } = observation;
  const subbandSamples = dedispersionSubbands(observation, dms) * numSamples / dms.downsample;
  return numSamples * numChannels * COST.readPerValue +
    dms.numDms * subbandSamples * COST.dedispersePerSubbandSample;
}

/** One prepsubband call per CPU, or more where narrower calls need so many fewer subbands. */
export function dedispersionCalls(observation: Recording, batch: DmPass, cpus: number): DmPass[] {
  const dms = trialDms(batch);
  const split = (count: number): DmPass[] =>
    splitEvenly(dms, count).map((part) => ({ ...batch, dmLow: part[0], numDms: part.length }));
  if (batch.dmStep < MIN_NAMED_DM_STEP) return split(dms.length);
  const cost = (calls: DmPass[]): number =>
    sum(calls.map((call) => callSeconds(observation, call)));
  return [1, 2, 4].map((rounds) => split(Math.min(dms.length, rounds * cpus)))
    .reduce((best, calls) => cost(calls) < cost(best) ? calls : best);
}

function callBytes(observation: Recording, dms: DmPass): number {
  const { blockSamples, numChannels, sampleTimeS } = observation;
  const bufferSamples = blockSamples +
    sweepS(observation, dms.dmLow + dms.numDms * dms.dmStep) / sampleTimeS;
  const rows = 3 * dedispersionSubbands(observation, dms) + dms.numDms / dms.downsample;
  return 4 * (6 * blockSamples * numChannels + rows * bufferSamples);
}

export interface BatchCost {
  workers: number;
  /** How many interpreters share the single-pulse search. */
  pulseTasks: number;
  seconds: number;
  memoryMb: number;
  diskBytes: number;
  /** Of that, what `keepIntermediates` keeps. */
  keptBytes: number;
}

export function batchCost(
  observation: Recording,
  plan: Stages,
  batch: DmPass,
  limits: Limits,
): BatchCost {
  const cpus = Math.max(1, Math.floor(limits.cpus));
  const series = seriesShape(observation, plan, batch.downsample);
  const seriesBytes = 4 * series.numSamples;
  const passes = plan.methods.fourier?.passes ?? [];
  const calls = observation.inf ? [] : dedispersionCalls(observation, batch, cpus)
    .map((call) => ({
      seconds: callSeconds(observation, call),
      bytes: callBytes(observation, call),
    }));
  const workerMb = PROGRAM_MB + Math.max(
        4 * seriesBytes,
        ...calls.map((call) => call.bytes),
        ...passes.map((pass) => planeBytes(series, pass)),
      ) / 2 ** 20;
  const workers = Math.max(1, Math.min(cpus, Math.floor(limits.memoryMb / workerMb)));
  const fourier = sum(passes.map((pass) => passSeconds(series, pass)));
  const pulses = plan.methods.single_pulse
    ? batch.numDms * series.numSamples * COST.pulsePerSample
    : 0;
  const share = Math.max(COST.pulseStart, (pulses + batch.numDms * fourier) / workers);
  const pulseTasks = Math.min(workers, batch.numDms, Math.ceil(pulses / share));
  const searching = batch.numDms * fourier + pulses + pulseTasks * COST.pulseStart;
  const longestTask = Math.max(fourier, pulseTasks && COST.pulseStart + pulses / pulseTasks);
  const dedispersing = sum(calls.map((call) => call.seconds)) /
    Math.min(workers, calls.length || 1);
  const keptBytes = batch.numDms * seriesBytes * (1 + passes.length);
  return {
    workers,
    pulseTasks,
    seconds: COST.sandboxStart + dedispersing + Math.max(longestTask, searching / workers),
    memoryMb: Math.ceil(workers * workerMb),
    diskBytes: (batch.numDms + 2 * workers) * seriesBytes,
    keptBytes,
  };
}

/** Short enough for a checkpoint every so often, long enough to repay reading the raw data. */
export function dmsPerBatch(
  observation: Recording,
  plan: Stages,
  pass: DmPass,
  limits: Limits,
): number {
  const costOf = (numDms: number): BatchCost =>
    batchCost(observation, plan, { ...pass, numDms }, limits);
  const { workers, seconds: leastSeconds } = costOf(1);
  const seconds = Math.min(Math.max(BATCH_SECONDS, 8 * leastSeconds), limits.timeoutSeconds / 3);
  let count = workers;
  while (count < pass.numDms) {
    const next = workers * Math.ceil(1.1 * count / workers);
    const cost = costOf(Math.min(next, pass.numDms));
    const fits = cost.seconds <= seconds && cost.diskBytes <= MAX_BATCH_BYTES;
    if (!fits || next > MAX_DMS_PER_BATCH) break;
    count = next;
  }
  return Math.min(count, pass.numDms);
}

export function highestDm({ batches }: Pick<SearchPlan, "batches">): number {
  return batches.reduce((most, b) => Math.max(most, b.dmLow + (b.numDms - 1) * b.dmStep), 0);
}

export function estimate(observation: Recording, plan: SearchPlan, limits: Limits): Estimate {
  const costs = plan.batches.map((batch) => batchCost(observation, plan, batch, limits));
  const most = (key: keyof BatchCost): number =>
    costs.reduce((top, cost) => Math.max(top, cost[key]), 0);
  const staged = observation.inf ? 0 : stagedBytes(observation, highestDm(plan));
  const kept = plan.keepIntermediates ? sum(costs.map((cost) => cost.keptBytes)) : 0;
  return {
    diskBytes: Math.ceil(staged + most("diskBytes") + kept),
    memoryMb: most("memoryMb"),
    seconds: sum(costs.map((cost) => cost.seconds)),
    longestBatchSeconds: most("seconds"),
  };
}
