// A burst's DM and its error. Scattering also delays the low channels, so it is left free.
import { pivotOf, type Plane, spanOf, type Track } from "./tracks.ts";

/** Lengths are in widths of the burst's best boxcar. */
const STEPS_PER_WIDTH = 16;
const GAUSSIAN_SIGMAS = [0.08, 0.14, 0.21, 0.29, 0.38, 0.5];
/** Each 1/e time at the middle of the burst's band, with the share of bursts taken to have it. */
const TAILS = [[0, 0.76], [0.15, 0.06], [0.3, 0.06], [0.5, 0.06], [0.8, 0.06]];
const SCATTERING_INDEX = -4;
const [DM_STEP, DM_STEPS] = [0.05, 24];
const [REACH, TIME_REACH] = [4, 0.75];
/** What the few shapes and the rounded delays leave, however bright the burst. */
const LEAST_ERROR = { widths: 0.025, bins: 0.15 };

function gaussian(sigma: number): Float64Array {
  const reach = Math.ceil(3 * sigma);
  return Float64Array.from(
    { length: 2 * reach + 1 },
    (_, at) => Math.exp(-0.5 * ((at - reach) / sigma) ** 2) / (sigma * Math.sqrt(2 * Math.PI)),
  );
}

/** The summed squares of a Gaussian of unit area with a tail. `pair` is two such, convolved. */
function energy(pair: Float64Array, decay: number): number {
  const middle = pair.length >> 1;
  let sum = pair[middle];
  for (let lag = 1, weight = 2 * decay; lag <= middle; lag++, weight *= decay) {
    sum += weight * pair[middle + lag];
  }
  return sum * (1 - decay) / (1 + decay);
}

function highestResponse(series: Float64Array, filter: Float64Array, reach: number): number {
  const from = (series.length >> 1) - (filter.length >> 1);
  let best = 0;
  for (let start = from - reach; start <= from + reach; start++) {
    let sum = 0;
    for (let at = 0; at < filter.length; at++) sum += filter[at] * series[start + at];
    best = Math.max(best, sum);
  }
  return best;
}

/** The mean and scatter of the DMs, each weighted by how well a pulse fits there. */
export function fitDm(
  plane: Plane,
  track: Track,
  rowMhz: number[],
  noise: number,
): { dm: number; dmError: number } {
  const { first, end, widthBins } = track;
  const [pivot, span] = [pivotOf(plane, track), spanOf(plane, track)];
  const stepsPerBin = STEPS_PER_WIDTH / widthBins, reach = REACH * STEPS_PER_WIDTH;
  const middleMhz = (rowMhz[first] + rowMhz[end - 1]) / 2;
  const sigmas = [...new Set(GAUSSIAN_SIGMAS.map((size) => Math.max(size * widthBins, 0.5)))];
  const [filters, pairs] = [1, Math.SQRT2]
    .map((factor) => sigmas.map((sigma) => gaussian(factor * sigma * stepsPerBin)));
  const offsets = Array.from({ length: 2 * DM_STEPS + 1 }, (_, at) => (at - DM_STEPS) * DM_STEP)
    .map((widths) => widths * widthBins / span);
  const fits: { offset: number; logWeight: number }[] = [];
  for (const [tail, share] of TAILS) {
    const series = offsets.map(() => new Float64Array(2 * reach + 1));
    const energies = sigmas.map(() => 0);
    for (let row = first; row < end; row++) {
      const tailSteps = tail * STEPS_PER_WIDTH * (rowMhz[row] / middleMhz) ** SCATTERING_INDEX;
      const decay = Math.exp(-1 / tailSteps);
      // The row around the track, in finer steps. The tail's delay at mid-band is taken off.
      const centre = track.startBin + (widthBins - 1) / 2 - tail * widthBins / 2 +
        (track.dm - plane.dm) * plane.binsPerDm[row];
      const fine = new Float64Array(4 * reach + 2), values = plane.rows[row];
      const to = Math.min(values.length, centre + 2 * REACH * widthBins);
      for (let bin = Math.max(0, Math.ceil(centre - 2 * REACH * widthBins)); bin < to; bin++) {
        fine[Math.round(2 * reach + (bin - centre) * stepsPerBin)] += values[bin];
      }
      for (let at = fine.length - 2; at >= 0; at--) fine[at] += decay * (fine[at + 1] - fine[at]);
      offsets.forEach((offset, index) => {
        const from = reach + Math.round(offset * (plane.binsPerDm[row] - pivot) * stepsPerBin);
        const sum = series[index];
        for (let at = 0; at < sum.length; at++) sum[at] += fine[from + at];
      });
      pairs.forEach((pair, index) => energies[index] += energy(pair, decay) / stepsPerBin);
    }
    offsets.forEach((offset, index) =>
      filters.forEach((filter, shape) => {
        const response = highestResponse(series[index], filter, TIME_REACH * STEPS_PER_WIDTH);
        const logWeight = (response / noise) ** 2 / energies[shape] / 2 + Math.log(share);
        fits.push({ offset, logWeight });
      })
    );
  }
  const top = Math.max(...fits.map(({ logWeight }) => logWeight));
  const [total, sum, squares] = [0, 1, 2].map((power) =>
    fits.reduce((all, fit) => all + Math.exp(fit.logWeight - top) * fit.offset ** power, 0)
  );
  const least = Math.hypot(LEAST_ERROR.widths * widthBins, LEAST_ERROR.bins) / span;
  const dmError = Math.sqrt(squares / total - (sum / total) ** 2 + least ** 2);
  return { dm: Math.max(0, track.dm + sum / total), dmError };
}
