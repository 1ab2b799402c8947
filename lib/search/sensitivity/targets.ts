import type { Recording } from "../../formats/recording.ts";
import { durationS } from "../../observation/observation.ts";
import { channelSmearS, sweepS } from "../../signal/dedispersion/dispersion.ts";
import type { Burst } from "../../signal/simulation/injection.ts";
import { type MethodName, METHODS } from "../methods/index.ts";
import type { SearchPlan } from "../planning/search_plan.ts";

/** A burst's noise is measured beside it. */
const CLEAR_WIDTHS = 10;

export interface PulsarTarget {
  periodS: number;
  dm: number;
  dutyCycle: number;
  scatteringS: number;
  /** Each trial has either sign. */
  accelerationMS2: number;
}

export interface BurstTarget {
  widthS: number;
  dm: number;
  scatteringS: number;
  /** Each trial lights this share of the channels, anywhere in the band. */
  bandShare: number;
}

/** One row of the result. */
export type Target = PulsarTarget | BurstTarget;

export const isPulsar = (target: Target): target is PulsarTarget => "periodS" in target;

export function describeTarget(target: Target): string {
  const what = isPulsar(target) ? `${target.periodS} s` : `A burst of ${target.widthS} s`;
  return `${what} at DM ${target.dm}`;
}

/** Those of a plan's methods that look for pulsars, or else for bursts. */
export function methodsFor({ batches }: SearchPlan, arePulsars: boolean): MethodName[] {
  return [...new Set(batches.flatMap(({ methods }) => methods))]
    .filter((name) => METHODS[name].finds === (arePulsars ? "pulsars" : "bursts"));
}

/** How long a burst needs to itself, before it and after its sweep. */
export function marginS(
  { widthS, scatteringS = 0, dm }: BurstTarget | Burst,
  observation: Recording,
): number {
  const smearS = channelSmearS(observation, observation.numChannels - 1, dm);
  return CLEAR_WIDTHS * Math.hypot(widthS, scatteringS, smearS, observation.sampleTimeS);
}

/** Why a source there could not be found at any strength; null if it could. */
export function whyOutOfReach(
  target: Target,
  observation: Recording,
  plan: SearchPlan,
): string | null {
  const { dmRange, methods: { fourier } } = plan;
  const { dm, scatteringS } = target;
  if (dm < dmRange.low || dm > dmRange.high) {
    return `the search covers DM ${dmRange.low} to ${dmRange.high}`;
  }
  if (!isPulsar(target)) {
    if (methodsFor(plan, false).length === 0) return "the search leaves out single pulses";
    const neededS = 2 * marginS(target, observation) + sweepS(observation, dm);
    return neededS > durationS(observation) ? "the file is too short for such a burst" : null;
  }
  const { periodS } = target;
  if (!fourier || periodS * fourier.maxHz < 1 || periodS * fourier.minHz > 1) {
    return "the search leaves out that period";
  }
  if (periodS < 4 * observation.sampleTimeS) return "a turn has fewer than 4 samples";
  if (scatteringS > periodS) return "scattering exceeds the period";
  const smearS = channelSmearS(observation, (observation.numChannels - 1) / 2, dm);
  return smearS > periodS / 2 ? "smearing within a channel exceeds half the period" : null;
}
