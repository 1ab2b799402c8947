import { median } from "./significance.ts";

const SIGMA_PER_MAD = 1.4826;

/** Interpolated between neighbours; NaN for no values. */
export function quantile(values: ArrayLike<number>, fraction: number): number {
  const sorted = Float64Array.from(values).sort();
  const place = fraction * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

/** The standard deviation of values around zero, from their median size. */
export function robustSigma(values: ArrayLike<number>): number {
  return SIGMA_PER_MAD * median(Float64Array.from(values).map(Math.abs));
}

/** The quantile of the values within `reach` of each. Windows are cut short at the ends. */
export function runningQuantile(
  values: ArrayLike<number>,
  reach: number,
  fraction = 0.5,
): Float64Array {
  const result = new Float64Array(values.length);
  const sorted = new Float64Array(2 * reach + 2);
  let size = 0;
  for (let at = -reach; at < values.length; at++) {
    if (at > reach) {
      const place = sorted.indexOf(values[at - reach - 1]);
      for (let from = place + 1; from < size; from++) sorted[from - 1] = sorted[from];
      size--;
    }
    if (at + reach < values.length) {
      const value = values[at + reach];
      let place = size++;
      for (; place > 0 && sorted[place - 1] > value; place--) sorted[place] = sorted[place - 1];
      sorted[place] = value;
    }
    if (at < 0) continue;
    const place = fraction * (size - 1);
    const below = sorted[Math.floor(place)];
    result[at] = below + (sorted[Math.ceil(place)] - below) * (place % 1);
  }
  return result;
}

export function meanOf(values: ArrayLike<number>, from = 0, to: number = values.length): number {
  let sum = 0;
  for (let at = from; at < to; at++) sum += values[at];
  return sum / (to - from);
}
