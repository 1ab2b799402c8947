import { z } from "zod";

export const fastFoldingSettingsSchema = z.object({
  minPeriodS: z.number(),
  maxPeriodS: z.number(),
  /** A faster pulsar may show at a multiple of its period. It is listed from this period up. */
  shortestListedS: z.number(),
});
export type FastFoldingSettings = z.infer<typeof fastFoldingSettingsSchema>;
