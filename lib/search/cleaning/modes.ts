import { z } from "zod";

/** Everything; only the time-frequency mask; or only what would break a search. */
export const cleaningModeSchema = z.enum(["auto", "mask", "off"]);
export type CleaningMode = z.infer<typeof cleaningModeSchema>;
