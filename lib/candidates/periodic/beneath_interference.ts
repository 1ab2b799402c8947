import { type FoldTrial, sweepTurns } from "../../signal/folding/fold_cube.ts";
import { type RefinedFold, refineFold } from "../../signal/folding/fold_refinement.ts";
import { FoldSums } from "../../signal/folding/fold_sums.ts";
import { LEAST_STRONG_SNR } from "../thresholds.ts";

const OUTSHONE_SHARE = 0.9;
// Taking out what is undispersed leaves false peaks: at shorter sweeps, or far fainter.
const LEAST_SWEEP_TURNS = 0.25;
const LEAST_SWEEP_WIDTHS = 4;
const LEAST_REMAINING_SHARE = 0.5;
const MAX_CONTRAST = 10;

/**
 * For a fold that is as bright at DM 0: the same without its undispersed part, if a
 * dispersed pulse remains. That is a pulsar at a frequency of the interference.
 */
export function beneathInterference(
  sums: FoldSums,
  whole: RefinedFold,
  start: FoldTrial,
  drifts: boolean,
): [FoldSums, RefinedFold] | null {
  const { cube } = sums;
  const snrAtZeroDm = whole.matcher.match(sums.total({ ...whole.trial, dm: 0 })).snr;
  const isOutshone = snrAtZeroDm >= OUTSHONE_SHARE * whole.pulse.snr;
  if (!isOutshone || sweepTurns(cube, start.dm) < LEAST_SWEEP_TURNS) return null;
  const cleaned = new FoldSums(cube, { equalise: true });
  cleaned.removeUndispersed();
  const rest = refineFold(cleaned, start, drifts);
  const { trial, pulse, matcher } = rest;
  const before = matcher.match(sums.total(trial));
  const sweepWidths = sweepTurns(cube, trial.dm) / pulse.widthTurns;
  // A sweep of more than a width per subband has dispersed the interference within each of them.
  const isSwept = sweepWidths >= LEAST_SWEEP_WIDTHS && sweepWidths <= cube.numSubbands;
  const leastSnr = Math.max(
    LEAST_STRONG_SNR,
    LEAST_REMAINING_SHARE * before.snr,
    snrAtZeroDm / MAX_CONTRAST,
  );
  return isSwept && pulse.snr >= leastSnr ? [cleaned, rest] : null;
}
