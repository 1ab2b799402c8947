import { z } from "zod";

/** A 95% interval's bound, or the value itself, is null where the injections do not reach it. */
const thresholdSchema = z.object({
  value: z.number().nullable(),
  low: z.number().nullable(),
  high: z.number().nullable(),
});
export type Threshold = z.infer<typeof thresholdSchema>;

const recovery = {
  dm: z.number(),
  injected: z.number(),
  recovered: z.number(),
  snr_50: thresholdSchema,
  snr_90: thresholdSchema,
};

const pointSchema = z.object({
  period_s: z.number(),
  ...recovery,
  /** Mean flux densities; null unless the system's equivalent flux density was given. */
  flux_50_mjy: thresholdSchema.nullable(),
  flux_90_mjy: thresholdSchema.nullable(),
});
export type SensitivityPoint = z.infer<typeof pointSchema>;

const burstPointSchema = z.object({
  width_s: z.number(),
  ...recovery,
  /** Within the lit part of the band; null like the flux densities. */
  fluence_50_jy_ms: thresholdSchema.nullable(),
  fluence_90_jy_ms: thresholdSchema.nullable(),
});
export type BurstPoint = z.infer<typeof burstPointSchema>;

/** The result of measure_sensitivity. */
export const sensitivitySchema = z.object({
  search_run_id: z.string(),
  duty_cycle: z.number(),
  points: z.array(pointSchema),
  bursts: z.array(burstPointSchema).default(() => []),
  method: z.string(),
  injections_file: z.string(),
  burst_injections_file: z.string().nullable().default(null),
});
export type Sensitivity = z.infer<typeof sensitivitySchema>;

/** One entry of `injections_file`. Only a strong candidate counts as a recovery. */
export const injectionSchema = z.object({
  /** Its index in `points`. */
  point: z.int(),
  period_s: z.number(),
  dm: z.number(),
  snr: z.number(),
  verdict: z.string().nullable(),
  found_snr: z.number().nullable(),
  found_period_s: z.number().nullable(),
  reasons: z.array(z.string()),
});
export type Injection = z.infer<typeof injectionSchema>;

/** One entry of `burst_injections_file`; its `point` is an index in `bursts`. */
export type BurstInjection = Omit<Injection, "period_s" | "found_period_s"> & { time_s: number };
