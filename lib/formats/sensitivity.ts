import { z } from "zod";

/** A 95% interval's bound, or the value itself, is null where the injections do not reach it. */
const thresholdSchema = z.object({
  value: z.number().nullable(),
  low: z.number().nullable(),
  high: z.number().nullable(),
});
export type Threshold = z.infer<typeof thresholdSchema>;

const pointSchema = z.object({
  period_s: z.number(),
  dm: z.number(),
  injected: z.number(),
  recovered: z.number(),
  snr_50: thresholdSchema,
  snr_90: thresholdSchema,
  /** Mean flux densities; null unless the system's equivalent flux density was given. */
  flux_50_mjy: thresholdSchema.nullable(),
  flux_90_mjy: thresholdSchema.nullable(),
});
export type SensitivityPoint = z.infer<typeof pointSchema>;

/** The result of measure_sensitivity. */
export const sensitivitySchema = z.object({
  search_run_id: z.string(),
  duty_cycle: z.number(),
  points: z.array(pointSchema),
  method: z.string(),
  injections_file: z.string(),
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
