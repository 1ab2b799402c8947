import { z } from "zod";
import { identitySchema } from "../process/identity.ts";
import { checkSchema, VERDICTS } from "../terms.ts";

export const recordSchema = z.looseObject({
  id: z.string(),
  case: z.string(),
  kind: z.string(),
  environment: z.string(),
  variant: z.string(),
  iteration: z.number(),
  mode: z.string(),
  started: z.coerce.string(),
  finished: z.coerce.string().nullable().default(null),
  duration: z.number().nullable().default(null),
  status: z.enum([...VERDICTS, "running"]),
  reason: z.string().nullable().default(null),
  checks: z.array(checkSchema).default([]),
  metrics: z.record(z.string(), z.unknown()).default({}),
  /** Paths from the run's folder. */
  artifacts: z.array(z.string()).default([]),
  versions: z.record(z.string(), z.unknown()).default({}),
  events: z.array(z.object({ time: z.coerce.string(), label: z.string(), status: z.string() })),
  operation_id: z.string().nullable().default(null),
  owner: identitySchema.optional(),
  cleanup: z.string().optional(),
});
export type RunRecord = z.infer<typeof recordSchema>;
