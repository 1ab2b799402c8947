import { FWHM_PER_SIGMA } from "../constants.ts";
import { addShifted, type Harmonics } from "./profile_harmonics.ts";

const WIDTH_STEP = 1.4;
/** Harmonics below this share add nothing but time. */
const FAINTEST = 0.01;

/** The Gaussian pulse that fits a profile best. */
export interface PulseMatch {
  snr: number;
  /** In turns, as is the full width at half maximum. */
  phase: number;
  widthTurns: number;
}

/** The size of each harmonic of a Gaussian pulse. */
export function gaussianHarmonics(count: number, widthTurns: number): number[] {
  return Array.from(
    { length: count },
    (_, at) => Math.exp(-2 * (Math.PI * (at + 1) * widthTurns / FWHM_PER_SIGMA) ** 2),
  );
}

/** Per harmonic, the matched filter of a shape, scaled to give unit variance on noise. */
export function filterWeights(noise: number[], shape: number[]): number[] {
  const variance = shape.reduce((sum, value, at) => sum + value ** 2 / noise[at] / 2, 0);
  return shape.map((value, at) => variance > 0 ? value / noise[at] / Math.sqrt(variance) : 0);
}

export function response(harmonics: Harmonics, weights: number[], phase: number): number {
  const [stepCos, stepSin] = [Math.cos(2 * Math.PI * phase), Math.sin(2 * Math.PI * phase)];
  let [cos, sin, sum] = [stepCos, stepSin, 0];
  for (let at = 0; at < weights.length; at++) {
    sum += weights[at] * (harmonics[2 * at] * cos - harmonics[2 * at + 1] * sin);
    const next = cos * stepCos - sin * stepSin;
    sin = cos * stepSin + sin * stepCos;
    cos = next;
  }
  return sum;
}

/** What a filter passes of all the profiles, at whatever phase each holds it. */
export function filteredPower(profiles: Harmonics[], weights: number[]): number {
  let power = 0;
  for (const profile of profiles) {
    weights.forEach((weight, at) => {
      power += weight ** 2 * (profile[2 * at] ** 2 + profile[2 * at + 1] ** 2);
    });
  }
  return power;
}

/** Where `score` peaks within `centre` ± `reach`: a grid of `count` steps a side, then finer ones. */
export function findPeak(
  score: (value: number) => number,
  centre: number,
  reach: number,
  count: number,
  least = -Infinity,
): number {
  let best = { value: centre, score: score(centre) };
  const consider = (value: number): void => {
    const found = value < least ? -Infinity : score(value);
    if (found > best.score) best = { value, score: found };
  };
  for (let step = -count; step <= count; step++) consider(centre + step * reach / count);
  for (let step = reach / count / 2; step > reach / count / 300; step /= 2) {
    const { value } = best;
    consider(value + step);
    consider(Math.max(least, value - step));
  }
  return best.value;
}

/** Measures profiles against Gaussian pulses. A harmonic with infinite noise is left out. */
export class PulseMatcher {
  readonly #filters: { widthTurns: number; weights: number[] }[] = [];

  constructor(readonly noise: number[]) {
    for (let widthTurns = 0.45; widthTurns * noise.length > 0.4; widthTurns /= WIDTH_STEP) {
      const shape = gaussianHarmonics(noise.length, widthTurns).filter((size) => size >= FAINTEST);
      this.#filters.push({ widthTurns, weights: filterWeights(noise, shape) });
    }
  }

  /** With `nearWidth`, only the widths next to it are tried; with `near`, only phases close to it. */
  match(harmonics: Harmonics, nearWidth?: number, near?: { phase: number }): PulseMatch {
    let best = { snr: 0, phase: 0, widthTurns: nearWidth ?? 0.45 };
    for (const { widthTurns, weights } of this.#filters) {
      if (nearWidth && Math.abs(Math.log(widthTurns / nearWidth)) > 0.5) continue;
      const score = (phase: number): number => response(harmonics, weights, phase);
      const reach = near ? Math.min(0.5, 3 * widthTurns) : 0.5;
      const phase = findPeak(score, near?.phase ?? 0.5, reach, Math.ceil(2 * reach / widthTurns));
      if (score(phase) > best.snr) best = { snr: score(phase), phase, widthTurns };
    }
    return best;
  }

  weightsOf({ widthTurns }: PulseMatch): number[] {
    return this.#filters.find((filter) => filter.widthTurns === widthTurns)?.weights ?? [];
  }

  /** What each piece of a profile adds to the S/N of the whole. */
  shares(pieces: Harmonics[], pulse: PulseMatch): number[] {
    const weights = this.weightsOf(pulse);
    return pieces.map((piece) => response(piece, weights, pulse.phase));
  }

  /** The pulse's shape, scaled to a S/N of 1. */
  template(pulse: PulseMatch): Harmonics {
    const { length } = this.noise;
    const shape = gaussianHarmonics(length, pulse.widthTurns);
    const centred = new Float64Array(2 * length).map((_, at) => at % 2 ? 0 : shape[at / 2]);
    const snr = response(centred, this.weightsOf(pulse), 0) || Infinity;
    const template = new Float64Array(2 * length);
    addShifted(template, centred.map((value) => value / snr), -pulse.phase);
    return template;
  }
}
