/** Squares are cut off at this many sigma, so that a pulsar adds little to its own noise. */
const CUT_SIGMAS = 2.5;
/** What that leaves of a Gaussian's variance. */
const CUT_VARIANCE = 0.9776;
const MOST_ROUNDS = 20;

/** In samples, rising: 1, 2, 3, 4, 6, 8, 12 and so on. */
export function boxWidths(widest: number): number[] {
  const widths = [1];
  for (let unit = 1; 3 * unit <= widest; unit *= 2) widths.push(2 * unit, 3 * unit);
  return widths;
}

export function runningTotals(series: Float32Array | Float64Array): Float64Array {
  const totals = new Float64Array(series.length + 1);
  for (let at = 0; at < series.length; at++) totals[at + 1] = totals[at] + series[at];
  return totals;
}

const strideOf = (width: number): number => Math.ceil(width / 2);

function sigmaOfSums(totals: Float64Array, width: number): number {
  const stride = strideOf(width);
  let variance = Infinity;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const [most, before] = [CUT_SIGMAS ** 2 * variance, variance];
    let sum = 0, count = 0;
    for (let at = width; at < totals.length; at += stride, count++) {
      const square = (totals[at] - totals[at - width]) ** 2;
      sum += square < most ? square : most;
    }
    variance = sum / count / CUT_VARIANCE;
    if (variance > 0.98 * before) break;
  }
  return Math.sqrt(variance);
}

/** For each width, the noise in the sum of that many neighbours of a series around zero. */
export function measureBoxNoise(series: Float32Array, widths: number[]): Map<number, number> {
  const totals = runningTotals(series);
  return new Map(widths.map((width) => [width, sigmaOfSums(totals, width)]));
}

/** Lowers each pulse, of either sign and any width, to a S/N of `mostSnr`. */
export function limitPulses(
  series: Float32Array,
  noise: Map<number, number>,
  mostSnr: number,
): void {
  let totals = runningTotals(series);
  for (const [width, sigma] of noise) {
    const [stride, most] = [strideOf(width), mostSnr * sigma];
    let isChanged = false;
    for (let end = width; end < totals.length; end += stride) {
      const sum = totals[end] - totals[end - width];
      if (Math.abs(sum) <= most) continue;
      const excess = (sum - Math.sign(sum) * most) / width;
      for (let at = end - width; at < end; at++) series[at] -= excess;
      end += width - stride;
      isChanged = true;
    }
    if (isChanged) totals = runningTotals(series);
  }
}
