import type { MeasuredPeriod } from "../../formats/timing/periods.ts";
import { SECONDS_PER_DAY } from "../../signal/constants.ts";
import { addValue, LeastSquares, sumOfSquares } from "../../signal/statistics/least_squares.ts";
import { logChanceOfPower } from "../../signal/statistics/significance.ts";
import { middleMjd } from "./elements.ts";

// Errors of periods are seldom known better than this.
const ERROR_ALLOWANCE = 1.5;
/** Of the youngest pulsars that a search is likely to find: recycled ones, and the others. */
const [RECYCLED_AGE_S, YOUNG_AGE_S, RECYCLED_BELOW_S] = [3e15, 3e11, 0.02];

export interface SteadySpin {
  /** At the middle of the data. */
  periodS: number;
  errorS: number;
  periodDerivative: number;
  chi2: number;
}

/** How fast a pulsar of this period may slow down, as a share of its period each second. */
export function likelySpinDownPerS(periodS: number): number {
  return 0.5 / (periodS < RECYCLED_BELOW_S ? RECYCLED_AGE_S : YOUNG_AGE_S);
}

export function fitsWell(chi2: number, degreesOfFreedom: number): boolean {
  const pairs = Math.max(1, Math.ceil(degreesOfFreedom / 2));
  return logChanceOfPower(chi2 / 2 / ERROR_ALLOWANCE ** 2, pairs) > Math.log(1e-3);
}

/** A period that changes only as a pulsar slows down; null if the measurements need more. */
export function fitSteadySpin(periods: MeasuredPeriod[]): SteadySpin | null {
  const [{ periodS: firstS }, middle] = [periods[0], middleMjd(periods)];
  const unit = firstS * likelySpinDownPerS(firstS);
  const [system, values] = [new LeastSquares(2, 1), new Float64Array(2)];
  const misfits = periods.flatMap(({ mjd, periodS, errorS, acceleration }) => {
    const row = [firstS / errorS, unit * (mjd - middle) * SECONDS_PER_DAY / errorS];
    const ofPeriod = addValue(values, system.addRow(row), (periodS - firstS) / errorS);
    return acceleration ? [ofPeriod, acceleration.mS2 / acceleration.errorMS2] : ofPeriod;
  });
  const [[offset, slope], chi2] = [system.solve(values), sumOfSquares(misfits)];
  if (!fitsWell(chi2, misfits.length - 1)) return null;
  const errorS = firstS * system.errors()[0];
  const periodDerivative = Math.abs(slope) > 3 * system.errors()[1] ? slope * unit : 0;
  return { periodS: firstS * (1 + offset), errorS, periodDerivative, chi2 };
}
