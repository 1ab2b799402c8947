import type { Observation } from "../observation/observation.ts";
import type { RunFile } from "../runs/run_folders.ts";
import type { StoredCandidate } from "./candidate.ts";
import type { Opinions } from "./opinions.ts";

/** A search finds the first two; the others are named after the single step that found them. */
export const ID_PREFIXES = {
  single_pulse: "sp",
  periodic: "per",
  acceleration: "acc",
  folded: "fold",
  rrat_group: "rrat",
  unknown: "cand",
};

/** Only a search vets its candidates; the products of single runs are `unvetted`. */
export const VERDICTS = ["strong", "weak", "unvetted", "interference"] as const;

/** A candidate among those of other runs. Fields in snake case are published under those names. */
export interface Listed
  extends Omit<StoredCandidate, "candidate_type" | "verdict" | "dm" | "label"> {
  candidate_type: keyof typeof ID_PREFIXES;
  verdict: typeof VERDICTS[number];
  dm: number | null;
  opinions: Opinions;
  source_stage: string;
  source_file: string;
  source_run_id: string;
  /** What it is called in its run: a search's id, or a file's name and row. */
  source_candidate_id: string;
  native_rank: number;
  /** Its place by verdict and then by strength, where `rank` goes by strength alone. */
  night_rank?: number;
  source_id?: string;
  input_file: string | null;
  observation?: Observation;
  /** The stronger row that is the same signal, at another DM or stage. */
  duplicate_of?: string;
  sample?: number;
  width_bins?: number;
  z?: number;
  synthetic?: boolean;
  raw_metadata: Record<string, unknown>;
  /** Of its pictures and its record, within a report's folder. */
  paths: Record<string, string>;
  /** The .pfd or .spd from which its picture is drawn. */
  evidence?: RunFile;
  /** The length of data in which it was found, which sets how well its frequency is known. */
  spanS?: number;
}

export function byStrength(a: Listed, b: Listed): number {
  return b.snr_or_sigma - a.snr_or_sigma;
}

/** The order in which a person wants to see them: interference last, however bright. */
export function byInterest(a: Listed, b: Listed): number {
  return VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) || a.rank - b.rank;
}
