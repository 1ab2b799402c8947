import { stringify } from "csv-stringify/browser/esm/sync";
import type { ReportCandidate } from "./findings/candidate.ts";

const PLAUSIBLE_SIGMA = 7;
/** No model of the Galaxy is consulted: below this a burst is Galactic in nearly any direction. */
const LEAST_FRB_DM = 100;

// deno-fmt-ignore
const CSV_COLUMNS = [
  "run_id", "input_file", "candidate_id", "candidate_type", "source_stage", "source_file", "dm",
  "snr_or_sigma", "time_sec", "sample", "period_sec", "frequency_hz", "acceleration_or_z",
  "width_bins", "downfact", "rank", "native_rank", "folded", "classification_hint",
  "is_known_pulsar_candidate", "is_frb_like", "is_rfi_like", "visual_artifact_path",
  "waterfall_png_path", "waterfall_pdf_path", "raw_metadata_json", "notes",
  // The Python server's columns end here.
  "verdict", "known_source", "acceleration_m_s2", "width_sec", "duplicate_of", "synthetic",
  "source_run_id", "source_candidate_id", "label", "label_note", "labelled_by", "labelled_at",
];

function classificationHint({ verdict, known_source, snr_or_sigma }: ReportCandidate): string {
  if (verdict === "interference") return "rfi_like";
  if (known_source) return "known_source";
  const isPlausible = verdict === "unvetted"
    ? snr_or_sigma >= PLAUSIBLE_SIGMA
    : verdict === "strong";
  return isPlausible ? "plausible_candidate" : "low_significance";
}

/** A candidate as summary.json and candidate.json give it. */
export function candidateRecord(candidate: ReportCandidate): Record<string, unknown> {
  const { evidence: _evidence, spanS: _spanS, label, ...published } = candidate;
  const hint = classificationHint(candidate);
  return {
    ...published,
    downfact: candidate.width_bins,
    classification_hint: hint,
    is_known_pulsar_candidate: candidate.known_source !== null,
    is_frb_like: hint === "plausible_candidate" && candidate.time_sec !== null &&
      (candidate.dm ?? 0) >= LEAST_FRB_DM,
    is_rfi_like: candidate.verdict === "interference",
    notes: candidate.reasons.join("; ") || null,
    label: label?.label ?? null,
    label_note: label?.note ?? null,
    labelled_by: label?.labelled_by ?? null,
    labelled_at: label?.labelled_at ?? null,
  };
}

/** A spreadsheet runs text that begins like a formula. Negative numbers are no text. */
function inert(text: string): string {
  return /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(text) ? `'${text}` : text;
}

export function formatCandidatesCsv(
  bundleId: string,
  inputFile: string | null,
  candidates: ReportCandidate[],
): string {
  const rows = candidates.map((candidate) => {
    const row: Record<string, unknown> = {
      ...candidateRecord(candidate),
      ...candidate.paths,
      run_id: bundleId,
      input_file: candidate.input_file ?? inputFile,
      raw_metadata_json: JSON.stringify(candidate.raw_metadata),
    };
    return CSV_COLUMNS.map((column) => row[column]);
  });
  return stringify([CSV_COLUMNS, ...rows], {
    cast: { boolean: String, string: inert },
    // Where the semicolon separates cells, an unquoted one would begin a new cell.
    quoted_match: /[;\t\r]/,
  });
}
