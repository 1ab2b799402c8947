import { type Band, dispersionDelayS } from "../dedispersion/dispersion.ts";
import { rowsAtDm, type Waterfall } from "./waterfall.ts";

/** The band's sum, scaled so that independent subbands give unit noise. */
export function sumRows(rows: Float32Array[]): Float32Array {
  const live = rows.filter((row) => row.some((value) => value !== 0));
  const series = new Float32Array(rows[0].length);
  for (const row of live) for (let bin = 0; bin < row.length; bin++) series[bin] += row[bin];
  return series.map((value) => value / Math.sqrt(Math.max(1, live.length)));
}

/** Sums of `width` bins that start at each bin, scaled to keep unit noise. */
export function boxcar(series: Float32Array, width: number): Float32Array {
  const sums = new Float32Array(Math.max(0, series.length - width + 1));
  let sum = 0;
  series.forEach((value, bin) => {
    sum += value - (series[bin - width] ?? 0);
    if (bin >= width - 1) sums[bin - width + 1] = sum / Math.sqrt(width);
  });
  return sums;
}

export interface BoxcarPeak {
  snr: number;
  firstBin: number;
  widthBins: number;
}

/** The best boxcar of up to `maxWidth` bins whose centre lies within `reach` bins of `centre`. */
export function bestBoxcar(
  series: Float32Array,
  centre: number,
  reach: number,
  maxWidth: number,
): BoxcarPeak {
  const from = Math.max(0, Math.floor(centre - reach - maxWidth / 2));
  const near = series.subarray(from, Math.max(from, Math.ceil(centre + reach + maxWidth / 2) + 1));
  let best = { snr: -Infinity, firstBin: Math.round(centre), widthBins: 1 };
  for (let widthBins = 1; widthBins <= maxWidth; widthBins = Math.ceil(widthBins * 1.25)) {
    boxcar(near, widthBins).forEach((snr, at) => {
      const isNear = Math.abs(from + at + (widthBins - 1) / 2 - centre) <= reach;
      if (isNear && snr > best.snr) best = { snr, firstBin: from + at, widthBins };
    });
  }
  return best;
}

/** The best boxcar near the burst at each DM. A wrong DM moves the burst by half the extra sweep. */
export function snrAgainstDm(
  waterfall: Waterfall,
  band: Pick<Band, "topChannelMhz">,
  burst: { timeS: number; widthS: number },
  dms: number[],
): (BoxcarPeak & { dm: number })[] {
  const { subbandMhz, binS, startS, rows } = waterfall;
  const liveMhz = subbandMhz.filter((_, at) => rows[at].some(Boolean));
  return dms.map((dm) => {
    const [topBins, bottomBins] = [liveMhz[0], liveMhz.at(-1)].map((mhz = band.topChannelMhz) =>
      dispersionDelayS(dm - waterfall.dm, mhz, band.topChannelMhz) / binS
    );
    const shiftBins = bottomBins - topBins;
    const widthBins = Math.max(1, burst.widthS / binS);
    const series = sumRows(rowsAtDm(waterfall, band, dm));
    const centre = (burst.timeS - startS) / binS - topBins - shiftBins / 2;
    const reach = widthBins + 1 + Math.abs(shiftBins) / 4;
    return {
      dm,
      ...bestBoxcar(series, centre, reach, Math.ceil(3 * widthBins + Math.abs(shiftBins))),
    };
  });
}
