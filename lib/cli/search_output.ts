import { z } from "zod";
import { type Candidate, candidateSchema, coverageSchema } from "../formats/candidates.ts";
import { formatTable } from "./terminal.ts";

const LISTED_ROWS = 10;

export const searchResultSchema = z.object({
  engine: z.string(),
  summary: z.string(),
  coverage: coverageSchema.nullable(),
  candidates: z.array(candidateSchema),
  candidate_count: z.number(),
  strong_count: z.number(),
  plan: z.record(z.string(), z.unknown()),
  report_html: z.string().nullable(),
});
export type SearchResult = z.infer<typeof searchResultSchema>;

function row(candidate: Candidate): string[] {
  const { candidate_id, verdict, snr_or_sigma, dm, period_sec, time_sec, known_source, reasons } =
    candidate;
  return [
    candidate_id,
    verdict,
    snr_or_sigma.toFixed(1),
    dm.toFixed(2),
    period_sec === null ? "" : (1000 * period_sec).toPrecision(7),
    time_sec?.toFixed(4) ?? "",
    known_source ?? (verdict === "strong" ? "" : reasons[0].split(/[:;]/)[0]),
  ];
}

export function formatSearch(
  { engine, coverage, candidates, candidate_count, strong_count, plan }: SearchResult,
): string {
  if (!coverage) return JSON.stringify(plan, null, 2);
  const { dm_low, dm_high, num_dms, seconds_searched, pct_masked, frame, not_searched } = coverage;
  const shown = candidates.slice(0, Math.max(LISTED_ROWS, strong_count));
  const header = ["Id", "Verdict", "S/N", "DM", "Period (ms)", "Time (s)", "Note"];
  return [
    `Engine ${engine}: DM ${dm_low} to ${dm_high} in ${num_dms} trials, ${seconds_searched} s, ` +
    `${pct_masked.toFixed(1)}% masked, ${frame}`,
    ...not_searched.map(({ what, why }) => `  Not searched: ${what} (${why})`),
    "",
    ...shown.length > 0 ? [formatTable([header, ...shown.map(row)])] : [],
    `${strong_count} strong of ${candidate_count} candidate(s).`,
  ].join("\n");
}
