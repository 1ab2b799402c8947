import type { SkyPosition } from "../../observation/sky.ts";
import type { Run } from "../../runs/run.ts";
import type { Limits } from "../../sandbox/batch.ts";
import type { DmBatch, SearchPlan } from "../planning/plan_types.ts";
import type { Recording } from "../../formats/recording.ts";
import type { DataInput } from "../../presto/raw_data.ts";

/** A peak in one harmonic sum of one whitened spectrum. */
export interface PeriodicHit {
  dm: number;
  /** Of the fundamental, at the middle of the segment, in the plan's frame. */
  frequencyHz: number;
  frequencyDerivativeHzS: number;
  frequencySecondDerivativeHzS2: number;
  numHarmonics: number;
  /** Summed over the harmonics; noise gives 1 for each. */
  power: number;
  /** Which of the plan's passes, and which of that pass's segments. */
  pass: number;
  segment: number;
}

export interface PulseHit {
  dm: number;
  sigma: number;
  /** The pulse's centre at the top of the band, from the file's start: topocentric for raw data. */
  timeS: number;
  widthS: number;
}

export interface BatchResult {
  periodic: PeriodicHit[];
  pulses: PulseHit[];
  failed: { dm: number; why: string }[];
  /** What dedispersion really reached, from the start, at the batch's highest DM. */
  secondsSearched: number;
  /** Trials that had more hits than the engine keeps, so that fainter ones were lost. */
  crowded?: { dm: number; why: string }[];
  /** Dropouts and padding that the engine took for missing data. */
  blankSeconds?: number;
}

/** Host paths of a mask and its statistics, in rfifind's formats. */
export interface MaskFiles {
  maskPath: string;
  statsPath: string;
}

/** A stretch of the spectrum to blank before the search; topocentric unless it says otherwise. */
export interface ZappedBand {
  frequencyHz: number;
  widthHz: number;
  isBarycentric: boolean;
}

/** A fold with no search of its own: the pipeline refines period and DM on the cube. */
export interface FoldRequest {
  /** Of letters, digits and dashes. */
  name: string;
  dm: number;
  /** These three hold at the start of the stretch that is folded, in the plan's frame. */
  frequencyHz: number;
  frequencyDerivativeHzS: number;
  frequencySecondDerivativeHzS2: number;
  numBins: number;
  /** The stretch to fold, as fractions of the real data: 0 to 1 unless it was found in a segment. */
  startFraction: number;
  endFraction: number;
}

/** `pfdPath` is a host path under the run's scratch or staging folder. */
export type FoldResult = { pfdPath: string } | { failure: string };

export interface KnownSource {
  name: string;
  position: SkyPosition | null;
  dm: number | null;
  frequencyHz: number;
  /** How far its orbit can shift the frequency, as a fraction; 0 for an isolated pulsar. */
  orbitalShift: number;
}

export interface EngineJob {
  run: Run;
  source: DataInput;
  plan: SearchPlan;
  zapped: ZappedBand[];
}

/** One search's use of an engine. A resumed search opens a new one and skips what is done. */
export interface EngineSession extends AsyncDisposable {
  /** Writes search_rfifind.mask, .stats and .inf among the run's products. Raw data only. */
  findMask(): Promise<MaskFiles>;
  /** Calls `onDone` once per batch, never for two at once, having deleted its intermediates. */
  searchDms(
    batches: DmBatch[],
    mask: MaskFiles | null,
    hooks: {
      onDone(batch: DmBatch, result: BatchResult): Promise<void>;
      onProgress(batch: DmBatch, fractionDone: number): void;
    },
  ): Promise<void>;
  /** From the source itself, never from intermediates. One result per request, in order. */
  fold(requests: FoldRequest[], mask: MaskFiles | null): Promise<FoldResult[]>;
  /** Catalogued pulsars within `radiusDeg`; null if the engine has no catalogue. */
  catalogue(position: SkyPosition, radiusDeg: number): Promise<KnownSource[] | null>;
}

export interface Estimate {
  diskBytes: number;
  memoryMb: number;
  seconds: number;
  longestBatchSeconds: number;
}

/** What differs between PRESTO and the built-in engine. Sifting and vetting are shared. */
export interface Engine {
  /** The downsampling factors it can apply to this source, rising from 1. */
  downsamplings(observation: Recording): number[];
  /** How many DMs suit one batch, given disk, memory and the time limit. */
  dmsPerBatch(
    observation: Recording,
    plan: Omit<SearchPlan, "batches">,
    pass: Omit<DmBatch, "name">,
    limits: Limits,
  ): number;
  estimate(observation: Recording, plan: SearchPlan, limits: Limits): Estimate;
  open(job: EngineJob): Promise<EngineSession>;
}
