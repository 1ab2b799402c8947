import { CodedError, messageOf } from "../../errors.ts";
import { readPfd } from "../../formats/folds/pfd.ts";
import { weighParts } from "../../signal/folding/part_weights.ts";
import { type PeriodicSignal, predicts } from "./echoes.ts";
import { describeMains } from "../harmonics.ts";
import { type Family, type HitGroup, peaksAtZeroDm } from "./sift.ts";
import { isSignificant } from "../thresholds.ts";
import { neededFoldSnr } from "./fold_tests.ts";
import { MeasuredFold } from "./measured_fold.ts";
import { durationS, type Frame, type Observation } from "../../observation/observation.ts";
import { type PeriodicDetection, stretchS } from "../detection.ts";

const LEAST_INTERPULSE_SIGMA = 10;
const [LEAST_BINS, MOST_BINS] = [8, 2048];
const BINS_PER_HARMONIC = 5;
// Each round reads the raw data again.
const MAX_ROUNDS = 2;

/** A fold with no search of its own: the pipeline refines period and DM on the cube. */
export interface FoldRequest {
  /** Of letters, digits and dashes. */
  name: string;
  dm: number;
  /** These three hold at the start of the stretch that is folded, in the plan's frame. */
  frequencyHz: number;
  frequencyDerivativeHzS: number;
  frequencySecondDerivativeHzS2: number;
  numBins: number;
  /** The stretch to fold, as fractions of the real data: 0 to 1 unless it was found in a segment. */
  startFraction: number;
  endFraction: number;
}

/** `pfdPath` is a host path under the run's scratch or staging folder. */
export type FoldResult = { pfdPath: string } | { failure: string };

/** A family's best fold, and the group at whose period it was made. */
export interface Folded {
  fold: MeasuredFold;
  group: HitGroup;
}

/** A fold, or why it failed. */
type Outcomes = Map<Family, Folded | string>;

export interface PeriodicStage {
  frame: Frame;
  maxFolds: number;
  /** Whether accelerations were searched. */
  drifts: boolean;
  /** No slower signal was searched for. */
  minHz: number;
  observation: Observation;
  fold(requests: FoldRequest[]): Promise<FoldResult[]>;
  /** How much is real data, and no filler, between two times in the file. */
  realShareOf(fromS: number, toS: number): number;
  warn(text: string): void;
}

function foldRequest(
  name: string,
  hit: PeriodicDetection,
  { observation }: PeriodicStage,
): FoldRequest {
  const { frequencyHz, frequencyDerivativeHzS: drift, frequencySecondDerivativeHzS2: jerk } = hit;
  const halfS = stretchS(hit, observation) / 2;
  const samplesPerTurn = 1 / (frequencyHz * observation.sampleTimeS);
  const usualBins = frequencyHz < 10 ? 256 : 128;
  const wantedBins = Math.min(MOST_BINS, Math.max(usualBins, BINS_PER_HARMONIC * hit.numHarmonics));
  return {
    name,
    dm: hit.dm,
    frequencyHz: frequencyHz - drift * halfS + jerk * halfS ** 2 / 2,
    frequencyDerivativeHzS: drift - jerk * halfS,
    frequencySecondDerivativeHzS2: jerk,
    numBins: 2 ** Math.ceil(Math.log2(Math.max(LEAST_BINS, Math.min(wantedBins, samplesPerTurn)))),
    startFraction: hit.startFraction,
    endFraction: hit.endFraction,
  };
}

export function mainsAtZeroDm(family: Family, observation: Observation): string | null {
  const isUndispersed = peaksAtZeroDm(family, observation) && family.best.dm < 2;
  return isUndispersed ? describeMains(family.best.frequencyHz, 1 / durationS(observation)) : null;
}

function spunUp(hit: PeriodicDetection, factor: number): PeriodicDetection {
  return {
    ...hit,
    frequencyHz: factor * hit.frequencyHz,
    frequencyDerivativeHzS: factor * hit.frequencyDerivativeHzS,
    frequencySecondDerivativeHzS2: factor * hit.frequencySecondDerivativeHzS2,
  };
}

/** A pulsar with an interpulse is strongest at twice its frequency, where both pulses add up. */
function atTwiceThePeriod(family: Family, { minHz, observation }: PeriodicStage): HitGroup[] {
  const { best, sigma, rivals } = family;
  const frequencyHz = best.frequencyHz / 2;
  const isRival = rivals.some((rival) => Math.abs(rival.best.frequencyHz / frequencyHz - 1) < 0.1);
  const isWorthAFold = sigma >= LEAST_INTERPULSE_SIGMA && frequencyHz >= minHz &&
    !peaksAtZeroDm(family, observation);
  if (isRival || !isWorthAFold) return [];
  return [{ ...family, best: spunUp(best, 0.5) }];
}

/** Each family is folded at its own period and at those that may be its fundamental's. */
async function foldOnce(
  families: Family[],
  stage: PeriodicStage,
  round: number,
): Promise<Outcomes> {
  const jobs = families.flatMap((family) =>
    [family, ...family.rivals, ...atTwiceThePeriod(family, stage)].map((group) => ({
      family,
      group,
    }))
  );
  const results = await stage.fold(
    jobs.map(({ group }, at) => foldRequest(`fold-${round}-${at + 1}`, group.best, stage)),
  );
  const outcomes: Outcomes = new Map();
  for (const [at, { family, group }] of jobs.entries()) {
    const result = results[at];
    const pfd = "failure" in result
      ? result.failure
      : await readPfd(result.pfdPath).catch(messageOf);
    const earlier = outcomes.get(family);
    if (typeof pfd === "string") {
      if (!earlier) outcomes.set(family, pfd);
      continue;
    }
    const startS = group.best.startFraction * durationS(stage.observation);
    weighParts(pfd.cube, (fromS, toS) => stage.realShareOf(startS + fromS, startS + toS));
    const fold = new MeasuredFold(pfd, {
      dm: group.best.dm,
      drifts: stage.drifts,
      frame: stage.frame,
      startS,
    });
    if (typeof earlier !== "object" || fold.isFundamentalOf(earlier.fold)) {
      outcomes.set(family, { fold, group });
    }
  }
  return outcomes;
}

/** A fold knows a signal's frequency and harmonics far better than sifting did, and so what it explains. */
function withoutEchoes(families: Family[], outcomes: Outcomes, stage: PeriodicStage): Family[] {
  const sources: { family: Family; fold: MeasuredFold; signal: PeriodicSignal }[] = [];
  return families.filter((family) => {
    const outcome = outcomes.get(family);
    const own = typeof outcome === "object" ? outcome : null;
    const neededSnr = own ? neededFoldSnr({ ...own.group.best, fold: own.fold }) : Infinity;
    const isSource = own !== null && own.fold.snr >= neededSnr;
    const owner = sources.find(({ fold, signal }) =>
      isSource
        ? own.fold.isLeakOf(fold, neededSnr)
        : predicts(signal, family.best, stage.observation)
    );
    if (owner) owner.family.absorbed.push(family, ...family.absorbed);
    else if (isSource) sources.push({ family, fold: own.fold, signal: own.fold.signal });
    return !owner;
  });
}

/** Another group than the family's own has won a comparison already. */
function isSubharmonicSuspect(family: Family, outcome: Folded | string): outcome is Folded {
  return typeof outcome === "object" && outcome.group === family && isSignificant(family.best);
}

function reportFailures(outcomes: Outcomes, { warn }: PeriodicStage): void {
  const failures = [...outcomes.values()].filter((outcome) => typeof outcome === "string");
  if (failures.length === 0) return;
  if (failures.length === outcomes.size) {
    const remedy = "Mend the cause, and call presto_search with resume_run_id.";
    throw new CodedError("FOLD_FAILED", `no candidate could be folded: ${failures[0]}`, remedy);
  }
  warn(`${failures.length} fold(s) failed, so those candidates are not vetted: ${failures[0]}`);
}

/**
 * Folds the likeliest families, and merges those that a brighter one explains. The folds that these
 * took go to significant families that had none.
 */
export async function foldFamilies(
  sifted: Family[],
  stage: PeriodicStage,
): Promise<{ families: Family[]; outcomes: Outcomes }> {
  const { maxFolds, observation } = stage;
  const outcomes: Outcomes = new Map();
  // Birdies and their shadows come last, so that a forest of them cannot use up the folds.
  const suspicion = (family: Family): number =>
    peaksAtZeroDm(family, observation) ? 2 : Number(family.isShadowed);
  let families = sifted;
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const usedCount = families.filter((family) => outcomes.has(family)).length;
    const chosen = families.filter((family) => !outcomes.has(family))
      .filter((family) => !mainsAtZeroDm(family, observation))
      .filter(({ best }) => round === 1 || isSignificant(best))
      .sort((a, b) => suspicion(a) - suspicion(b))
      .slice(0, maxFolds - usedCount);
    if (chosen.length === 0) break;
    for (const [family, outcome] of await foldOnce(chosen, stage, round)) {
      // Noise can make a subharmonic the best hit. The next round folds at the period itself.
      const count = round < MAX_ROUNDS && isSubharmonicSuspect(family, outcome)
        ? outcome.fold.pulsesPerTurn
        : 1;
      if (count === 1) outcomes.set(family, outcome);
      else family.best = spunUp(family.best, count);
    }
    families = withoutEchoes(families, outcomes, stage);
  }
  reportFailures(outcomes, stage);
  return { families, outcomes };
}
