import { z } from "zod";
import type { Gaps } from "../../candidates/candidate.ts";
import type { PeriodicHit, PulseHit } from "../../candidates/detection.ts";
import type { Observation } from "../../observation/observation.ts";
import type { CleaningMode } from "../cleaning/modes.ts";
import type { DmPass, DmRange } from "../planning/dm_plan.ts";
import type { Target } from "./follow_up/settings.ts";

/** What the caller asked for; whatever is absent is chosen as the big surveys do. */
export interface SearchWishes {
  mode?: "both" | "periodic" | "single_pulse";
  dmLow?: number;
  dmHigh?: number;
  dmStep?: number;
  zmax?: number;
  wmax?: number;
  numHarmonics?: number;
  minPeriodS?: number;
  maxPeriodS?: number;
  numSegments?: number;
  maxFolds?: number;
  /** With this, nothing else is searched for. */
  target?: Target;
  cleaning?: CleaningMode;
  hasMask?: boolean;
  keepIntermediates?: boolean;
}

export interface PlanContext {
  wishes: SearchWishes;
  observation: Observation;
  /** A method adds what it cannot find. */
  gaps: Gaps;
}

/** A stretch of the spectrum to leave out; topocentric unless it says otherwise. */
export interface ZappedBand {
  frequencyHz: number;
  widthHz: number;
  isBarycentric: boolean;
}

/** The data at one trial DM. */
export interface Series {
  /** Shared by the methods, so none may change them. Parts of the band lie end to end. */
  samples: Float32Array;
  /** After downsampling. */
  sampleTimeS: number;
  downsample: number;
  dm: number;
  /** In the frame of the samples. */
  zapped: Omit<ZappedBand, "isBarycentric">[];
}

export interface Hits {
  periodic?: PeriodicHit[];
  pulses?: PulseHit[];
  /** Each limit that cut the list short, in words. */
  crowded?: string[];
}

/** A way to search: series in, hits out. It knows no engine, and judges nothing. */
export interface Method<Settings = unknown> {
  finds: "pulsars" | "bursts";
  settings: z.ZodType<Settings>;
  /** As in `Trials`. */
  allowanceSigma?(settings: Settings, observation: Observation): number;
  /** Null if it has nothing to search. */
  plan(context: PlanContext): Settings | null;
  /** Its own trial DMs, where the common ones are finer than it needs. */
  dmPasses?(settings: Settings, observation: Observation, range: DmRange): DmPass[];
  /** It takes this many equal parts of the band, from the top, and needs DMs of its own for that. */
  numParts?: number;
  /** On one core, for a method whose cost does not follow the number of samples. */
  secondsPerSeries?(observation: Observation): number;
  /** Runs on a Worker. It imports its arithmetic on use, which planning has no need of. */
  search(series: Series, settings: Settings): Promise<Hits>;
  /** The log of how many chances noise had to imitate this hit, over the DMs that it searched. */
  logTrials(
    hit: PeriodicHit | PulseHit,
    settings: Settings,
    observation: Observation,
    passes: DmPass[],
  ): number;
}
