import { CodedError } from "../../errors.ts";
import type { Candidate } from "../../candidates/candidate.ts";
import {
  checkNear,
  type Found,
  inject,
  search,
  type SeededSignal,
  signalSchema,
  type Trial,
} from "./adapter_kit.ts";

const DM_TOLERANCE = 3;
const TIME_TOLERANCE_S = 0.005;
const SNR_SHARE = 0.3;
const ACCELERATION_SHARE = 0.15;
const ENGINES_SNR_SHARE = 0.15;

/** A quarter of a turn over the observation. Both periods must be in one frame. */
function periodToleranceS(periodS: number, { coverage }: Found): number {
  return 0.25 * periodS ** 2 / coverage.seconds_searched;
}

function checkCoverage(trial: Trial, { coverage, engine }: Found): void {
  const { num_dms, dm_low, dm_high, seconds_searched, pct_masked } = coverage;
  const detail = `${engine}: ${num_dms} DMs from ${dm_low} to ${dm_high}, ` +
    `${seconds_searched.toFixed(1)} s, ${pct_masked}% masked`;
  const isWhole = !coverage.not_searched.some(({ why }) => /fail/i.test(why));
  const isRight = engine === trial.request.inputs.engine;
  trial.check("searched", isRight && isWhole && num_dms > 1 && pct_masked < 20, detail);
}

function checkParameters(trial: Trial, best: Candidate, signal: SeededSignal, found: Found): void {
  const { period_s, time_s, dm, snr, acceleration_m_s2: acceleration } = signal;
  if (period_s) {
    checkNear(trial, "period_s", [best.period_sec, period_s], periodToleranceS(period_s, found));
  } else checkNear(trial, "time_s", [best.time_sec, time_s], TIME_TOLERANCE_S);
  checkNear(trial, "dm", [best.dm, dm], DM_TOLERANCE);
  checkNear(trial, "snr", [best.snr_or_sigma, snr], SNR_SHARE * snr);
  if (!acceleration) return;
  const tolerance = ACCELERATION_SHARE * Math.abs(acceleration);
  checkNear(trial, "acceleration_m_s2", [best.acceleration_m_s2, acceleration], tolerance);
}

async function injectAndSearch(trial: Trial): Promise<Found> {
  await using server = await trial.connect();
  const found = await search(trial, server, await inject(trial, server));
  checkCoverage(trial, found);
  return found;
}

/** The seeded signal, and nothing else, must come back strong and with its own values. */
export async function recoverSignal(trial: Trial): Promise<void> {
  const found = await injectAndSearch(trial);
  trial.check("found", found.strong_count === 1, `${found.strong_count} strong; expected 1`);
  const [best] = found.strong;
  if (best) checkParameters(trial, best, signalSchema.parse(trial.request.inputs.signal), found);
}

export async function findNothing(trial: Trial): Promise<void> {
  const { strong_count, candidate_count } = await injectAndSearch(trial);
  trial.check("nothing_strong", strong_count === 0, `${strong_count} of ${candidate_count} strong`);
}

export async function compareEngines(trial: Trial): Promise<void> {
  await using server = await trial.connect();
  const file = await inject(trial, server);
  const presto = await search(trial, server, file, { engine: "presto" });
  const builtin = await search(trial, server, file, { engine: "builtin" });
  const detail = `PRESTO ${presto.strong_count} strong, built-in ${builtin.strong_count}`;
  trial.check("found", presto.strong_count === 1 && builtin.strong_count === 1, detail);
  const [[a], [b]] = [presto.strong, builtin.strong];
  if (!a?.period_sec || !b) return;
  const toleranceS = periodToleranceS(a.period_sec, presto);
  checkNear(trial, "period_s", [b.period_sec, a.period_sec], toleranceS);
  checkNear(trial, "dm", [b.dm, a.dm], DM_TOLERANCE);
  checkNear(trial, "snr", [b.snr_or_sigma, a.snr_or_sigma], ENGINES_SNR_SHARE * a.snr_or_sigma);
}

/** A comparison's settings are the user's, so their refusal is no verdict on the product. */
function blameSettings(error: unknown): never {
  if (!(error instanceof CodedError) || error.code !== "INVALID_ARGUMENT") throw error;
  throw new CodedError("BAD_SETTING", error.problem, error.steps);
}

/** For comparisons: a miss is a measurement here, and no failure. */
export async function measureSignal(trial: Trial): Promise<void> {
  const found = await injectAndSearch(trial).catch(blameSettings);
  const periodS = signalSchema.parse(trial.request.inputs.signal).period_s!;
  // A whole turn is ten times the shift that barycentring can give this period.
  const match = found.strong.find(({ period_sec }) =>
    period_sec && Math.abs(period_sec - periodS) <= 4 * periodToleranceS(periodS, found)
  );
  Object.assign(trial.metrics, {
    recovered: Number(match !== undefined),
    ...match && { snr: match.snr_or_sigma, period_ms: 1000 * match.period_sec!, dm: match.dm },
    other_strong: found.strong_count - Number(match !== undefined),
    seconds: Number(found.seconds.toFixed(1)),
  });
}
