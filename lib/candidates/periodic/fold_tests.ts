// The vetting of a fold. Each test measures, and a new one is one more entry of TESTS.
import { spreadOver } from "../../signal/folding/fold_spread.ts";
import { undispersedShare } from "../../signal/folding/undispersed_share.ts";
import { alignedSigma, strongFoldSnr } from "../thresholds.ts";
import { describeMains } from "../harmonics.ts";
import {
  doubts,
  type Finding,
  judgeSnr,
  judgeTimeSeries,
  LEAST_ASTROPHYSICAL_DM,
  passes,
  rejects,
  UNINFORMATIVE_DM_ERROR,
} from "../verdicts.ts";
import { MeasuredFold } from "./measured_fold.ts";
import type { Trials } from "../detection.ts";

const LEAST_PIECES = 4;
/** Scintillation and nulling leave more than this; a few channels or a few bursts, less. */
const LEAST_SHARE = 0.2;
const LEAST_BAND_SIGMA = 4;
const LEAST_CELL_SNR = 5;
/** How much of a sweep interference must explain, and how surely. */
const SIDEBAND = { share: 0.4, sigma: 2.5 };
/** A search meets thousands of undispersed signals for each pulsar. */
const LEAST_DISPERSION_SIGMA = 4.5;
/** Delays in whole samples move any S/N by a few parts in a thousand, so no brighter fold is surer. */
const MOST_TRUSTED_SNR = 50;

export interface FoldUnderTest extends Trials {
  fold: MeasuredFold;
  /** Of the hit that was folded. */
  numHarmonics?: number;
}

export function neededFoldSnr(under: FoldUnderTest): number {
  const { fold, numHarmonics, allowanceSigma } = under;
  // A predicted signal's search has counted every width, and has stated its threshold.
  if (numHarmonics === undefined || allowanceSigma !== undefined) return strongFoldSnr(under);
  return strongFoldSnr(under, 1 / (2 * numHarmonics * fold.refined.pulse.widthTurns));
}

const percent = (share: number): string => `${Math.round(100 * share)}%`;

/** `cellSnr` is the S/N against the scatter of the fold's own cells. */
export function judgeDispersion(
  { dm, dmError, snr, snrAtZeroDm, cellSnr }: Record<
    "dm" | "dmError" | "snr" | "snrAtZeroDm" | "cellSnr",
    number
  >,
  allowanceSigma = 0,
): Finding {
  // The difference of the squares is a chi-square with one degree of freedom.
  const sigmas = Math.min(MOST_TRUSTED_SNR, cellSnr) *
    Math.sqrt(Math.max(0, 1 - (snrAtZeroDm / snr) ** 2));
  const compared = `S/N ${snrAtZeroDm.toFixed(1)} at DM 0, ${snr.toFixed(1)} at DM ${
    dm.toFixed(1)
  }`;
  const isAboveZero = dm >= LEAST_ASTROPHYSICAL_DM;
  if (isAboveZero && sigmas >= LEAST_DISPERSION_SIGMA - allowanceSigma) {
    return passes(`dispersed by ${sigmas.toFixed(1)} sigma: ${compared}`);
  }
  const isNoGain = !isAboveZero || snr ** 2 - snrAtZeroDm ** 2 < 1.5 ** 2;
  return isNoGain && dmError < UNINFORMATIVE_DM_ERROR
    ? rejects(`strongest at zero DM: ${compared}`)
    : doubts(`its DM is only ${sigmas.toFixed(1)} sigma from zero: ${compared}`);
}

function testDispersion({ fold, allowanceSigma }: FoldUnderTest): Finding {
  const { sums, refined: { trial, matcher }, errors, snr, cellSnr } = fold;
  if (errors.dm === null) return judgeTimeSeries(trial.dm);
  if (fold.isBeneathInterference) {
    return passes("dispersed: it stays when interference of the same period is subtracted");
  }
  const snrAtZeroDm = matcher.match(sums.total({ ...trial, dm: 0 })).snr;
  const measured = { dm: trial.dm, dmError: errors.dm, snr, snrAtZeroDm, cellSnr };
  return judgeDispersion(measured, allowanceSigma);
}

/** Real pulsars spin at these frequencies too; dispersion tells them apart. */
function testMains(under: FoldUnderTest): Finding | null {
  const { midFrequencyHz, sums, errors, refined } = under.fold;
  const mains = describeMains(midFrequencyHz, 1 / sums.lengthS);
  if (!mains) return null;
  if (errors.dm === null && refined.trial.dm >= LEAST_ASTROPHYSICAL_DM) {
    return doubts(`near ${mains}, and a time series cannot show whether it is dispersed`);
  }
  const isDispersed = testDispersion(under).allows === "strong";
  return isDispersed ? passes(`near ${mains}, but dispersed`) : rejects(`at ${mains}`);
}

function testBand({ fold: { sums, refined }, allowanceSigma = 0 }: FoldUnderTest): Finding | null {
  const subbands = sums.bySubband(refined.trial).filter((_, at) => sums.subbandVariances[at] > 0);
  if (subbands.length < LEAST_PIECES) return null;
  const { share, sigma } = spreadOver(subbands, refined);
  if (share < LEAST_SHARE) return rejects(`confined to ${percent(share)} of the band`);
  const agreement = `its subbands agree at ${sigma.toFixed(1)} sigma`;
  return sigma >= LEAST_BAND_SIGMA - allowanceSigma
    ? passes(`spread over ${percent(share)} of the band; ${agreement}`)
    : doubts(`${agreement} only`);
}

/** A signal that comes and goes may be a nulling or eclipsed pulsar, or bursts that line up by chance. */
function testTime({ fold, logTrials }: FoldUnderTest): Finding | null {
  const [{ share, sigma, numPieces: count }, neededSigma] = [
    fold.overTime,
    alignedSigma(logTrials),
  ];
  if (count < LEAST_PIECES) return doubts(`${count} turn(s) are too few to show that it repeats`);
  if (share < LEAST_SHARE) return doubts(`present in only part of the time: ${percent(share)}`);
  if (share * count < LEAST_PIECES) {
    const pulses = `${(share * count).toFixed(1)} pulses' worth`;
    return doubts(`it rests on ${pulses}, too few to tell its period from a multiple`);
  }
  const agreement = `its ${count} parts agree at ${sigma.toFixed(1)} sigma`;
  return sigma >= neededSigma
    ? passes(`present in ${percent(share)} of the time; ${agreement}`)
    : doubts(`${agreement}, where this many trials ask for ${neededSigma.toFixed(1)}`);
}

function testSidebands({ fold: { cellSnr, snr } }: FoldUnderTest): Finding | null {
  if (cellSnr >= Math.min(LEAST_CELL_SNR, snr / 2)) return null;
  return doubts(
    `S/N ${cellSnr.toFixed(1)} against what lies next to it in frequency: it may be a sideband`,
  );
}

function testSweep({ fold: { sums, refined, errors } }: FoldUnderTest): Finding | null {
  if (errors.dm === null) return null;
  const { share, error } = undispersedShare(sums, refined);
  if (!(share > Math.max(SIDEBAND.share, SIDEBAND.sigma * error))) return null;
  return doubts(
    `undispersed interference with a changing spectrum explains ${
      percent(Math.min(1, share))
    } of its sweep: it may be a sideband`,
  );
}

const TESTS = [testMains, testDispersion, testBand, testTime, testSidebands, testSweep];

export function vetFold(under: FoldUnderTest): Finding[] {
  const snr = judgeSnr("folded S/N", under.fold.snr, neededFoldSnr(under));
  // Tests of shape mean nothing on what may be noise.
  return snr.allows === "strong" ? [snr, ...TESTS.flatMap((test) => test(under) ?? [])] : [snr];
}
