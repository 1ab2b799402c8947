import { logChanceOfSigma, sigmaOfLogChance } from "../signal/statistics/significance.ts";
import type { PeriodicDetection, Trials } from "./detection.ts";

/** The chance that noise alone gives a strong candidate of one kind in a whole search. */
const FALSE_ALARM_CHANCE = 1e-3;
// Real data are never quite Gaussian, however few the trials.
export const LEAST_STRONG_SNR = 7;
// The best fold of a blind search gathers what cleaning leaves: on empty skies, up to S/N 7.6.
const LEAST_BLIND_FOLD_SNR = 8;
// A fold is free in phase and width, and finer in period, than the Fourier search before it.
const FOLD_FREEDOM = 30;
const SIGNIFICANT_FALSE_ALARMS = 0.05;

/** The log of how many detections as good as this one the whole search would find in noise. */
export function logFalseAlarms({ logChance, logTrials }: PeriodicDetection): number {
  return logChance + logTrials;
}

/** Whether it stood out in the search itself. */
export function isSignificant(detection: PeriodicDetection): boolean {
  return logFalseAlarms(detection) <= Math.log(SIGNIFICANT_FALSE_ALARMS);
}

export function foldTrials(logTrials: number): number {
  return logTrials + Math.log(FOLD_FREEDOM);
}

/** A fold that ends `narrowing` times narrower than its hit had that many more phases, periods and DMs to choose from. */
export function strongFoldSnr({ logTrials, allowanceSigma }: Trials, narrowing = 1): number {
  const least = allowanceSigma ? 0 : LEAST_BLIND_FOLD_SNR;
  const logNarrowed = logTrials + 3 * Math.log(Math.max(1, narrowing));
  return Math.max(least, strongSnr(foldTrials(logNarrowed), allowanceSigma));
}

/** That noise gives this S/N in any of the trials. */
export function falseAlarmChance(snr: number, logTrials: number): number {
  return -Math.expm1(-Math.exp(logChanceOfSigma(snr) + logTrials));
}

/** What a fold's parts must show of being aligned, which bursts at random times do not. */
export function alignedSigma(logTrials: number): number {
  return sigmaOfLogChance(Math.log(FALSE_ALARM_CHANCE) - logTrials);
}

export function strongSnr(logTrials: number, allowanceSigma = 0): number {
  return Math.max(
    LEAST_STRONG_SNR - allowanceSigma,
    sigmaOfLogChance(Math.log(FALSE_ALARM_CHANCE) - logTrials),
  );
}
