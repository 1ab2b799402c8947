// Finds where the undedispersed data of the band, or of a half or a quarter of it, leave their noise.
import { robustSigma } from "../statistics/robust.ts";
import type { Span } from "./blank_spectra.ts";
import { medianOfFive, sampleOf } from "./cells.ts";

const EXCURSION_SIGMAS = 6;
/** The baseline of a box is the median of five boxes that are this many doublings wider. */
const BASELINE_DOUBLINGS = 3;
const MIN_BOXES = 40;
const NOISE_SAMPLE = 2048;

/** Subbands from the top, each less its level, and with a variance of `weights` from noise. */
export interface Subbands {
  series: Float32Array[];
  weights: number[];
  /** Each one's delay at DM 1, in samples. */
  delays: number[];
}

export interface Excursion {
  start: number;
  width: number;
  /** Negative for a dip. */
  snr: number;
  /** The scatter of boxes of this width, over that of white noise. */
  roughness: number;
}

function halved(series: Float32Array): Float32Array {
  const sums = new Float32Array(series.length >> 1);
  for (let at = 0; at < sums.length; at++) sums[at] = series[2 * at] + series[2 * at + 1];
  return sums;
}

/** Sums of two neighbouring boxes, less the baseline. */
function pairsOver(boxes: Float32Array, wider: Float32Array): Float32Array {
  const [ratio, last] = [2 ** BASELINE_DOUBLINGS, wider.length - 1];
  const pairs = new Float32Array(boxes.length - 1);
  for (let at = 0; at * ratio < pairs.length; at++) {
    const from = Math.max(0, Math.min(at - 2, last - 4));
    const level = 2 / ratio *
      medianOfFive(wider[from], wider[from + 1], wider[from + 2], wider[from + 3], wider[from + 4]);
    for (let box = at * ratio; box < Math.min(pairs.length, (at + 1) * ratio); box++) {
      pairs[box] = boxes[box] + boxes[box + 1] - level;
    }
  }
  return pairs;
}

function searchBand(series: Float32Array, weight: number, widest: number): Excursion[] {
  const found: Excursion[] = [];
  const boxes = [series];
  for (let level = 0, box = 1; 2 * box <= widest; level++, box *= 2) {
    if (boxes[level].length < MIN_BOXES) break;
    while (boxes.length <= level + BASELINE_DOUBLINGS) boxes.push(halved(boxes.at(-1)!));
    const pairs = pairsOver(boxes[level], boxes[level + BASELINE_DOUBLINGS]);
    const white = Math.sqrt(2 * box * weight);
    const sigma = Math.max(white, robustSigma(sampleOf(pairs, NOISE_SAMPLE)));
    for (let at = 0; at < pairs.length; at++) {
      if (Math.abs(pairs[at]) <= EXCURSION_SIGMAS * sigma) continue;
      found.push({
        start: at * box,
        width: 2 * box,
        snr: pairs[at] / sigma,
        roughness: sigma / white,
      });
    }
  }
  return found;
}

/** The strongest of all that overlap, up to `widest` samples long. */
export function findExcursions({ series, weights }: Subbands, widest: number): Excursion[] {
  const [count, length] = [series.length, series[0].length];
  const all = [1, 2, 4].filter((parts) => 2 * parts <= count).flatMap((parts) =>
    Array.from({ length: 2 * parts - 1 }, (_, part) => {
      const [from, to] = [part, part + 2].map((edge) => Math.round(edge * count / (2 * parts)));
      const band = series[from].slice();
      for (const more of series.slice(from + 1, to)) {
        for (let at = 0; at < length; at++) band[at] += more[at];
      }
      const weight = weights.slice(from, to).reduce((sum, one) => sum + one);
      return weight > 0 ? searchBand(band, weight, widest) : [];
    }).flat()
  );
  all.sort((a, b) => Math.abs(b.snr) - Math.abs(a.snr));
  return firstOfOverlapping(all, ({ start, width }) => [start, start + width]);
}

/** Leaves out each item whose span of samples meets that of one which was kept before it. */
export function firstOfOverlapping<Item>(items: Item[], spanOf: (item: Item) => Span): Item[] {
  const isTaken = new Uint8Array(items.reduce((end, item) => Math.max(end, spanOf(item)[1]), 0));
  return items.filter((item) => {
    if (isTaken.subarray(...spanOf(item)).includes(1)) return false;
    isTaken.fill(1, ...spanOf(item));
    return true;
  });
}
