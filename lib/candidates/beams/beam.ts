import { z } from "zod";
import { mjdOf } from "../../observation/epoch.ts";
import { frameSchema, observationSchema, observedBand } from "../../observation/observation.ts";
import { SECONDS_PER_DAY } from "../../signal/constants.ts";
import { dispersionDelayS, sweepS } from "../../signal/dedispersion/dispersion.ts";
import { barycentricDelayS } from "../../signal/motion/earth_velocity.ts";
import { candidateSchema } from "../candidate.ts";
import { isAboutNeighbour } from "../known_sources.ts";
import { type Opinions, opinionsSchema } from "../opinions.ts";
import type { StoredSearch } from "../stored_search.ts";

/** A bright source shows in neighbouring beams; beyond this many beam widths it does not. */
export const RELATED_BEAM_WIDTHS = 3;
/** Taken for a signal that was not folded. */
export const WIDE_DUTY_CYCLE = 0.25;
export const REACH_IN_ERRORS = 4;

// deno-fmt-ignore
const sightingSchema = candidateSchema.pick({
  candidate_id: true, dm: true, snr_or_sigma: true, frequency_hz: true, acceleration_m_s2: true,
  time_sec: true, width_sec: true, verdict: true, reasons: true, known_source: true,
  dm_error: true, period_error_sec: true, epoch_mjd: true, acceleration_error_m_s2: true,
}).extend({
  opinions: opinionsSchema.optional(),
});
/** As much of a candidate as comparing it takes, since those of all searches are held at once. */
export type Sighting = z.infer<typeof sightingSchema>;

export const beamSchema = z.object({
  runId: z.string(),
  finishedAt: z.string(),
  inputFile: z.string().nullable(),
  observation: observationSchema.optional(),
  /** Of its candidates' periods. */
  frame: frameSchema,
  spanS: z.number(),
  isSynthetic: z.boolean(),
  candidates: z.array(sightingSchema),
});
/** One search of one pointing. */
export type Beam = z.infer<typeof beamSchema>;

export function toBeam(search: StoredSearch, labels: Map<string, Opinions>): Beam {
  const { frame, seconds_searched: spanS } = search.coverage;
  // A follow-up's best noise lies at the very period and DM of a source, and would join it.
  const sighted = search.candidates
    .filter(({ method, verdict }) => method !== "follow_up" || verdict !== "weak");
  const candidates = sighted.map((one) => (
    {
      ...one,
      reasons: one.reasons.filter((reason, at) => at === 0 || isAboutNeighbour(reason)),
      opinions: labels.get(one.candidate_id),
    }
  ));
  return beamSchema.parse({
    ...search,
    inputFile: search.input_files[0] ?? null,
    frame,
    spanS,
    candidates,
  });
}

/** When a moment of the data reached the telescope, in seconds from MJD 0; NaN without a date. */
export function receivedS({ observation }: Beam, sinceStartS: number): number {
  if (!observation) return NaN;
  const { start, frame, position, dedispersedDm, topChannelMhz } = observation;
  const timeS = (mjdOf(start) || NaN) * SECONDS_PER_DAY + sinceStartS;
  if (frame !== "barycentric" || !position || !timeS) return timeS;
  const delayAt = (atS: number): number => barycentricDelayS(position, atS / SECONDS_PER_DAY, null);
  // PRESTO dates a barycentred series at infinite frequency.
  return timeS - delayAt(timeS - delayAt(timeS)) +
    dispersionDelayS(dedispersedDm ?? 0, topChannelMhz || Infinity, Infinity);
}

// Every two beams may be compared, and the planets are slow to work out.
const startsS = new WeakMap<Beam, number>();

function startS(beam: Beam): number {
  if (!startsS.has(beam)) startsS.set(beam, receivedS(beam, 0));
  return startsS.get(beam)!;
}

/** From the end of one to the start of the other: negative if they overlap. */
export function gapS(a: Beam, b: Beam): number {
  return Math.max(startS(a) - startS(b) - b.spanS, startS(b) - startS(a) - a.spanS);
}

/** How far the true DM may lie from a candidate's. */
export function dmReach({ observation }: Beam, candidate: Sighting): number {
  const { dm, dm_error, snr_or_sigma, width_sec, frequency_hz } = candidate;
  const sweepPerDmS = observation && sweepS(observedBand(observation), 1) || 1e-3;
  const widthInDm = (width_sec ?? WIDE_DUTY_CYCLE / (frequency_hz ?? Infinity)) / sweepPerDmS;
  const error = dm_error ?? 1.5 * widthInDm / Math.max(1, snr_or_sigma);
  // A profile that changes over the band, and scattering, move even a bright signal's DM.
  return Math.max(REACH_IN_ERRORS * error, 0.3 * widthInDm) + 0.01 * dm;
}
