import { dispersionDelayS } from "./dispersion.ts";
import type { FoldTrial } from "./fold_cube.ts";
import type { FoldSums, Harmonics } from "./fold_sums.ts";
import { median } from "./significance.ts";
import { FWHM_PER_SIGMA } from "./constants.ts";

const WIDTH_STEP = 1.4;
// Below this the measured noise of a harmonic is white noise seen through few samples.
const RED_NOISE_EXCESS = 2;
const LEAST_PARTS_FOR_NOISE = 8;

/** The Gaussian pulse that fits a profile best. */
export interface PulseMatch {
  snr: number;
  /** In turns, as is the full width at half maximum. */
  phase: number;
  widthTurns: number;
}

/**
 * The noise in each harmonic. A transform across the parts gives the Fourier bins around it, whose
 * median shows red noise that the samples' own variance does not.
 */
export function harmonicNoise(sums: FoldSums, trial: FoldTrial): number[] {
  const parts = sums.byPart(trial);
  return Array.from({ length: sums.numHarmonics }, (_, index) => {
    if (parts.length < LEAST_PARTS_FOR_NOISE) return sums.whiteVariance;
    const powers = Array.from({ length: parts.length - 3 }, (_, neighbour) => {
      let [real, imaginary] = [0, 0];
      parts.forEach((part, at) => {
        const angle = 2 * Math.PI * (neighbour + 2) * at / parts.length;
        real += part[2 * index] * Math.cos(angle) - part[2 * index + 1] * Math.sin(angle);
        imaginary += part[2 * index] * Math.sin(angle) + part[2 * index + 1] * Math.cos(angle);
      });
      return real ** 2 + imaginary ** 2;
    });
    const measured = median(powers) / Math.LN2;
    return measured > RED_NOISE_EXCESS * sums.whiteVariance ? measured : sums.whiteVariance;
  });
}

/** Per harmonic, the matched filter of one width, scaled to give unit variance on noise. */
function filterWeights(noise: number[], widthTurns: number): number[] {
  const shape = noise.map((_, at) =>
    Math.exp(-2 * (Math.PI * (at + 1) * widthTurns / FWHM_PER_SIGMA) ** 2)
  );
  const variance = shape.reduce((sum, value, at) => sum + value ** 2 / noise[at] / 2, 0);
  const weights = shape.map((value, at) =>
    variance > 0 ? value / noise[at] / Math.sqrt(variance) : 0
  );
  const faint = shape.findIndex((value) => value < 0.01);
  return faint < 0 ? weights : weights.slice(0, faint);
}

function response(harmonics: Harmonics, weights: number[], phase: number): number {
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

/** Where `score` peaks within `centre` ± `reach`: a grid of `count` steps a side, then finer ones. */
function findPeak(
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

  constructor(noise: number[]) {
    for (let widthTurns = 0.45; widthTurns * noise.length > 0.4; widthTurns /= WIDTH_STEP) {
      this.#filters.push({ widthTurns, weights: filterWeights(noise, widthTurns) });
    }
  }

  /** With `nearWidth`, only the widths next to it are tried. */
  match(harmonics: Harmonics, nearWidth?: number): PulseMatch {
    let best = { snr: 0, phase: 0, widthTurns: nearWidth ?? 0.45 };
    for (const { widthTurns, weights } of this.#filters) {
      if (nearWidth && Math.abs(Math.log(widthTurns / nearWidth)) > 0.5) continue;
      const score = (phase: number): number => response(harmonics, weights, phase);
      const phase = findPeak(score, 0.5, 0.5, Math.ceil(1 / widthTurns));
      if (score(phase) > best.snr) best = { snr: score(phase), phase, widthTurns };
    }
    return best;
  }

  /** What each piece of a profile adds to the S/N of the whole. */
  shares(pieces: Harmonics[], { phase, widthTurns }: PulseMatch): number[] {
    const weights = this.#filters.find((filter) => filter.widthTurns === widthTurns)?.weights ?? [];
    return pieces.map((piece) => response(piece, weights, phase));
  }
}

export interface RefinedFold {
  trial: FoldTrial;
  pulse: PulseMatch;
  noise: number[];
  /** Both null for a time series. The error is at one sigma. */
  dmError: number | null;
  snrAtZeroDm: number | null;
}

/** Climbs to the best DM, frequency and, with `drifts`, frequency derivative near the fold's own. */
export function refineFold(sums: FoldSums, dm: number, drifts: boolean): RefinedFold {
  const { cube, lengthS } = sums;
  const trial = {
    dm,
    frequencyHz: cube.frequencyHz,
    frequencyDerivativeHzS: cube.frequencyDerivativeHzS,
  };
  const turnsPerDm = cube.frequencyHz *
    dispersionDelayS(1, cube.subbandMhz[0], cube.subbandMhz[cube.numSubbands - 1]);
  const hasBand = turnsPerDm > 0;
  let noise = harmonicNoise(sums, trial);
  let matcher = new PulseMatcher(noise);
  let pulse = matcher.match(sums.total(trial));
  const snrAt = (changes: Partial<FoldTrial>): number =>
    matcher.match(sums.total({ ...trial, ...changes }), pulse.widthTurns).snr;
  // Turning about the middle keeps the two spin parameters independent.
  const withDrift = (drift: number): Partial<FoldTrial> => ({
    frequencyDerivativeHzS: drift,
    frequencyHz: trial.frequencyHz - (drift - trial.frequencyDerivativeHzS) * lengthS / 2,
  });
  for (let round = 0; round < 3; round++) {
    const turns = Math.min(0.75, 4 * pulse.widthTurns);
    // One part says nothing of the frequency, and two nothing of its drift.
    if (cube.numParts >= 2) {
      trial.frequencyHz = findPeak(
        (frequencyHz) => snrAt({ frequencyHz }),
        trial.frequencyHz,
        turns / lengthS,
        6,
      );
    }
    if (drifts && cube.numParts >= 3) {
      const drift = findPeak(
        (d) => snrAt(withDrift(d)),
        trial.frequencyDerivativeHzS,
        4 * turns / lengthS ** 2,
        6,
      );
      Object.assign(trial, withDrift(drift));
    }
    if (hasBand) trial.dm = findPeak((dm) => snrAt({ dm }), trial.dm, turns / turnsPerDm, 6, 0);
    noise = harmonicNoise(sums, trial);
    matcher = new PulseMatcher(noise);
    pulse = matcher.match(sums.total(trial));
  }
  if (!hasBand) return { trial, pulse, noise, dmError: null, snrAtZeroDm: null };
  // A pulse's phase is known to its sigma times root 2 over the S/N; a slope to root 12 times that.
  const dmError = Math.sqrt(24) * pulse.widthTurns / FWHM_PER_SIGMA / Math.max(pulse.snr, 1) /
    turnsPerDm;
  return {
    trial,
    pulse,
    noise,
    dmError,
    snrAtZeroDm: matcher.match(sums.total({ ...trial, dm: 0 })).snr,
  };
}
