const SIGMA_PER_MAD = 1.4826;

/** Interpolated between neighbours; NaN for no values. */
export function quantile(values: ArrayLike<number>, fraction: number): number {
  const sorted = new Float64Array(values).sort();
  const place = fraction * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

export function median(values: ArrayLike<number>): number {
  return quantile(values, 0.5);
}

/** Mean and standard deviation of the noise, with outliers such as a pulse left out. */
export function clippedMoments(values: ArrayLike<number>): { mean: number; sigma: number } {
  let [mean, sigma] = [0, Infinity];
  for (let round = 0; round < 4; round++) {
    let [count, sum, squares] = [0, 0, 0];
    for (let at = 0; at < values.length; at++) {
      const offset = values[at] - mean;
      if (!(Math.abs(offset) <= 3.5 * sigma)) continue;
      count++;
      sum += offset;
      squares += offset ** 2;
    }
    if (count < 2) return { mean, sigma: 0 };
    mean += sum / count;
    sigma = Math.sqrt(Math.max(0, squares / count - (sum / count) ** 2));
  }
  return { mean, sigma };
}

/** The standard deviation of values around zero, from their median size. */
export function robustSigma(values: ArrayLike<number>): number {
  return SIGMA_PER_MAD * median(new Float64Array(values).map(Math.abs));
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
