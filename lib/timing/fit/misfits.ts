import { median } from "../../signal/statistics/robust.ts";

const OUTLIER_SIGMAS = 5;
const LEAST_FREEDOM = 6;

export interface Measured<P> {
  stretches: P[][];
  offsets: number[];
  misfits: Map<P, number>;
}

/** From the nearest whole turn. */
export function wrapped(turns: number): number {
  return turns - Math.round(turns);
}

export function circularMean(turns: number[], weights: number[]): number {
  const [y, x] = [Math.sin, Math.cos].map((part) =>
    turns.reduce((sum, one, at) => sum + weights[at] * part(2 * Math.PI * one), 0)
  );
  return Math.atan2(y, x) / (2 * Math.PI);
}

/** The worst of each stretch, if it stands far out from the scatter of all. */
export function findOutliers<P>({ stretches, misfits }: Measured<P>, freedom: number): P[] {
  if (freedom < LEAST_FREEDOM) return [];
  const size = (pulse: P): number => Math.abs(misfits.get(pulse)!);
  const shared = stretches.filter((pulses) => pulses.length > 1);
  const sizes = shared.flat().map(size);
  const scatter = Math.max(1, 1.48 * median(sizes) * Math.sqrt(sizes.length / freedom));
  const worst = shared.map((pulses) => pulses.reduce((a, b) => size(a) > size(b) ? a : b));
  // A gross outlier pulls the fit, and so makes lesser ones.
  const limit = Math.max(OUTLIER_SIGMAS * scatter, ...worst.map((pulse) => size(pulse) / 2));
  return worst.filter((pulse) => size(pulse) > limit);
}
