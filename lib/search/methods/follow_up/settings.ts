import { z } from "zod";

/** Where a known signal can be, in the frame of the data. */
const targetSchema = z.object({
  minHz: z.number(),
  maxHz: z.number(),
  widthS: z.number(),
  maxAccelerationMS2: z.number(),
});
export type Target = z.infer<typeof targetSchema>;

export const followUpSettingsSchema = targetSchema.extend({ driftsHzS: z.array(z.number()) });
export type FollowUpSettings = z.infer<typeof followUpSettingsSchema>;
