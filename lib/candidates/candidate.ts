import { z } from "zod";
import { readJson } from "../files.ts";
import { badFile } from "../formats/text.ts";
import { frameSchema, observationSchema } from "../observation/observation.ts";

/** The name of a search's whole result among its products. */
export const CANDIDATES_FILE = "candidates.json";

const maybeNumber = z.number().nullable();

export const candidateSchema = z.object({
  candidate_id: z.string(),
  candidate_type: z.enum(["periodic", "single_pulse"]),
  rank: z.int(),
  dm: z.number(),
  snr_or_sigma: z.number(),
  period_sec: maybeNumber,
  frequency_hz: maybeNumber,
  /** Signed as in accelsearch: positive while the frequency rises. */
  acceleration_m_s2: maybeNumber,
  /** At the top of the band. */
  time_sec: maybeNumber,
  width_sec: maybeNumber,
  verdict: z.enum(["strong", "weak", "interference"]),
  reasons: z.array(z.string()),
  known_source: z.string().nullable(),
  label: z.string().nullable(),
  // The rest are null in the searches of the first release.
  method: z.string().nullable().default(null),
  /** A period holds in this frame, at this epoch; a burst arrived then, at the top of the band. */
  frame: frameSchema.nullable().default(null),
  epoch_mjd: maybeNumber.default(null),
  /** Errors are at one sigma, and null for what was not measured again. */
  period_error_sec: maybeNumber.default(null),
  dm_error: maybeNumber.default(null),
  acceleration_error_m_s2: maybeNumber.default(null),
  /** The lowest and highest frequency of the part of the band that holds it. */
  band_mhz: z.array(z.number()).nullable().default(null),
  /** The candidate that explains it. */
  merged_into: z.string().nullable().default(null),
});
export type Candidate = z.infer<typeof candidateSchema>;

export const coverageSchema = z.object({
  dm_low: z.number(),
  dm_high: z.number(),
  num_dms: z.int(),
  seconds_searched: z.number(),
  pct_masked: z.number(),
  /** The largest drift, in Fourier bins. Null in the searches of the first release. */
  zmax: maybeNumber.default(null),
  frame: frameSchema,
  not_searched: z.array(z.object({ what: z.string(), why: z.string() })),
});
export type Coverage = z.infer<typeof coverageSchema>;
export type Gaps = Coverage["not_searched"];

/** A number as a gap's text gives it. */
export function brief(value: number): number {
  return Number(value.toPrecision(4));
}

/** A candidate with what it takes to draw it. */
export const storedCandidateSchema = candidateSchema.extend({
  /** Products of the same run that hold its fold (a .pfd) or its burst (a .spd). */
  evidence_file: z.string().nullable().default(null),
  /** Its strength at each DM where it was seen, as [dm, sigma]. */
  dm_curve: z.array(z.tuple([z.number(), z.number()])).default(() => []),
});
export type StoredCandidate = z.infer<typeof storedCandidateSchema>;

const candidatesFileSchema = z.object({
  format_version: z.literal(1),
  engine: z.string(),
  /** Paths as tools take them; later parts of the observation follow the first. */
  input_files: z.array(z.string()),
  /** Absent in the searches of the first release. */
  observation: observationSchema.optional(),
  coverage: coverageSchema,
  candidates: z.array(storedCandidateSchema),
  /** Signals that one of those explains, such as its harmonics and its single pulses. */
  merged: z.array(storedCandidateSchema).default(() => []),
});
export type CandidatesFile = z.infer<typeof candidatesFileSchema>;

export async function readCandidatesFile(path: string): Promise<CandidatesFile> {
  const parsed = candidatesFileSchema.safeParse(await readJson(path));
  if (parsed.success) return parsed.data;
  throw badFile(path, "is no whole list of candidates", "Run the search again.");
}
