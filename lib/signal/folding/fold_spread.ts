// How a folded pulse is spread over pieces of the data: parts, subbands or cells. Each piece is
// compared with itself at the other phases, so the noise is that of this very file, whatever its kind.
import { median } from "../statistics/robust.ts";
import type { RefinedFold } from "./fold_refinement.ts";
import { FoldSums } from "./fold_sums.ts";
import type { Harmonics } from "./profile_harmonics.ts";
import { filteredPower, findPeak, response } from "./pulse_matcher.ts";

const PHASES_PER_WIDTH = 2;
const LEAST_PHASES = 24;

export interface Spread {
  /** The share of the pieces that would give this pulse, if those were all alike: from 0 to 1. */
  share: number;
  /**
   * How unlikely it is that the pieces, each at a random phase, add up so well. A piece counts for
   * no more than its one phase among all, however bright it is.
   */
  sigma: number;
}

/** The pieces without the pulse that most of them hold, which is no noise. */
function withoutUsualPulse(pieces: Harmonics[], { matcher, pulse }: RefinedFold): Harmonics[] {
  const usual = Math.max(0, median(matcher.shares(pieces, pulse)));
  const template = matcher.template(pulse);
  return pieces.map((piece) => piece.map((value, at) => value - usual * template[at]));
}

/** Chernoff's bound for a sum of one random value from each row, as a Gaussian sigma. */
function sigmaOfSum(rows: number[][], sum: number): number {
  const tops = rows.map((row) => Math.max(...row));
  function surprise(logTilt: number): number {
    const tilt = Math.exp(logTilt);
    return rows.reduce((left, row, at) => {
      const mean = row.reduce((total, value) => total + Math.exp(tilt * (value - tops[at])), 0);
      return left - tilt * tops[at] - Math.log(mean / row.length);
    }, tilt * sum);
  }
  return Math.sqrt(2 * Math.max(0, surprise(findPeak(surprise, 1, 6, 6))));
}

export function spreadOver(pieces: Harmonics[], fold: RefinedFold): Spread {
  const { matcher, pulse, pulse: { snr, phase, widthTurns } } = fold;
  const weights = matcher.weightsOf(pulse);
  const length = Math.max(LEAST_PHASES, Math.ceil(PHASES_PER_WIDTH / widthTurns));
  const rows = withoutUsualPulse(pieces, fold).map((piece) =>
    Array.from({ length }, (_, at) => response(piece, weights, phase + at / length))
  );
  // Noise adds 1 to the sum of the squares, and the pulse the rest.
  const squares = matcher.shares(pieces, pulse).reduce((sum, share) => sum + share ** 2, 0);
  return {
    share: Math.min(1, snr ** 2 / pieces.length / Math.max(0, squares - 1)),
    sigma: Math.min(snr, sigmaOfSum(rows, snr)),
  };
}

/** The S/N against all that the single cells hold, which includes signals at nearby frequencies. */
export function snrAmongCells(sums: FoldSums, fold: RefinedFold): number {
  const weights = fold.matcher.weightsOf(fold.pulse);
  const variance = filteredPower(withoutUsualPulse(sums.byCell(fold.trial), fold), weights) / 2;
  return fold.pulse.snr / Math.sqrt(Math.max(1, variance));
}
