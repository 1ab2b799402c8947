import { LeastSquares, sumOfSquares } from "../../signal/statistics/least_squares.ts";
import { median } from "../../signal/statistics/robust.ts";
import { chooseNextMjd } from "../next_date.ts";
import { circularMean, findOutliers, type Measured, wrapped } from "./misfits.ts";
import { type CountedTurns, countTurns, type Gap, type PhasePoint } from "./count_turns.ts";
import type { FreeTerm } from "./free_terms.ts";
import { type Arrival, observerLtS, phaseShiftFrom, type Terms } from "./phase_shift.ts";

export const OBSERVATION_GAP_DAYS = 1 / 24;
const DERIVATIVE_STEP = 1e-4;
const [MOST_STEPS, MOST_ROUNDS] = [4, 30];
// A prediction that misses by more shows that the errors are too small for this model.
// Once they are enlarged, no prediction may miss by more than the second.
const WORST_MISS_SIGMAS = [4, 2];

/** An arrival time with its residual from the given model. */
export interface Pulse extends Arrival {
  turns: number;
  errorTurns: number;
  /** Pulses of different groups are offset by jumps that stay. */
  group: string;
}

interface Solution {
  gaps: Gap[];
  points: PhasePoint[];
  /** Over all the gaps, and over those that are bridged beyond doubt. */
  all: CountedTurns;
  sure: CountedTurns;
}

/** Shortest first. The pulses are in order of group and time. */
export function gapsOf(pulses: Pulse[]): Gap[] {
  return pulses.slice(1).flatMap(({ barycentricMjd, group }, at) => {
    const days = barycentricMjd - pulses[at].barycentricMjd;
    return group === pulses[at].group
      ? { at, days, isInObservation: days < OBSERVATION_GAP_DAYS }
      : [];
  }).sort((a, b) => a.days - b.days);
}

const dot = (a: number[], b: number[]): number => a.reduce((sum, x, at) => sum + x * b[at], 0);

/** Gauss-Newton over counts of turns, leaving out outliers and enlarging errors that are too small. */
export class Connector<P extends Pulse> {
  readonly outliers: P[] = [];
  /** Of each term, in its error beforehand. */
  moved: number[];
  #scale = 1;
  #jitterTurns = 0;

  constructor(
    public pulses: P[],
    readonly given: Terms,
    readonly free: FreeTerm[],
    readonly widths: number[],
  ) {
    this.moved = free.map(() => 0);
  }

  termsAt(moved: number[]): Terms {
    const changed = this.free.map(({ key }, at): [string, number] => [
      key,
      this.given.get(key)! + moved[at] * this.widths[at],
    ]);
    return new Map([...this.given, ...changed]);
  }

  linearise(pulses: Pulse[]): PhasePoint[] {
    const terms = this.termsAt(this.moved);
    const nudged = this.free.map(({ key, roughError }) =>
      [-1, 1].map((sign) =>
        new Map(terms).set(key, terms.get(key)! + sign * DERIVATIVE_STEP * roughError)
      )
    );
    return pulses.map((pulse) => {
      const shift = phaseShiftFrom(this.given, pulse);
      const slopes = nudged.map(([below, above], at) => {
        const { key } = this.free[at];
        return (shift(above) - shift(below)) / (above.get(key)! - below.get(key)!) *
          this.widths[at];
      });
      return {
        turns: pulse.turns + shift(terms),
        errorTurns: this.#scale * pulse.errorTurns,
        slopes,
      };
    });
  }

  /** The stretches of a counting, and each pulse's residual from its stretch's mean, in errors. */
  measure(points: PhasePoint[], { counts, steps: [step] }: CountedTurns): Measured<P> {
    const turns = points.map((point) => point.turns + dot(point.slopes, step));
    const [runs, misfits]: [number[][], Map<P, number>] = [[], new Map()];
    for (const at of points.keys()) counts.has(at - 1) ? runs.at(-1)!.push(at) : runs.push([at]);
    const offsets: number[] = [];
    const stretches = runs.map((run) => {
      const pulses = run.map((at) => this.pulses[at]);
      const meanTurns = circularMean(
        run.map((at) => turns[at]),
        pulses.map((one) => one.errorTurns ** -2),
      );
      pulses.forEach((pulse, at) =>
        misfits.set(pulse, wrapped(turns[run[at]] - meanTurns) / pulse.errorTurns)
      );
      offsets.push(meanTurns);
      return pulses;
    });
    return { stretches, offsets, misfits };
  }

  #converge(gaps: Gap[]): Solution {
    for (let step = 1;; step++) {
      const points = this.linearise(this.pulses);
      const count = (some: Gap[]): CountedTurns =>
        countTurns(points, some, this.moved, this.#jitterTurns);
      const all = count(gaps);
      const sure = all.numSure === gaps.length ? all : count(gaps.slice(0, all.numSure));
      const [[changes], errors] = [sure.steps, sure.system.errors()];
      this.moved = this.moved.map((change, at) => change + changes[at]);
      const isSettled = changes.every((change, at) => Math.abs(change) < errors[at] / 5);
      if (isSettled || step === MOST_STEPS) return { all, sure, gaps, points };
    }
  }

  /** With `inObservations`, every observation keeps its jump, which shows the errors' true size. */
  solve(inObservations: boolean): Solution {
    const [{ moved }, mostOutliers] = [this, this.pulses.length / 5];
    const leastJitter = median(this.pulses.map(({ errorTurns }) => errorTurns)) * this.#scale / 2;
    for (let round = 1;; round++) {
      this.moved = moved;
      const gaps = gapsOf(this.pulses).filter((gap) => gap.isInObservation || !inObservations);
      const solution = this.#converge(gaps);
      const measured = this.measure(solution.points, solution.all);
      // A term uses up a degree of freedom as far as the data fix it.
      const freedom = gaps.length - this.free.length + sumOfSquares(solution.all.system.errors());
      const outliers = this.outliers.length < mostOutliers ? findOutliers(measured, freedom) : [];
      const scatter = Math.sqrt(
        sumOfSquares([...measured.misfits.values()]) / Math.max(3, freedom),
      );
      if (round === MOST_ROUNDS) return solution;
      if (outliers.length > 0) {
        this.outliers.push(...outliers);
        this.pulses = this.pulses.filter((pulse) => !outliers.includes(pulse));
        [this.#scale, this.#jitterTurns] = [inObservations ? 1 : this.#scale, 0];
      } else if (inObservations && scatter > 1.2 * this.#scale) this.#scale = scatter;
      else if (solution.all.worstSigmas <= WORST_MISS_SIGMAS[this.#jitterTurns ? 1 : 0]) {
        return solution;
      } else this.#jitterTurns = 2 * (this.#jitterTurns || leastJitter);
    }
  }

  /** The terms, in their order, that would leave some term with no useful error if fitted too. */
  unfixed(rows: number[][]): string[] {
    const kept: number[] = [];
    return this.free.filter((_, term) => {
      const tried = [...kept, term];
      const system = new LeastSquares(tried.length, 1e-12);
      for (const row of rows) system.addRow(tried.map((at) => row[at]));
      const isFixed = system.errors()
        .every((error, at) => error * this.widths[tried[at]] < this.free[tried[at]].roughError / 2);
      return isFixed ? !kept.push(term) : true;
    }).map(({ key }) => key);
  }

  /** The date on which the countings that fit predict the most different phases. */
  nextMjd({ steps: [best, ...others], system }: CountedTurns): number {
    const last = this.pulses.reduce((a, b) => a.barycentricMjd > b.barycentricMjd ? a : b);
    const [then] = this.linearise([last]);
    return chooseNextMjd([last.barycentricMjd], (mjd) => {
      const later = { ...last, barycentricMjd: mjd, observerLtS: observerLtS(mjd, [0, 0, 0]) };
      const slopes = this.linearise([later])[0].slopes.map((slope, at) => slope - then.slopes[at]);
      const blurTurns = Math.hypot(system.errorOf(slopes), 2 * then.errorTurns);
      return others.map((step) => dot(slopes, step) - dot(slopes, best))
        .filter((turns) => Math.abs(turns - Math.round(turns)) > 4 * blurTurns).length;
    });
  }
}
