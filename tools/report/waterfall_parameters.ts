import { z } from "zod";
import { NOTHING, type Policy } from "../../lib/report/bundle/policy.ts";

export const selection = z.enum(["one", "top_n", "all"]).default("top_n");
export const topCount = z.int().min(1).max(1000).default(10);
export const colourMap = z.string().default(NOTHING.default_waterfall_cmap);

/** Refuses an unknown colour map. The cap gives way to a larger count that was asked for. */
export async function waterfallPolicy(name: string, count: number): Promise<Partial<Policy>> {
  (await import("../../lib/report/plots/colour_maps.ts")).requireColourMap(name);
  return {
    default_waterfall_cmap: name,
    max_candidates_for_waterfalls: Math.max(NOTHING.max_candidates_for_waterfalls, count),
  };
}
