import { logChanceOfPower, sigmaOfLogChance } from "../signal/statistics/significance.ts";
import type { PeriodicHit } from "./engines/engine.ts";
import type { SearchPlan } from "./planning/plan_types.ts";
import { durationS, type Observation } from "../observation/observation.ts";
import { sweepS } from "../signal/dedispersion/dispersion.ts";

/** The chance that noise alone gives a strong candidate of one kind in a whole search. */
const FALSE_ALARM_CHANCE = 1e-3;
// Real data are never quite Gaussian, however few the trials.
export const LEAST_STRONG_SNR = 7;
// A fold is free in phase and width, and finer in period, than the Fourier search before it.
const FOLD_FREEDOM = 30;
// The fold's S/N is the strict test. This one stops red noise, which a fold takes for signal.
const MAX_STRONG_FALSE_ALARMS = 0.05;

/** How often noise had the chance to imitate a signal. */
export class Trials {
  readonly #numDms: number;
  readonly #sweepS: number;

  constructor(private readonly plan: SearchPlan, private readonly observation: Observation) {
    const { batches } = plan;
    this.#numDms = batches.reduce((sum, batch) => sum + batch.numDms, 0);
    this.#sweepS = sweepS(observation, 1) *
      batches.reduce((sum, b) => sum + (b.numDms - 1) * b.dmStep, 0);
  }

  segmentLengthS(hit: PeriodicHit): number {
    return durationS(this.observation) / this.plan.periodic!.passes[hit.pass].numSegments;
  }

  segmentMiddleS(hit: PeriodicHit): number {
    return (hit.segment + 0.5) * this.segmentLengthS(hit);
  }

  /** Each octave of frequency gets an equal share of the false alarms, so slow pulsars pay for few trials. */
  #logCount(hit: PeriodicHit): number {
    const { passes, minHz, maxHz } = this.plan.periodic!;
    const { zmax, wmax, numHarmonics } = passes[hit.pass];
    const topHz = hit.frequencyHz * hit.numHarmonics;
    const octaves = Math.max(1, Math.log2(maxHz / minHz));
    const bins = 4 * topHz * durationS(this.observation);
    const dms = Math.min(this.#numDms, 1 + 2 * topHz * this.#sweepS);
    const drifts = (1 + zmax / 2) * (1 + wmax / 20);
    return Math.log(passes.length * (1 + Math.log2(numHarmonics)) * octaves * bins * dms * drifts);
  }

  /** For one trial. Whitening divides by a noise level from few bins, which fattens the tail. */
  #logChance(hit: PeriodicHit): number {
    const bin = hit.frequencyHz * this.segmentLengthS(hit);
    // PRESTO's rednoise takes a running median; the built-in engine fits a model to the whole spectrum.
    const medianBins = hit.frequencyHz < 6 ? 4 * Math.log(bin + 4) : 70;
    const levelBins = this.plan.engine === "builtin" ? 200 : medianBins;
    const power = hit.numHarmonics * levelBins *
      Math.log1p(hit.power / hit.numHarmonics / levelBins);
    return logChanceOfPower(power, hit.numHarmonics);
  }

  /** The log of how many hits as good as this one the whole search would find in noise. */
  logFalseAlarms(hit: PeriodicHit): number {
    return this.#logChance(hit) + this.#logCount(hit);
  }

  /** Whether it stands out enough in the whitened spectrum for a strong candidate. */
  isSignificant(hit: PeriodicHit): boolean {
    return this.logFalseAlarms(hit) <= Math.log(MAX_STRONG_FALSE_ALARMS);
  }

  strongFoldSnr(hit: PeriodicHit): number {
    return strongSnr(this.#logCount(hit) + Math.log(FOLD_FREEDOM));
  }

  strongPulseSnr(): number {
    const series = this.plan.batches.reduce(
      (sum, batch) => sum + batch.numDms / batch.downsample,
      0,
    );
    // The wider boxcars add about as many independent trials again.
    return strongSnr(Math.log(2 * series * this.observation.numSamples));
  }
}

function strongSnr(logCount: number): number {
  return Math.max(LEAST_STRONG_SNR, sigmaOfLogChance(Math.log(FALSE_ALARM_CHANCE) - logCount));
}
