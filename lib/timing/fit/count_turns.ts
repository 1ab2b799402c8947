import { addValue, LeastSquares } from "../../signal/statistics/least_squares.ts";

const MOST_COUNTINGS = 1000;
const [REACH_SIGMAS, NEGLIGIBLE] = [6, 1e-9];
/** A counting is sure when all others together have less than this share of its weight. */
const DOUBT = 1e-3;
/** The odds beforehand that the model cannot hold from one observation to the next. */
const ODDS_OF_NONE = 0.1;

/** A residual, in a list ordered so that a gap lies between neighbours. */
export interface PhasePoint {
  turns: number;
  errorTurns: number;
  /** Its change for a change of each term by that term's error beforehand. */
  slopes: number[];
}

export interface Gap {
  /** The point before it. */
  at: number;
  days: number;
  isInObservation: boolean;
}

/** What one counting chose at a gap, and the mean residual of the stretch that this made. */
interface Choice {
  at: number;
  count: number;
  first: number;
  meanTurns: number;
  before: Choice | null;
}

interface Counting {
  weight: number;
  values: Float64Array;
  choice: Choice | null;
  worstSigmas: number;
}

export interface CountedTurns {
  /** How many of the gaps are bridged beyond doubt. */
  numSure: number;
  /** By the point before each gap, in the best counting. */
  counts: Map<number, number>;
  /** The change of the terms for each counting that still fits, the best first. */
  steps: number[][];
  /** By how much the best counting's prediction missed at its worst gap between observations. */
  worstSigmas: number;
  system: LeastSquares;
  /** What each gap added to the system. */
  rows: number[][];
}

/**
 * Each point starts as a stretch with a jump of its own. The jumps are removed in the order of
 * `gaps`, which adds one row to a linear fit each time, and every count of turns that the fit so far
 * allows is followed. A counting's weight is its likelihood over that of random phases, so those
 * that must be given up keep the weight that they had. `moved` is the terms' change so far, and
 * `jitterTurns` a scatter of whole observations.
 */
export function countTurns(
  points: PhasePoint[],
  gaps: Gap[],
  moved: number[],
  jitterTurns: number,
): CountedTurns {
  const system = new LeastSquares(moved.length, 1);
  // A stretch is kept at its first point. Each end knows the other.
  const otherEnds = points.map((_, at) => at);
  const stretches = points.map(({ errorTurns, slopes }) => ({ weight: errorTurns ** -2, slopes }));
  const [means, counts, rows] = [points.map(({ turns }) => turns), new Map(), [] as number[][]];
  const values = Float64Array.from(moved, (change) => -change);
  let countings: Counting[] = [{ weight: 1, values, choice: null, worstSigmas: 0 }];
  let [lostWeight, numSure, wasInObservation] = [0, 0, true];

  function meanOf(first: number, choice: Choice | null): number {
    for (; choice; choice = choice.before) if (choice.first === first) return choice.meanTurns;
    return means[first];
  }

  function settle(counting: Counting): void {
    const choices = [];
    for (let { choice } = counting; choice; choice = choice.before) choices.push(choice);
    for (const { at, count, first, meanTurns } of choices.reverse()) {
      counts.set(at, count);
      means[first] = meanTurns;
    }
    counting.choice = null;
  }

  for (const { at, isInObservation } of gaps) {
    if (wasInObservation && !isInObservation) {
      lostWeight += ODDS_OF_NONE;
      for (const stretch of stretches) stretch.weight /= 1 + stretch.weight * jitterTurns ** 2;
    }
    wasInObservation = isInObservation;
    const [first, last] = [otherEnds[at], otherEnds[at + 1]];
    const [early, late] = [stretches[first], stretches[at + 1]];
    const lateShare = late.weight / (early.weight + late.weight);
    const perTurn = Math.sqrt(early.weight * lateShare);
    const differences = late.slopes.map((slope, term) => slope - early.slopes[term]);
    const row = differences.map((difference) => perTurn * difference);
    const rotations = system.addRow(row);
    const sigmaTurns = 1 / rotations.reduce((product, [cos]) => product * cos, perTurn);
    const options = countings.flatMap((parent, rank) => {
      const earlyTurns = meanOf(first, parent.choice);
      const apart = meanOf(at + 1, parent.choice) - earlyTurns;
      const expected = sigmaTurns * addValue(parent.values.slice(), rotations, -perTurn * apart);
      const [needed, allowed] = [REACH_SIGMAS * sigmaTurns, MOST_COUNTINGS / (rank + 1)];
      const reach = Math.ceil(Math.min(needed, allowed));
      const found = Array.from({ length: 2 * reach + 1 }, (_, step) => {
        const count = Math.round(expected) + step - reach;
        const sigmas = Math.abs(count - expected) / sigmaTurns;
        const log = Math.log(parent.weight / sigmaTurns / Math.sqrt(2 * Math.PI)) - sigmas ** 2 / 2;
        return { parent, count, sigmas, log, earlyTurns, apart: apart + count };
      });
      if (allowed < needed) {
        lostWeight += Math.max(
          0,
          found.reduce((left, { log }) => left - Math.exp(log), parent.weight),
        );
      }
      return found;
    }).sort((a, b) => b.log - a.log);
    const bestLog = options[0].log;
    lostWeight = Math.min(1e200, Math.exp(Math.log(lostWeight) - bestLog));
    countings = options.flatMap(({ parent, count, sigmas, log, earlyTurns, apart }, rank) => {
      const weight = Math.exp(log - bestLog);
      if (weight < NEGLIGIBLE) return [];
      if (rank >= MOST_COUNTINGS) return lostWeight += weight, [];
      const values = parent.values.slice();
      addValue(values, rotations, -perTurn * apart);
      const meanTurns = earlyTurns + lateShare * apart;
      const choice = { at, count, first, meanTurns, before: parent.choice };
      const worstSigmas = Math.max(parent.worstSigmas, isInObservation ? 0 : sigmas);
      return { weight, values, choice, worstSigmas };
    });
    if (countings.length === 1) settle(countings[0]);
    [otherEnds[first], otherEnds[last]] = [last, first];
    stretches[first] = {
      weight: early.weight + late.weight,
      slopes: early.slopes.map((slope, term) => slope + lateShare * differences[term]),
    };
    rows.push(row);
    const otherWeight = countings.slice(1).reduce((sum, { weight }) => sum + weight, lostWeight);
    if (otherWeight < DOUBT) numSure = rows.length;
  }
  settle(countings[0]);
  const steps = countings.filter(({ weight }) => weight > DOUBT / 10)
    .map(({ values }) => system.solve(values));
  return { numSure, counts, steps, worstSigmas: countings[0].worstSigmas, system, rows };
}
