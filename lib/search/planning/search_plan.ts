import { z } from "zod";
import { coverageSchema } from "../../candidates/candidate.ts";
import { frameSchema } from "../../observation/observation.ts";
import { cleaningModeSchema } from "../cleaning/modes.ts";
import { METHOD_NAMES, methodSettingsSchema } from "../methods/index.ts";
import { dmPassSchema } from "./dm_plan.ts";

/** Trial DMs that are dedispersed, searched and checkpointed together. */
const batchSchema = dmPassSchema.extend({
  name: z.string(),
  methods: z.array(z.enum(METHOD_NAMES)),
  /** Parts of the band that are summed apart, each dedispersed to the top of the whole. */
  numParts: z.int().optional(),
});
export type DmBatch = z.infer<typeof batchSchema>;

/** All that a search will do, as data. It is stored, so that a resumed search does the same. */
export const searchPlanSchema = z.object({
  engine: z.string(),
  frame: frameSchema,
  cleaning: cleaningModeSchema,
  mask: z.enum(["find", "given", "none"]),
  methods: methodSettingsSchema,
  /** For raw data the trials always include DM 0, to which vetting compares. A series is one trial. */
  batches: z.array(batchSchema).min(1),
  /** The range asked for, without that trial. */
  dmRange: z.object({ low: z.number(), high: z.number() }),
  gaps: coverageSchema.shape.not_searched,
  maxFolds: z.int(),
  keepIntermediates: z.boolean(),
});
export type SearchPlan = z.infer<typeof searchPlanSchema>;
