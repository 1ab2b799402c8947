// What a periodic signal leaves at other frequencies and DMs.
import type { Observation } from "../../observation/observation.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import { type PeriodicHit, stretchMiddleS, stretchS } from "../detection.ts";

const NOISE_AMPLITUDE = 3;
/** How far a hit's harmonics may lie from where its frequency puts them, at the top one. */
const HIT_ERROR_BINS = 0.6;
/** A hit gives the mean power of its harmonics; the strongest have several times that. */
const STRONGEST_OVER_MEAN = 3;

export interface PeriodicSignal {
  dm: number;
  /** These hold at `timeS`, in the search's frame. */
  frequencyHz: number;
  frequencyErrorHz: number;
  frequencyDerivativeHzS: number;
  timeS: number;
  /** The share of the time in which it is on. A smaller one makes its lines wider. */
  timeShare: number;
  /** The most that a harmonic can have, where noise gives 1. */
  powerOf(harmonic: number): number;
}

/** The most that a harmonic keeps of its amplitude when it is smeared over that many of its turns. */
function sideLobe(turns: number): number {
  return Math.min(1, 1 / (Math.PI * Math.abs(turns)));
}

export function hitErrorHz(hit: PeriodicHit, observation: Observation): number {
  return HIT_ERROR_BINS / hit.numHarmonics / stretchS(hit, observation);
}

/** All that is known of a signal before it is folded. */
export function signalOfHit(hit: PeriodicHit, observation: Observation): PeriodicSignal {
  const { numHarmonics, power } = hit;
  const most = (power - numHarmonics) * Math.min(1, STRONGEST_OVER_MEAN / numHarmonics);
  return {
    ...hit,
    frequencyErrorHz: hitErrorHz(hit, observation),
    timeS: stretchMiddleS(hit, observation),
    timeShare: 1,
    powerOf: (harmonic) => most * Math.min(1, numHarmonics / harmonic) ** 2,
  };
}

/** Whether the signal's harmonics, smeared as they are at the hit's DM, and noise can make up the hit. */
export function predicts(
  signal: PeriodicSignal,
  hit: PeriodicHit,
  observation: Observation,
): boolean {
  const lengthS = stretchS(hit, observation);
  const laterS = stretchMiddleS(hit, observation) - signal.timeS;
  const spinHz = signal.frequencyHz + signal.frequencyDerivativeHzS * laterS;
  const smearS = sweepS(observation, hit.dm - signal.dm);
  const errorHz = hitErrorHz(hit, observation);
  let power = 0;
  for (let own = 1; own <= hit.numHarmonics; own++) {
    const its = Math.max(1, Math.round(own * hit.frequencyHz / spinHz));
    // A template of the wrong drift meets a line anywhere along its way.
    const drift = own * hit.frequencyDerivativeHzS - its * signal.frequencyDerivativeHzS;
    const slackHz = own * errorHz + its * signal.frequencyErrorHz + Math.abs(drift) * lengthS / 2;
    const apartHz = Math.max(0, Math.abs(own * hit.frequencyHz - its * spinHz) - slackHz);
    power += signal.powerOf(its) *
      (sideLobe(apartHz * lengthS * signal.timeShare) * sideLobe(its * spinHz * smearS)) ** 2;
  }
  return Math.sqrt(Math.max(0, hit.power - hit.numHarmonics)) <= Math.sqrt(power) + NOISE_AMPLITUDE;
}
