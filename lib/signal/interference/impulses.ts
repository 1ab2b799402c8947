// Tells undispersed impulses from pulses of the sky. The zero-DM series is never subtracted, since
// that eats slow and nearby pulsars: each excursion must itself show that it is not dispersed.
import { median } from "../statistics/robust.ts";
import type { Excursion, Subbands } from "./excursions.ts";

/** An impulse must fit DM 0 better than every DM from this one up. */
const EXCLUDED_DM = 50;
/** Both are differences of S/N squared. Noise passes either about once in a few hundred times. */
const EXCLUDING = 10;
const DISPERSED = 10;
const MIN_SUBBANDS = 3;
const BINS_PER_WIDTH = 8;
/** In widths: the stretch that gives the level on each side, and the longest sweep that is tried. */
const FLANK = 6;
const LONGEST_SWEEP = 4;
const SWEEP_GROWTH = 1.3;
const WING_SIGMAS = 2;

/** A stretch to blank, and the level around it in sigmas of one channel. */
export interface Blank {
  from: number;
  to: number;
  level: number;
}

/** In samples. */
export interface Pulse {
  centre: number;
  width: number;
  /** Null unless it is an impulse. */
  blank: Blank | null;
}

interface Box {
  from: number;
  to: number;
  /** S/N squared. */
  power: number;
}

/** The run of values with the highest S/N, of those that lie within `reach`. */
function bestBox(
  values: ArrayLike<number>,
  variances: (at: number) => number,
  reach: number[],
): Box {
  let best = { from: reach[0], to: reach[0] + 1, power: 0 };
  for (let from = reach[0]; from < reach[1]; from++) {
    for (let to = from + 1, sum = 0, variance = 0; to <= reach[1]; to++) {
      sum += values[to - 1];
      variance += variances(to - 1);
      if (sum > 0 && sum * sum > best.power * variance) {
        best = { from, to, power: sum * sum / variance };
      }
    }
  }
  return best;
}

/** The subbands around an excursion in coarser bins, turned so that it points up. */
class Cutout {
  readonly binSamples: number;
  readonly firstSample: number;
  readonly level: number;
  readonly #rows: Float32Array[];
  readonly #variances: number[];
  /** The bins in which the pulse is looked for. */
  readonly #reach: number[];

  constructor(private readonly subbands: Subbands, { start, width, snr, roughness }: Excursion) {
    const { series, weights } = subbands;
    const bin = this.binSamples = Math.max(1, width / BINS_PER_WIDTH);
    const flank = FLANK * Math.max(width, BINS_PER_WIDTH);
    const first = this.firstSample = Math.max(0, start - flank);
    const count = Math.floor((Math.min(series[0].length, start + width + flank) - first) / bin);
    this.#rows = series.map((samples) => {
      const row = new Float32Array(count);
      for (let at = 0; at < count; at++) {
        for (let sample = first + at * bin, end = sample + bin; sample < end; sample++) {
          row[at] += samples[sample];
        }
      }
      return row;
    });
    const total = this.#rows[0].map((_, at) => this.#rows.reduce((sum, row) => sum + row[at], 0));
    const [own, ownEnd] = [start - first, start + width - first].map((sample) => sample / bin);
    const isOutside = (_: number, at: number): boolean => at < own || at >= ownEnd;
    this.level = median(total.filter(isOutside)) / bin / weights.reduce((sum, one) => sum + one);
    for (const row of this.#rows) {
      const level = median(row.filter(isOutside));
      row.set(row.map((value) => Math.sign(snr) * (value - level)));
    }
    this.#variances = weights.map((weight) => weight * bin * roughness ** 2);
    const margin = 1.5 * width / bin + 1;
    this.#reach = [Math.max(0, own - margin), Math.min(count, ownEnd + margin)];
  }

  /** The sum over a part of the band and `extra` subbands each side, dedispersed about its middle. */
  profile(band: Box, dm: number, extra = 0): Float32Array {
    const { delays } = this.subbands;
    const [from, to] = [Math.max(0, band.from - extra), Math.min(delays.length, band.to + extra)];
    const profile = new Float32Array(this.#rows[0].length);
    const sigma = Math.sqrt(this.#variances.slice(from, to).reduce((sum, one) => sum + one));
    for (let subband = from; subband < to; subband++) {
      const delay = dm * (delays[subband] - (delays[band.from] + delays[band.to - 1]) / 2);
      const [row, shift] = [this.#rows[subband], Math.round(delay / this.binSamples)];
      for (let at = Math.max(0, -shift); at < profile.length - Math.max(0, shift); at++) {
        profile[at] += row[at + shift] / sigma;
      }
    }
    return profile;
  }

  bestTime(band: Box, dm: number, extra = 0): Box {
    return bestBox(this.profile(band, dm, extra), () => 1, this.#reach);
  }

  bestBand({ from, to }: Pick<Box, "from" | "to">): Box {
    const sums = this.#rows.map((row) => row.subarray(from, to).reduce((sum, one) => sum + one, 0));
    return bestBox(sums, (at) => this.#variances[at], [0, sums.length]);
  }
}

function isUndispersed(cutout: Cutout, band: Box, time: Box, delays: number[]): boolean {
  if (band.to - band.from < MIN_SUBBANDS) return false;
  const binDm = cutout.binSamples / (delays[band.to - 1] - delays[band.from]);
  const highestDm = binDm * LONGEST_SWEEP * Math.max(2, time.to - time.from);
  const excludedDm = Math.min(EXCLUDED_DM, highestDm);
  const powerAt = (dm: number, extra = 0): number => cutout.bestTime(band, dm, extra).power;
  for (let dm = excludedDm; dm <= highestDm; dm *= SWEEP_GROWTH) {
    if (powerAt(dm) > time.power - EXCLUDING) return false;
  }
  // At DM 0 a dispersed pulse shows in only a part of its band, and has little sweep there.
  const width = band.to - band.from;
  for (const extra of width < delays.length ? [0, width >> 1, delays.length] : [0]) {
    const leastDm = binDm * width / Math.min(delays.length, width + 2 * extra);
    for (let dm = leastDm; dm < excludedDm; dm *= SWEEP_GROWTH) {
      if (powerAt(dm, extra) > time.power + DISPERSED) return false;
    }
  }
  return true;
}

/** A bright impulse's wings and tail lie outside its best box. */
function withWings(profile: Float32Array, { from, to }: Box): [number, number] {
  const step = Math.ceil((to - from) / 4);
  const isLit = (start: number): boolean =>
    start >= 0 && profile.subarray(start, start + step).reduce((sum, one) => sum + one, 0) >
      WING_SIGMAS * Math.sqrt(step);
  while (isLit(from - step)) from -= step;
  while (isLit(to)) to += step;
  return [Math.max(0, from - step), Math.min(profile.length, to + step)];
}

export function judgeExcursion(subbands: Subbands, excursion: Excursion): Pulse {
  const cutout = new Cutout(subbands, excursion);
  const { binSamples, firstSample, level } = cutout;
  const start = (excursion.start - firstSample) / binSamples;
  const firstBand = cutout.bestBand({ from: start, to: start + excursion.width / binSamples });
  const band = cutout.bestBand(cutout.bestTime(firstBand, 0));
  const time = cutout.bestTime(band, 0);
  const sampleOf = (bin: number): number => firstSample + bin * binSamples;
  const [from, to] = withWings(cutout.profile(band, 0), time).map(sampleOf);
  return {
    centre: sampleOf((time.from + time.to) / 2),
    width: (time.to - time.from) * binSamples,
    blank: isUndispersed(cutout, band, time, subbands.delays) ? { from, to, level } : null,
  };
}
