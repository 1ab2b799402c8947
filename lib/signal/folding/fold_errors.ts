import { meanOf } from "../statistics/robust.ts";
import type { RefinedFold } from "./fold_refinement.ts";
import { FoldSums } from "./fold_sums.ts";
import type { Harmonics } from "./profile_harmonics.ts";
import { filterWeights, findPeak, gaussianHarmonics, response } from "./pulse_matcher.ts";

/** Scattering times that are tried, in widths of the best Gaussian. */
const TAILS = [0, 0.2, 0.4, 0.8];
const CORE_SHARES = [0.25, 0.5, 0.75, 1, 1.2];
/** A tail moves the best match later by about this share of its length. */
const LAG_PER_TAIL = 0.7;
/** Noise sharpens the peak that it favours. In simulated folds, errors grow by this over S/N². */
const FAINT_EXCESS = 18;
const SCATTERING_INDEX = 4;
/** What rounding each subband's delays to whole samples leaves of the sweep, in samples. */
const SWEEP_ROUNDING = 0.15;

/** At one sigma. The frequency's is that at mid-fold. */
export interface FoldErrors {
  frequencyHz: number;
  frequencyDerivativeHzS: number;
  /** Null for a time series. */
  dm: number | null;
}

/**
 * The error of a parameter that moves each piece by its lever. The noise pushes all pieces alike,
 * while only those that hold the pulse pull back, which counts for a pulsar that comes and goes.
 */
function errorAlong(
  pieces: Harmonics[],
  levers: number[],
  { matcher, pulse }: RefinedFold,
): number {
  const weights = matcher.weightsOf(pulse);
  const bends = weights.map((weight, at) => weight * (2 * Math.PI * (at + 1)) ** 2);
  const pulls = pieces.map((piece) => response(piece, bends, pulse.phase));
  const push = meanOf(bends.map((bend, at) => bend * weights[at] * matcher.noise[at] / 2)) *
    bends.length;
  const middle = meanOf(pulls.map((pull, at) => pull * levers[at])) / meanOf(pulls);
  const squares = levers.map((lever) => (lever - middle) ** 2);
  const pull = meanOf(squares.map((square, at) => square * pulls[at])) * pieces.length;
  // Where the pulse is no more than noise, it may lie anywhere within its width.
  const most = pulse.widthTurns / (Math.max(...levers) - Math.min(...levers));
  const error = Math.sqrt(push * meanOf(squares)) / pull * (1 + FAINT_EXCESS / pulse.snr ** 2);
  return pull > 0 ? Math.min(most, error) : most;
}

/** The rms length of a scattering tail that the profile allows, in turns. Half the prior is on none. */
function likelyTailTurns(profile: Harmonics, { matcher: { noise }, pulse }: RefinedFold): number {
  const snrs = TAILS.map((tail) => {
    const angle = (at: number): number => 2 * Math.PI * (at + 1) * tail * pulse.widthTurns;
    // Turning each harmonic by the tail's phase leaves a symmetric pulse to match.
    const turned = profile.map((value, index) => {
      const slope = angle(index >> 1);
      return (value + slope * (index % 2 ? profile[index - 1] : -profile[index + 1])) /
        Math.hypot(1, slope);
    });
    return Math.max(...CORE_SHARES.map((share) => {
      const shape = gaussianHarmonics(noise.length, share * pulse.widthTurns)
        .map((size, at) => size / Math.hypot(1, angle(at)));
      const weights = filterWeights(noise, shape);
      const score = (phase: number): number => response(turned, weights, phase);
      return score(findPeak(score, pulse.phase, pulse.widthTurns, 6));
    }));
  });
  const odds = snrs.map((snr, at) =>
    Math.exp((snr ** 2 - Math.max(...snrs) ** 2) / 2) / (at === 0 ? 1 : TAILS.length - 1)
  );
  return pulse.widthTurns *
    Math.sqrt(meanOf(odds.map((odd, at) => odd * TAILS[at] ** 2)) / meanOf(odds));
}

/** Scattering delays the low frequencies as dispersion does, so what may be a tail counts as error. */
function dmError(sums: FoldSums, fold: RefinedFold): number {
  const { turnsPerDm, cube: { subbandMhz, sampleTimeS, frequencyHz } } = sums;
  const tailTurns = LAG_PER_TAIL * likelyTailTurns(sums.total(fold.trial), fold) *
    SCATTERING_INDEX * Math.log(subbandMhz.at(-1)! / subbandMhz[0]);
  return Math.hypot(
    errorAlong(sums.bySubband(fold.trial), turnsPerDm, fold),
    tailTurns / turnsPerDm[0],
    SWEEP_ROUNDING * sampleTimeS * frequencyHz / turnsPerDm[0],
  );
}

export function foldErrors(sums: FoldSums, fold: RefinedFold): FoldErrors {
  const { partMidS, lengthS } = sums;
  const parts = sums.byPart(fold.trial);
  const bows = partMidS.map((timeS) => timeS * (lengthS - timeS) / 2);
  return {
    frequencyHz: parts.length < 2 ? 1 / lengthS : errorAlong(parts, partMidS, fold),
    frequencyDerivativeHzS: parts.length < 3 ? 8 / lengthS ** 2 : errorAlong(parts, bows, fold),
    dm: sums.turnsPerDm[0] > 0 ? dmError(sums, fold) : null,
  };
}
