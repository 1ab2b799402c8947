import type { Listed } from "../../candidates/listed.ts";
import { type Opinion, standingLabel } from "../../candidates/opinions.ts";
import { frameOf } from "../tables.ts";

/** A candidate as the page's script gets it. What is unknown is left out, to keep the page small. */
export interface ViewerRow {
  id: string;
  type: string;
  verdict: string;
  reasons: string[];
  sigma: number;
  dm?: number;
  /** These three are in seconds. */
  period?: number;
  time?: number;
  width?: number;
  acceleration?: number;
  /** Of the period, or of the time. */
  frame?: string;
  known?: string;
  file?: string;
  run: string;
  ownId: string;
  /** The id of the stronger row that is the same signal. */
  repeats?: string;
  synthetic?: true;
  label?: Opinion;
  /** Its place among the page's pictures. */
  picture?: number;
  isDrawable?: true;
}

export function toViewerRow(candidate: Listed, picture?: number): ViewerRow {
  return {
    id: candidate.candidate_id,
    type: candidate.candidate_type,
    verdict: candidate.verdict,
    reasons: candidate.reasons,
    sigma: candidate.snr_or_sigma,
    dm: candidate.dm ?? undefined,
    period: candidate.period_sec ?? undefined,
    time: candidate.time_sec ?? undefined,
    width: candidate.width_sec ?? undefined,
    acceleration: candidate.acceleration_m_s2 ?? undefined,
    frame: frameOf(candidate),
    known: candidate.known_source ?? undefined,
    file: candidate.input_file ?? undefined,
    run: candidate.source_run_id,
    ownId: candidate.source_candidate_id,
    repeats: candidate.duplicate_of,
    synthetic: candidate.synthetic || undefined,
    label: standingLabel(candidate.opinions),
    picture,
    isDrawable: candidate.source_stage === "search" || undefined,
  };
}
