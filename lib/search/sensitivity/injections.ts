import { durationS } from "../../observation/observation.ts";
import { channelSmearS } from "../../signal/dedispersion/dispersion.ts";
import type { Pulsar } from "../../signal/simulation/injection.ts";
import type { Random } from "../../signal/statistics/random.ts";
import { findRatio } from "../../candidates/harmonics.ts";
import type { DmBatch, SearchPlan } from "../planning/search_plan.ts";
import type { Recording } from "../../formats/recording.ts";
import { trialDms } from "../planning/dm_plan.ts";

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

/** One row of the result. */
export interface Target {
  periodS: number;
  dm: number;
}

/** Why a pulsar there could not be found at any strength; null if it could. */
export function whyOutOfReach(
  { periodS, dm }: Target,
  observation: Recording,
  plan: SearchPlan,
): string | null {
  const { dmRange } = plan;
  const { minHz, maxHz } = plan.methods.fourier!;
  const smearS = channelSmearS(observation, (observation.numChannels - 1) / 2, dm);
  if (dm < dmRange.low || dm > dmRange.high) {
    return `the search covers DM ${dmRange.low} to ${dmRange.high}`;
  }
  if (periodS * maxHz < 1 || periodS * minHz > 1) return "the search leaves out that period";
  if (periodS < 4 * observation.sampleTimeS) return "a turn has fewer than 4 samples";
  return smearS > periodS / 2 ? "smearing within a channel exceeds half the period" : null;
}

/** How many pulsars near one period a copy can hold without their hiding each other. */
export function sharersPerCopy(periodS: number, observation: Recording): number {
  const room = Math.floor(durationS(observation) / periodS / TURNS_PER_SHARER);
  return Math.max(1, Math.min(MOST_SHARERS, room));
}

function batchAt({ batches }: SearchPlan, dm: number): DmBatch {
  return batches.findLast(({ dmLow }) => dmLow <= dm) ?? batches[0];
}

/** Draws pulsars for one copy. */
export class CopyContents {
  readonly pulsars: Pulsar[] = [];

  constructor(
    private readonly observation: Recording,
    private readonly plan: SearchPlan,
    private readonly random: Random,
    /** Of sources that the data hold already, which must not pass for a recovery. */
    private readonly occupiedHz: number[],
  ) {}

  #around(value: number, reach: number, low: number, high: number): number {
    const [from, to] = [Math.max(low, value - reach), Math.min(high, value + reach)];
    return from + (to - from) * this.random.uniform();
  }

  /** Sifting would merge a pulsar with another at a simple ratio of its frequency. */
  #isClear(frequencyHz: number): boolean {
    const binHz = 1 / durationS(this.observation);
    const related = (otherHz: number, maxTerm?: number): boolean =>
      [[frequencyHz, otherHz], [otherHz, frequencyHz]].some(([a, b]) =>
        findRatio(a, b, (n, m) => (APART_BINS + (n + m) / 32) * binHz, maxTerm)
      );
    const isClose = (otherHz: number): boolean =>
      Math.abs(otherHz - frequencyHz) < LEAST_SPACING_BINS * binHz;
    return !this.pulsars.some(({ periodS }) => isClose(1 / periodS) || related(1 / periodS)) &&
      !this.occupiedHz.some((otherHz) => related(otherHz, 1));
  }

  /** Null if this copy has no room for it. */
  add(target: Target, snr: number, dutyCycle: number): Pulsar | null {
    const { plan, plan: { dmRange } } = this;
    const { minHz, maxHz } = plan.methods.fourier!;
    // Anywhere between two trial DMs, as a real pulsar would be.
    const reachDm = batchAt(plan, target.dm).dmStep / 2;
    for (let draw = 0; draw < MOST_DRAWS; draw++) {
      const reachS = PERIOD_SPREAD * target.periodS;
      const periodS = this.#around(target.periodS, reachS, 1 / maxHz, 1 / minHz);
      if (!this.#isClear(1 / periodS)) continue;
      const dm = this.#around(target.dm, reachDm, dmRange.low, dmRange.high);
      const phase = this.random.uniform();
      this.pulsars.push({ periodS, dm, snr, widthS: dutyCycle * periodS, phase });
      return this.pulsars.at(-1)!;
    }
    return null;
  }
}

/** The plan's own trials next to each DM, and the zero-DM trial that vetting compares with. */
export function batchesNear(plan: SearchPlan, dms: number[], prefix: string): DmBatch[] {
  const trials = plan.batches.flatMap((batch) =>
    trialDms(batch).map((dmLow) => ({ ...batch, dmLow }))
  );
  const chosen = new Set(
    dms.flatMap((dm) =>
      trials.toSorted((a, b) => Math.abs(a.dmLow - dm) - Math.abs(b.dmLow - dm))
        .slice(0, NEAREST_TRIALS)
    ),
  ).add(trials[0]);
  const batches: DmBatch[] = [];
  for (const [at, trial] of trials.entries()) {
    if (!chosen.has(trial)) continue;
    const continues = chosen.has(trials[at - 1]) && trials[at - 1].name === trial.name;
    if (continues) batches[batches.length - 1].numDms++;
    else batches.push({ ...trial, name: `${prefix}-dms-${batches.length + 1}`, numDms: 1 });
  }
  return batches;
}
