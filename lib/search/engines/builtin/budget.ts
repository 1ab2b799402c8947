import { hasBand, type Observation } from "../../../observation/observation.ts";
import type { Limits } from "../../../sandbox/batch.ts";
import { chooseSubbands } from "../../../signal/dedispersion/subbands.ts";
import { quickFftLength } from "../../../signal/fourier/fft.ts";
import { driftTrials, rowsHeld } from "../../../signal/fourier/harmonic_sums.ts";
import { METHODS } from "../../methods/index.ts";
import type { FourierPass } from "../../methods/fourier/settings.ts";
import type { DmBatch, SearchPlan } from "../../planning/search_plan.ts";
import type { Estimate } from "../engine.ts";
import {
  downsampled,
  type Pass,
  planRounds,
  roundMemoryBytes,
  samplesPerDm,
  scratchBytes,
  type StoredBatch,
} from "./rounds.ts";

const MB = 2 ** 20;
const SERVER_MB = 200;
const IDLE_WORKER_MB = 60;
/** A round may take this much of each Worker's memory, where that much is allowed. */
const ROUND_MB = 256;
const MAX_BATCH_DMS = 128;
const MIN_SERIES_SAMPLES = 64;
const FOLD_BYTES = 2 * MB;
const START_SECONDS = 0.5;
/** For each sample: the series, its spectrum, a copy of that, and the FFT's tables. */
const SERIES_BYTES = 16;
/** Beside the rows of powers, a search in drift holds the spectrum as overlapping short series. */
const DRIFT_BYTES = 6;
/** On one core of a recent server. The first two count values of the copy, the rest samples of a series. */
const NANOSECONDS = {
  read: 0.5,
  fold: 0.15,
  addition: 0.07,
  store: 3,
  fourier: 14,
  drift: 5,
  other: 8,
};

type Plan = Omit<SearchPlan, "batches">;

function fourierPasses(plan: Plan, { methods }: Pass): FourierPass[] {
  return methods.includes("fourier") ? plan.methods.fourier?.passes ?? [] : [];
}

/** What a Worker holds while it searches one series. */
function searchBytes(source: Observation, plan: Plan, pass: Pass): number {
  const rows = fourierPasses(plan, pass).map((fourier) => {
    const length = quickFftLength(samplesPerDm(source, pass) / fourier.numSegments);
    return length * (rowsHeld(fourier, length) + (fourier.zmax + fourier.wmax ? DRIFT_BYTES : 0));
  });
  return SERIES_BYTES * quickFftLength(samplesPerDm(source, pass)) + Math.max(0, ...rows);
}

/** The least with which a Worker can do each of these batches. */
function workerMb(source: Observation, plan: Plan, passes: Pass[]): number {
  const bytes = passes.map((pass) =>
    Math.max(searchBytes(source, plan, pass), roundMemoryBytes(source, [pass]))
  );
  return IDLE_WORKER_MB + Math.max(0, ...bytes) / MB;
}

export function workerCount(
  source: Observation,
  plan: Plan & { batches: Pass[] },
  limits: Limits,
): number {
  const fitting = (limits.memoryMb - SERVER_MB) / workerMb(source, plan, plan.batches);
  return Math.max(1, Math.floor(Math.min(limits.cpus, fitting)));
}

export function roundsOf(
  source: Observation,
  plan: SearchPlan,
  limits: Limits,
): StoredBatch<DmBatch>[][] {
  const eachMb = (limits.memoryMb - SERVER_MB) / workerCount(source, plan, limits) - IDLE_WORKER_MB;
  return planRounds(source, plan.batches, Math.min(ROUND_MB, eachMb) * MB);
}

/** On one core. */
function batchSeconds(
  source: Observation,
  plan: Plan,
  pass: Pass,
): { dedispersing: number; total: number } {
  const grid = downsampled(source, pass.downsample),
    samples = pass.numDms * samplesPerDm(source, pass);
  const { additions } = chooseSubbands(grid, pass.dmStep, pass.numDms);
  const dedispersing = !hasBand(source)
    ? 0
    : NANOSECONDS.addition * additions * pass.numDms * grid.numSamples +
      NANOSECONDS.store * samples;
  const perSample = fourierPasses(plan, pass).reduce(
    (sum, one) => sum + NANOSECONDS.fourier + NANOSECONDS.drift * (driftTrials(one).length - 1),
    NANOSECONDS.other * pass.methods.length,
  );
  const total = pass.methods.reduce(
    (sum, name) => sum + pass.numDms * (METHODS[name].secondsPerSeries?.(source) ?? 0),
    (dedispersing + perSample * samples) / 1e9,
  );
  return { dedispersing: dedispersing / 1e9, total };
}

export function dedispersionShare(source: Observation, plan: Plan, pass: Pass): number {
  const { dedispersing, total } = batchSeconds(source, plan, pass);
  return dedispersing / total;
}

export function downsamplings({ numSamples }: Observation): number[] {
  return Array.from({ length: 11 }, (_, power) => 2 ** power)
    .filter((factor) => factor === 1 || numSamples / factor >= MIN_SERIES_SAMPLES);
}

/** Enough to share subbands, and few enough for the time limit. */
export function dmsPerBatch(source: Observation, plan: Plan, pass: Pass, limits: Limits): number {
  const most = { ...pass, numDms: Math.min(pass.numDms, MAX_BATCH_DMS) };
  const workers = workerCount(source, { ...plan, batches: [most] }, limits);
  const eachSeconds = batchSeconds(source, plan, most).total / most.numDms;
  const fitting = workers * Math.floor(limits.timeoutSeconds / 4 / eachSeconds);
  return Math.max(1, Math.min(MAX_BATCH_DMS, fitting));
}

export function estimate(source: Observation, plan: SearchPlan, limits: Limits): Estimate {
  const [workers, rounds] = [workerCount(source, plan, limits), roundsOf(source, plan, limits)];
  const batches = plan.batches.map((batch) => batchSeconds(source, plan, batch).total);
  const windows = rounds.flatMap((
    round,
  ) => [...new Set(round.map(({ batch }) => batch.downsample))]);
  const folding = plan.methods.fourier && plan.maxFolds
    ? NANOSECONDS.read * workers + NANOSECONDS.fold * plan.maxFolds
    : 0;
  const reading = (NANOSECONDS.read * windows.length + folding) * source.numSamples *
    source.numChannels / 1e9 / workers;
  const roundsMb = rounds.map((round) =>
    IDLE_WORKER_MB + roundMemoryBytes(source, round.map(({ batch }) => batch)) / MB
  );
  const ends = rounds.flat().map(({ batch, offset }) => offset + scratchBytes(source, batch));
  return {
    diskBytes: Math.max((plan.maxFolds + 1) * FOLD_BYTES, ...ends),
    memoryMb: Math.ceil(
      SERVER_MB + workers * Math.max(workerMb(source, plan, plan.batches), ...roundsMb),
    ),
    seconds: batches.reduce((sum, seconds) => sum + seconds / workers, START_SECONDS + reading),
    longestBatchSeconds: Math.max(
      0,
      ...batches.map((seconds, at) => seconds / Math.min(workers, plan.batches[at].numDms)),
    ),
  };
}
