/** What a bright periodic signal leaves at other frequencies and DMs. */
import type { Observation } from "../../observation/observation.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import { type PeriodicDetection, stretchMiddleS, stretchS } from "../detection.ts";

const NOISE_AMPLITUDE = 3;
const MATCH_BINS = 0.75;
/** A sum of harmonics can hold a signal's in every place, or in every second one. */
const STRIDES = [1, 2];

/** A signal as its fold measured it. */
export interface FoldedSignal {
  dm: number;
  /** These two hold at the middle of the fold, in the plan's frame. */
  frequencyHz: number;
  frequencyDerivativeHzS: number;
  /** Of its strongest harmonic, where noise gives 1. */
  amplitude: number;
  /** 0 for a pulse that is too narrow for the fold's bins. */
  widthTurns: number;
}

/** The most that a harmonic keeps of its amplitude when it is smeared over that many of its turns. */
export function sideLobe(turns: number): number {
  return Math.min(1, 1 / (Math.PI * turns));
}

/** Whether noise and a signal of this amplitude can make up a hit's power. */
export function canAccountFor(
  { power, numHarmonics }: PeriodicDetection,
  amplitude: number,
): boolean {
  return Math.sqrt(Math.max(0, power - numHarmonics)) <= amplitude + NOISE_AMPLITUDE;
}

/**
 * Whether a hit lies on a harmonic, however high, and is no stronger than that can be at the hit's
 * DM. Only a fold gives the frequency well enough to tell. `foldedHit` is where the fold was made.
 */
export function isHarmonicOf(
  hit: PeriodicDetection,
  signal: FoldedSignal,
  foldedHit: PeriodicDetection,
  observation: Observation,
): boolean {
  const laterS = stretchMiddleS(hit, observation) - stretchMiddleS(foldedHit, observation);
  const spinHz = signal.frequencyHz + signal.frequencyDerivativeHzS * laterS;
  const smearS = Math.abs(hit.dm - signal.dm) * sweepS(observation, 1);
  return STRIDES.some((stride) => {
    const first = Math.round(stride * hit.frequencyHz / spinHz);
    const apartBins = Math.abs(stride * hit.frequencyHz - first * spinHz) *
      stretchS(hit, observation);
    if (first < 1 || stride > hit.numHarmonics || apartBins > MATCH_BINS) return false;
    const shares = Array.from({ length: hit.numHarmonics / stride }, (_, at) => {
      const order = (at + 1) * first;
      return sideLobe(order * signal.widthTurns) * sideLobe(order * spinHz * smearS);
    });
    return canAccountFor(hit, signal.amplitude * Math.hypot(...shares));
  });
}
