import { z } from "zod";
import { extent, type RankedGroup } from "../../lib/formats/pulses/pulse_groups.ts";
import type { PulseEvent } from "../../lib/formats/pulses/singlepulse.ts";

const pulseShape = { dm: z.number(), snr: z.number(), time_s: z.number(), width_bins: z.number() };
export const pulseRowSchema = z.object(pulseShape);
export const groupRowSchema = z.object({
  rank: z.number(),
  ...pulseShape,
  pulse_count: z.int(),
  dm_low: z.number(),
  dm_high: z.number(),
});

export function pulseRow(event: PulseEvent): z.infer<typeof pulseRowSchema> {
  return { dm: event.dm, snr: event.sigma, time_s: event.timeS, width_bins: event.widthSamples };
}

export function groupRow({ rank, events }: RankedGroup): z.infer<typeof groupRowSchema> {
  const [dm_low, dm_high] = extent(events, "dm");
  return { rank, ...pulseRow(events[0]), pulse_count: events.length, dm_low, dm_high };
}

/** Says in a result what ran in place of a script of PRESTO's. */
export function ranNatively(script: string, why: string): string {
  return `Made by presto-mcp's own code, since PRESTO's ${script} ${why}.`;
}
