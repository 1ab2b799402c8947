import { z } from "zod";
import type { Par } from "../formats/timing/par.ts";
import type { ParInput } from "../presto/fold_ephemeris.ts";
import { SECONDS_PER_DAY } from "../signal/constants.ts";
import { orbitalShift } from "../signal/motion/orbit.ts";

const OLDEST_EPHEMERIS_DAYS = 60 * 365.25;

export const periodMatchSchema = z.object({
  par_file: z.string(),
  pulsar_name: z.string(),
  candidate_period_ms: z.number(),
  matched_period_ms: z.number(),
  harmonic: z.int().describe("n: the pulsar's period over n; -n: times n"),
  delta: z.number(),
  confidence_label: z.enum(["exact", "near", "weak"]),
});

/** A young pulsar's period outgrows the tolerance within years, and the call gives no date. */
function spinDownNote(par: Par, periodMs: number): string | undefined {
  const days = (1000 / periodMs - par.frequencyHz) / par.frequencyDerivative / SECONDS_PER_DAY;
  if (par.epochMjd === null || !(Math.abs(days) < OLDEST_EPHEMERIS_DAYS)) return undefined;
  const mjd = Math.round(par.epochMjd + days);
  return `${par.name} has this period near MJD ${mjd}, as it spins down.`;
}

/** Tries the pulsar's period times and over each whole number. Of equals the simplest wins. */
export function matchPeriod(
  { file, par }: ParInput,
  periodMs: number,
  tolerance: number,
  maxHarmonic: number,
): { match?: z.infer<typeof periodMatchSchema>; note?: string } {
  const counts = Array.from({ length: maxHarmonic }, (_, at) => at + 1);
  const near = counts.flatMap((times) =>
    counts.map((over) => {
      const matchedMs = 1000 * par.periodS * (times / over);
      return { times, over, matchedMs, delta: Math.abs(periodMs / matchedMs - 1) };
    })
  ).filter(({ delta }) => delta <= tolerance + orbitalShift(par.orbit))
    .sort((a, b) => a.delta - b.delta);
  const whole = near.find(({ times, over }) => times === 1 || over === 1);
  if (!whole) {
    const fraction = near[0] && `The period is ${near[0].times}/${near[0].over} of that of ` +
        `${par.name}, which a bright pulsar can produce.`;
    return { note: spinDownNote(par, periodMs) ?? fraction };
  }
  const { times, over, delta } = whole;
  const label = delta <= tolerance / 100 ? "exact" : delta <= tolerance / 10 ? "near" : "weak";
  const match = {
    par_file: file.given,
    pulsar_name: par.name,
    candidate_period_ms: periodMs,
    matched_period_ms: whole.matchedMs,
    harmonic: times === 1 ? over : -times,
    delta,
    confidence_label: label,
  } as const;
  if (delta <= tolerance) return { match };
  return { match, note: `${par.name} matches only with its orbit's Doppler shift.` };
}
