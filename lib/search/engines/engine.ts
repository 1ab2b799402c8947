import { z } from "zod";
import type { Run } from "../../runs/run.ts";
import type { Limits } from "../../sandbox/batch.ts";
import type { DmBatch, SearchPlan } from "../planning/search_plan.ts";
import type { Recording } from "../../formats/recording.ts";
import type { DataInput } from "../../presto/raw_data.ts";
import { periodicHitSchema, pulseHitSchema } from "../../candidates/detection.ts";
import type { FoldRequest, FoldResult } from "../../candidates/periodic/family_folds.ts";
import type { Frame } from "../../observation/observation.ts";
import type { ZappedBand } from "../methods/method.ts";

const trialsSchema = z.array(z.object({ dm: z.number(), why: z.string() }));

export const batchResultSchema = z.object({
  periodic: z.array(periodicHitSchema),
  pulses: z.array(pulseHitSchema),
  failed: trialsSchema,
  /** Trials that had more hits than are kept, so that fainter ones were lost. */
  crowded: trialsSchema.optional(),
  /** What dedispersion really reached, from the start, at the batch's highest DM. */
  secondsSearched: z.number(),
});
export type BatchResult = z.infer<typeof batchResultSchema>;

export interface EngineJob {
  run: Run;
  /** The input's own file, for its name, and the cleaned working copy of its data. */
  source: DataInput;
  plan: SearchPlan;
  zapped: ZappedBand[];
}

/** One search's use of an engine. A resumed search opens a new one and skips what is done. */
export interface EngineSession extends AsyncDisposable {
  /** Calls `onDone` once per batch, never for two at once, having deleted its intermediates. */
  searchDms(
    batches: DmBatch[],
    hooks: {
      onDone(batch: DmBatch, result: BatchResult): Promise<void>;
      onProgress(batch: DmBatch, fractionDone: number): void;
    },
  ): Promise<void>;
  /** One result per request, in order. The built-in engine folds for all. */
  fold?(requests: FoldRequest[]): Promise<FoldResult[]>;
}

export interface Estimate {
  diskBytes: number;
  memoryMb: number;
  seconds: number;
  longestBatchSeconds: number;
}

/** Supplies dedispersed series, to the methods of a batch. It judges nothing. */
export interface Engine {
  /** The frame in which it will give frequencies. */
  frame(run: Run, observation: Recording, wish: "auto" | "on" | "off"): Promise<Frame>;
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
