import { FWHM_PER_SIGMA } from "../constants.ts";
import { type FoldTrial, sweepTurns } from "./fold_cube.ts";
import type { FoldSums } from "./fold_sums.ts";
import { findPeak, type PulseMatch, PulseMatcher } from "./pulse_matcher.ts";
import { median } from "../statistics/robust.ts";

// Below this the measured noise of a harmonic is white noise seen through few samples.
const RED_NOISE_EXCESS = 2;
const LEAST_PARTS_FOR_NOISE = 8;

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
  const turnsPerDm = sweepTurns(cube, 1);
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
