import { invalidArgument } from "../../errors.ts";
import type { Coverage } from "../../candidates/candidate.ts";
import type { Limits } from "../../sandbox/batch.ts";
import { type DmPass, type DmRange, planDmPasses, splitPass } from "./dm_plan.ts";
import type { Engine } from "../engines/engine.ts";
import type { EngineName, FourierPass, SearchPlan } from "./plan_types.ts";
import type { Recording } from "../../formats/recording.ts";
import { durationS, type Frame, hasBand, type Observation } from "../../observation/observation.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";

const DEFAULT_DM_HIGH = 1000;
// Beyond this share of the file, too little of a pulse's sweep was recorded.
const MAX_SWEEP_SHARE = 0.5;
const LEAST_SAMPLES = 64;
const LEAST_TURNS = 4;
const LEAST_FOURIER_SAMPLES = 2048;
// In less time no known orbit moves a signal by a Fourier bin.
const LEAST_DRIFT_LENGTH_S = 8;
const MASK_INTERVAL_S = 2;
const LEAST_MASK_INTERVALS = 5;

/** What the caller asked for; whatever is absent is chosen as the big surveys do. */
export interface SearchWishes {
  engine: EngineName;
  mode?: "both" | "periodic" | "single_pulse";
  dmLow?: number;
  dmHigh?: number;
  dmStep?: number;
  zmax?: number;
  wmax?: number;
  numHarmonics?: number;
  minPeriodS?: number;
  maxPeriodS?: number;
  numSegments?: number;
  maxFolds?: number;
  hasMask?: boolean;
  keepIntermediates?: boolean;
}

export type Gaps = Coverage["not_searched"];

export interface PlannedSearch {
  plan: SearchPlan;
  /** The range asked for, without the zero-DM trial that vetting adds. */
  dmRange: { low: number; high: number };
  gaps: Gaps;
}

const brief = (value: number): number => Number(value.toPrecision(4));

function planDmRange(wishes: SearchWishes, observation: Observation, gaps: Gaps): DmRange {
  if (observation.dedispersedDm !== null) {
    gaps.push({
      what: `DMs other than ${observation.dedispersedDm}`,
      why: "the input is a time series",
    });
    return { low: observation.dedispersedDm, high: observation.dedispersedDm };
  }
  const low = wishes.dmLow ?? 0;
  const wanted = wishes.dmHigh ?? Math.max(DEFAULT_DM_HIGH, 2 * low);
  const fitting = brief(MAX_SWEEP_SHARE * durationS(observation) / sweepS(observation, 1));
  if (wanted < low) throw invalidArgument(`dm_high ${wanted} is below dm_low ${low}`, "Swap them.");
  if (low > fitting) {
    const problem = `at DM ${low} a pulse takes more than half of the file's ${
      brief(durationS(observation))
    } s to cross the band`;
    throw invalidArgument(problem, `Stay below DM ${fitting}.`);
  }
  if (wanted > fitting) {
    gaps.push({ what: `DMs above ${fitting}`, why: "their sweep is longer than half of the file" });
  }
  return { low, high: Math.min(wanted, fitting), step: wishes.dmStep };
}

function planPasses(wishes: SearchWishes, observation: Observation, gaps: Gaps): FourierPass[] {
  const { numHarmonics, numSegments = 1, wmax = 0 } = wishes;
  const isBuiltin = wishes.engine === "builtin";
  const zmax = isBuiltin
    ? 0
    : wishes.zmax ?? (durationS(observation) < LEAST_DRIFT_LENGTH_S ? 0 : 50);
  const steady = { zmax: 0, wmax: 0, numHarmonics: numHarmonics ?? 16, numSegments: 1 };
  const drifting = {
    zmax,
    wmax: isBuiltin ? 0 : wmax,
    numHarmonics: numHarmonics ?? 8,
    numSegments: 1,
  };
  const drifts = drifting.zmax > 0 || drifting.wmax > 0;
  if (!drifts) {
    const why = isBuiltin
      ? "the built-in engine does no acceleration search"
      : wishes.zmax === 0
      ? "zmax is 0"
      : "the file is too short for an orbit to matter";
    gaps.push({ what: "accelerated signals, as from tight binaries", why });
  }
  // With equal harmonics the drifting pass holds the steady one.
  const whole = !drifts ? [steady] : numHarmonics ? [drifting] : [steady, drifting];
  return numSegments > 1 ? [...whole, { ...whole[whole.length - 1], numSegments }] : whole;
}

function planPeriodic(
  wishes: SearchWishes,
  observation: Observation,
  gaps: Gaps,
): SearchPlan["periodic"] {
  const { minPeriodS = 0.0005, maxPeriodS = 20, numSegments = 1, mode } = wishes;
  if (minPeriodS >= maxPeriodS) {
    throw invalidArgument(
      `the periods run from ${minPeriodS} to ${maxPeriodS} s`,
      "Give max_period_s above min_period_s.",
    );
  }
  const shortestS = Math.max(minPeriodS, 2 * observation.sampleTimeS);
  const longestS = Math.min(maxPeriodS, durationS(observation) / LEAST_TURNS);
  const isPossible = shortestS < longestS && observation.numSamples >= LEAST_FOURIER_SAMPLES;
  const why = `the file has ${observation.numSamples} samples over ${
    brief(durationS(observation))
  } s`;
  if (mode === "periodic" && !isPossible) {
    throw invalidArgument(
      `no period in the range can be searched: ${why}`,
      "Use mode single_pulse, or a longer file.",
    );
  }
  if (mode === "single_pulse" || !isPossible) {
    gaps.push({
      what: "periodic signals",
      why: mode === "single_pulse" ? "mode is single_pulse" : why,
    });
    return null;
  }
  if (observation.numSamples / numSegments < LEAST_FOURIER_SAMPLES) {
    throw invalidArgument(
      `${numSegments} segments would be too short: ${why}`,
      "Ask for fewer segments.",
    );
  }
  gaps.push({
    what: `periods under ${brief(shortestS)} s`,
    why: shortestS > minPeriodS ? "they span fewer than 2 samples" : "outside the range",
  }, {
    what: `periods over ${brief(longestS)} s`,
    why: longestS < maxPeriodS
      ? `the file holds fewer than ${LEAST_TURNS} turns of them`
      : "outside the range",
  });
  return {
    minHz: 1 / longestS,
    maxHz: 1 / shortestS,
    passes: planPasses(wishes, observation, gaps),
  };
}

function planSinglePulse(
  { mode }: SearchWishes,
  observation: Observation,
  gaps: Gaps,
): SearchPlan["singlePulse"] {
  if (mode === "periodic") {
    gaps.push({ what: "single pulses", why: "mode is periodic" });
    return null;
  }
  const maxWidthS = Math.max(observation.sampleTimeS, Math.min(0.1, durationS(observation) / 20));
  gaps.push({ what: `pulses much wider than ${brief(maxWidthS)} s`, why: "no boxcar is wider" });
  return { thresholdSigma: 5.5, maxWidthS };
}

/** A step that the caller gave may leave narrow pulses smeared between two trials. */
function noteCoarseStep({ low, high, step }: DmRange, observation: Observation, gaps: Gaps): void {
  if (!step || !hasBand(observation) || high <= low) return;
  const [planned] = planDmPasses(observation, { low, high: low }, [1]);
  if (step <= 2 * planned.dmStep) return;
  const smearS = Math.min(step / 2, high - low) * sweepS(observation, 1);
  gaps.push({
    what: `pulses narrower than ${brief(smearS)} s between two trial DMs`,
    why: `dm_step is ${step}, where ${planned.dmStep} would be planned`,
  });
}

function planMask(
  { hasMask }: SearchWishes,
  observation: Recording,
): SearchPlan["mask"] {
  const intervalS = Math.min(MASK_INTERVAL_S, durationS(observation) / LEAST_MASK_INTERVALS);
  const canFind = hasBand(observation) && observation.numSamples >= observation.blockSamples;
  return { source: hasMask ? "given" : canFind ? "find" : "none", intervalS };
}

/** Pure: the same file, wishes and limits give the same plan. */
export function planSearch(
  observation: Recording,
  wishes: SearchWishes,
  { engine, frame, limits }: { engine: Engine; frame: Frame; limits: Limits },
): PlannedSearch {
  if (observation.numSamples < LEAST_SAMPLES) {
    throw invalidArgument(
      `the file has only ${observation.numSamples} samples`,
      `A search needs ${LEAST_SAMPLES} or more.`,
    );
  }
  const gaps: Gaps = [];
  const range = planDmRange(wishes, observation, gaps);
  noteCoarseStep(range, observation, gaps);
  const outline = {
    engine: wishes.engine,
    frame,
    mask: planMask(wishes, observation),
    periodic: planPeriodic(wishes, observation, gaps),
    singlePulse: planSinglePulse(wishes, observation, gaps),
    maxFolds: wishes.maxFolds ?? 20,
    keepIntermediates: wishes.keepIntermediates ?? false,
  };
  const single = (dmLow: number): DmPass => ({ dmLow, dmStep: 1, numDms: 1, downsample: 1 });
  const passes = hasBand(observation)
    ? [
      ...range.low > 0 ? [single(0)] : [],
      ...planDmPasses(observation, range, engine.downsamplings(observation)),
    ]
    : [single(range.low)];
  const coarse = passes.find((pass) => pass.downsample > 1);
  if (coarse && outline.periodic) {
    const why = "smearing within a channel hides them, so samples are added up";
    gaps.push({ what: `the shortest periods above DM ${coarse.dmLow}`, why });
  }
  const batches = passes.flatMap((pass) =>
    splitPass(pass, engine.dmsPerBatch(observation, outline, pass, limits))
  )
    .map((pass, index) => ({ name: `dms-${String(index + 1).padStart(4, "0")}`, ...pass }));
  return { plan: { ...outline, batches }, dmRange: { low: range.low, high: range.high }, gaps };
}
