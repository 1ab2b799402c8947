import { durationS } from "../../observation/observation.ts";
import { SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import type { Burst, Pulsar, Signal } from "../../signal/simulation/injection.ts";
import type { Random } from "../../signal/statistics/random.ts";
import { findRatio } from "../../candidates/harmonics.ts";
import type { DmBatch, SearchPlan } from "../planning/search_plan.ts";
import type { Recording } from "../../formats/recording.ts";
import { trialDms } from "../planning/dm_plan.ts";
import { type BurstTarget, isPulsar, marginS, type PulsarTarget, type Target } from "./targets.ts";

/** Each trial lands on other Fourier bins, and so on other noise. */
export const PERIOD_SPREAD = 0.1;
// Slow pulsars fill few bins, so several would raise each other's noise level.
const TURNS_PER_SHARER = 60;
const MOST_SHARERS = 6;
const APART_BINS = 3;
// accelsearch keeps only the strongest peak within 15 bins.
const LEAST_SPACING_BINS = 18;
const MOST_DRAWS = 100;
const NEAREST_TRIALS = 3;

/** Sources that the data hold already, which must not pass for a recovery. */
export interface Occupied {
  frequenciesHz: number[];
  timesS: number[];
}

/** How many sources like one a copy can hold without their hiding each other. */
export function sharersPerCopy(target: Target, observation: Recording): number {
  if (!isPulsar(target)) return MOST_SHARERS;
  const room = Math.floor(durationS(observation) / target.periodS / TURNS_PER_SHARER);
  return Math.max(1, Math.min(MOST_SHARERS, room));
}

/** How far an accelerated pulsar's frequency gets from that at mid-observation. */
export function driftHz({ periodS, accelerationMS2 = 0 }: Pulsar, observation: Recording): number {
  return Math.abs(accelerationMS2) / SPEED_OF_LIGHT_M_S / periodS * durationS(observation) / 2;
}

/** Draws the sources of one copy. */
export class CopyContents {
  readonly pulsars: Pulsar[] = [];
  /** The times that bursts have taken. */
  readonly #spansS: [number, number][];

  constructor(
    private readonly observation: Recording,
    private readonly plan: SearchPlan,
    private readonly random: Random,
    private readonly occupied: Occupied,
  ) {
    this.#spansS = occupied.timesS.map((timeS) => [timeS, timeS]);
  }

  #around(value: number, reach: number, low: number, high: number): number {
    const [from, to] = [Math.max(low, value - reach), Math.min(high, value + reach)];
    return from + (to - from) * this.random.uniform();
  }

  /** Anywhere between two of the finest trial DMs, as a real source would be. */
  #dmNear(dm: number): number {
    const { batches, dmRange } = this.plan;
    const { dmStep } = batches.find((batch) => batch.dmLow + batch.numDms * batch.dmStep > dm) ??
      batches[0];
    return this.#around(dm, dmStep / 2, dmRange.low, dmRange.high);
  }

  /** Sifting would merge a pulsar with another at a simple ratio of its frequency. */
  #isClear(pulsar: Pulsar): boolean {
    const [frequencyHz, binHz] = [1 / pulsar.periodS, 1 / durationS(this.observation)];
    const sweptHz = 2 * driftHz(pulsar, this.observation);
    const related = (otherHz: number, maxTerm?: number): boolean =>
      [[frequencyHz, otherHz], [otherHz, frequencyHz]].some(([a, b]) =>
        findRatio(a, b, (n, m) => (APART_BINS + (n + m) / 32) * binHz, maxTerm)
      );
    const isClose = (otherHz: number): boolean =>
      Math.abs(otherHz - frequencyHz) < LEAST_SPACING_BINS * binHz + sweptHz;
    return !this.pulsars.some(({ periodS }) => isClose(1 / periodS) || related(1 / periodS)) &&
      !this.occupied.frequenciesHz.some((otherHz) =>
        related(otherHz, 1) || Math.abs(otherHz - frequencyHz) < sweptHz
      );
  }

  #tryPulsar(target: PulsarTarget, snr: number): Pulsar | null {
    const { minHz, maxHz } = this.plan.methods.fourier!;
    const reachS = PERIOD_SPREAD * target.periodS;
    const periodS = this.#around(target.periodS, reachS, 1 / maxHz, 1 / minHz);
    const pulsar = {
      ...{ periodS, snr, widthS: target.dutyCycle * periodS, scatteringS: target.scatteringS },
      dm: this.#dmNear(target.dm),
      phase: this.random.uniform(),
      accelerationMS2: (this.random.uniform() < 0.5 ? -1 : 1) * target.accelerationMS2,
    };
    if (!this.#isClear(pulsar)) return null;
    this.pulsars.push(pulsar);
    return pulsar;
  }

  #tryBurst(target: BurstTarget, snr: number): Burst | null {
    const { observation, observation: { numChannels }, random } = this;
    const [dm, clearS] = [this.#dmNear(target.dm), marginS(target, observation)];
    const lengthS = 2 * clearS + sweepS(observation, dm);
    const fromS = random.uniform() * (durationS(observation) - lengthS);
    if (this.#spansS.some(([from, to]) => to > fromS && from < fromS + lengthS)) return null;
    this.#spansS.push([fromS, fromS + lengthS]);
    const lit = Math.max(1, Math.round(target.bandShare * numChannels));
    const first = Math.floor(random.uniform() * (numChannels - lit + 1));
    const { widthS, scatteringS } = target;
    return {
      timeS: fromS + clearS,
      dm,
      snr,
      widthS,
      scatteringS,
      channels: [first, first + lit - 1],
    };
  }

  /** Null if this copy has no room for it. */
  add(target: Target, snr: number): Signal | null {
    for (let draw = 0; draw < MOST_DRAWS; draw++) {
      const signal = isPulsar(target) ? this.#tryPulsar(target, snr) : this.#tryBurst(target, snr);
      if (signal) return signal;
    }
    return null;
  }
}

/** Each grid's own trials next to each DM, and the zero-DM trial that vetting compares with. */
export function batchesNear(planned: DmBatch[], dms: number[], prefix: string): DmBatch[] {
  const trials = planned.flatMap((batch) => trialDms(batch).map((dmLow) => ({ ...batch, dmLow })));
  const grids = Map.groupBy(trials, ({ methods }) => methods.join());
  const chosen = new Set([...grids.values()].flatMap((grid) => [
    grid[0],
    ...dms.flatMap((dm) =>
      grid.toSorted((a, b) => Math.abs(a.dmLow - dm) - Math.abs(b.dmLow - dm))
        .slice(0, NEAREST_TRIALS)
    ),
  ]));
  const batches: DmBatch[] = [];
  for (const [at, trial] of trials.entries()) {
    if (!chosen.has(trial)) continue;
    const continues = chosen.has(trials[at - 1]) && trials[at - 1].name === trial.name;
    if (continues) batches[batches.length - 1].numDms++;
    else batches.push({ ...trial, name: `${prefix}-dms-${batches.length + 1}`, numDms: 1 });
  }
  return batches;
}
