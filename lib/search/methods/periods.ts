import { durationS } from "../../observation/observation.ts";
import type { PlanContext } from "./method.ts";

export const LEAST_TURNS = 4;
export const LEAST_SAMPLES = 2048;

export interface PeriodRange {
  /** As asked for. */
  minPeriodS: number;
  maxPeriodS: number;
  /** As the file allows. */
  shortestS: number;
  longestS: number;
  isPossible: boolean;
}

/** The periods that the periodic methods share. */
export function periodRange({ wishes, observation }: PlanContext): PeriodRange {
  const { minPeriodS = 0.0005, maxPeriodS = 60 } = wishes;
  const shortestS = Math.max(minPeriodS, 2 * observation.sampleTimeS);
  const longestS = Math.min(maxPeriodS, durationS(observation) / LEAST_TURNS);
  const isPossible = shortestS < longestS && observation.numSamples >= LEAST_SAMPLES;
  return { minPeriodS, maxPeriodS, shortestS, longestS, isPossible };
}
