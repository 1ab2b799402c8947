import type { MeasuredPeriod } from "../../formats/timing/periods.ts";
import { SECONDS_PER_DAY } from "../../signal/constants.ts";
import {
  observedPeriodS,
  type Orbit,
  orbitFromNode,
  orbitStateAt,
} from "../../signal/motion/orbit.ts";
import { addValue, LeastSquares, sumOfSquares } from "../../signal/statistics/least_squares.ts";

const HIGHEST_ECCENTRICITY = 0.97;
const DERIVATIVE_STEP = 1e-6;
const MOST_ROUNDS = 40;

/** The spin period in s, PB in days, A1 in light seconds, TASC, EPS1 and EPS2. */
export type Elements = number[];

export interface OrbitFit {
  elements: Elements;
  /** Four for a circle. */
  errors: number[];
  chi2: number;
}

export function middleMjd(dated: { mjd: number }[]): number {
  return dated.reduce((sum, { mjd }) => sum + mjd, 0) / dated.length;
}

export function spanDays(dated: { mjd: number }[]): number {
  const mjds = Float64Array.from(dated, ({ mjd }) => mjd).sort();
  return mjds.at(-1)! - mjds[0];
}

export function orbitOf([, days, axisLtS, nodeMjd, ...eps]: Elements): Orbit {
  return orbitFromNode(days * SECONDS_PER_DAY, axisLtS, nodeMjd, eps);
}

export function periodAtS(elements: Elements, mjd: number): number {
  return observedPeriodS(elements[0], orbitStateAt(orbitOf(elements), mjd).velocityKmS);
}

/** Measured less predicted, over the error, of each period and each acceleration. */
function misfits(elements: Elements, periods: MeasuredPeriod[]): number[] {
  const orbit = orbitOf(elements);
  const velocityKmS = (mjd: number): number => orbitStateAt(orbit, mjd).velocityKmS;
  return periods.flatMap(({ mjd, periodS, errorS, acceleration }) => {
    const ofPeriod = (periodS - observedPeriodS(elements[0], velocityKmS(mjd))) / errorS;
    if (!acceleration) return ofPeriod;
    const [before, after] = [-1e-4, 1e-4].map((orbits) => mjd + orbits * elements[1]);
    const mS2 = 1000 * (velocityKmS(before) - velocityKmS(after)) / (after - before) /
      SECONDS_PER_DAY;
    return [ofPeriod, (acceleration.mS2 - mS2) / acceleration.errorMS2];
  });
}

function isPossible([periodS, days, axisLtS, , ...eps]: Elements): boolean {
  return periodS > 0 && days > 0 && axisLtS > 0 && Math.hypot(...eps) < HIGHEST_ECCENTRICITY;
}

/** Gauss-Newton on the first `numFree` elements, with its steps shortened until they help. */
export function refineOrbit(start: Elements, periods: MeasuredPeriod[], numFree: number): OrbitFit {
  const [periodS, days, axisLtS] = start;
  const orbits = Math.max(1, spanDays(periods) / days);
  const units = [1e-4 * periodS, days / orbits, axisLtS, 10 * days, 1, 1].slice(0, numFree);
  const moved = (from: Elements, steps: number[], share: number): Elements =>
    from.map((value, at) => value + share * (steps[at] ?? 0) * (units[at] ?? 0));
  let [elements, left] = [start, misfits(start, periods)];
  for (let round = 1;; round++) {
    const columns = units.map((_, at) =>
      misfits(moved(elements, units.map((_, other) => +(other === at)), DERIVATIVE_STEP), periods)
    );
    const [system, values] = [new LeastSquares(numFree, 1e-3), new Float64Array(numFree)];
    left.forEach((value, row) => {
      const slopes = columns.map((column) => (value - column[row]) / DERIVATIVE_STEP);
      addValue(values, system.addRow(slopes), value);
    });
    const [steps, chi2] = [system.solve(values), sumOfSquares(left)];
    const better = [1, 0.3, 0.1, 0.01].values().map((share) => moved(elements, steps, share))
      .filter(isPossible).map((tried) => [tried, misfits(tried, periods)])
      .find(([, found]) => sumOfSquares(found) < chi2 * (1 - 1e-3) - 1e-3);
    if (better && round < MOST_ROUNDS) [elements, left] = better;
    else return { elements, chi2, errors: system.errors().map((error, at) => error * units[at]) };
  }
}
