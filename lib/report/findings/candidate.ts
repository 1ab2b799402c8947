import type { Label } from "../../candidates/labels.ts";
import type { SourceFile } from "./sources.ts";

export const CANDIDATE_TYPES = [
  "single_pulse",
  "periodic",
  "acceleration",
  "folded",
  "rrat_group",
  "unknown",
] as const;
export type CandidateType = typeof CANDIDATE_TYPES[number];

/** Only a search vets its candidates; the products of single runs are `unvetted`. */
export const VERDICTS = ["strong", "weak", "unvetted", "interference"] as const;
export type Verdict = typeof VERDICTS[number];

/** Paths within the report's folder. */
export interface CandidatePaths {
  visual_artifact_path: string | null;
  waterfall_png_path: string | null;
  waterfall_pdf_path: string | null;
  diagnostic_png_path: string | null;
  candidate_json_path: string | null;
}

/** A candidate of any origin. Fields in snake case are published under those names. */
export interface ReportCandidate {
  candidate_id: string;
  candidate_type: CandidateType;
  source_stage: string;
  source_file: string;
  source_run_id: string;
  /** What it is called in its run: a search's id, or a file's name and row. */
  source_candidate_id: string;
  input_file: string | null;
  dm: number | null;
  /** Gaussian sigma, for every type. */
  snr_or_sigma: number;
  time_sec: number | null;
  sample: number | null;
  period_sec: number | null;
  frequency_hz: number | null;
  acceleration_or_z: number | null;
  acceleration_m_s2: number | null;
  width_bins: number | null;
  width_sec: number | null;
  rank: number;
  native_rank: number;
  folded: boolean;
  verdict: Verdict;
  reasons: string[];
  known_source: string | null;
  /** The stronger row that is the same signal, at another DM or stage. */
  duplicate_of: string | null;
  synthetic: boolean;
  label: Label | null;
  raw_metadata: Record<string, unknown>;
  paths: CandidatePaths;
  /** The .pfd or .spd from which its picture is drawn. */
  evidence: SourceFile | null;
  /** The length of data in which it was found, which sets how well its frequency is known. */
  spanS: number | null;
}

type Needed = "candidate_type" | "source_stage" | "snr_or_sigma" | "native_rank";
export type Measured = Pick<ReportCandidate, Needed> & Partial<ReportCandidate>;

export function newCandidate(runId: string, file: SourceFile, measured: Measured): ReportCandidate {
  return {
    candidate_id: "",
    source_file: file.relativePath,
    source_run_id: runId,
    source_candidate_id: `${file.name}:${measured.native_rank}`,
    input_file: null,
    dm: null,
    time_sec: null,
    sample: null,
    period_sec: null,
    frequency_hz: null,
    acceleration_or_z: null,
    acceleration_m_s2: null,
    width_bins: null,
    width_sec: null,
    rank: 0,
    folded: false,
    verdict: "unvetted",
    reasons: [],
    known_source: null,
    duplicate_of: null,
    synthetic: false,
    label: null,
    raw_metadata: {},
    paths: {
      visual_artifact_path: null,
      waterfall_png_path: null,
      waterfall_pdf_path: null,
      diagnostic_png_path: null,
      candidate_json_path: null,
    },
    evidence: null,
    spanS: null,
    ...measured,
  };
}

export function byStrength(a: ReportCandidate, b: ReportCandidate): number {
  return b.snr_or_sigma - a.snr_or_sigma;
}

/** The order in which a person wants to see them: interference last, however bright. */
export function byInterest(a: ReportCandidate, b: ReportCandidate): number {
  return VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) || a.rank - b.rank;
}
