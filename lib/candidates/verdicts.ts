import type { Candidate, StoredCandidate } from "./candidate.ts";

export type Verdict = Candidate["verdict"];

/** A reason, and the best verdict that it leaves possible. */
export interface Finding {
  allows: Verdict;
  reason: string;
}

/** A candidate before it has its rank and id. */
export interface Draft
  extends
    Pick<StoredCandidate, "candidate_type" | "method" | "dm" | "snr_or_sigma" | "dm_curve">,
    Partial<
      Omit<StoredCandidate, "candidate_type" | "method" | "dm" | "snr_or_sigma" | "dm_curve">
    > {
  findings: Finding[];
  /** Other signals that it explains, and that are listed only on request. */
  absorbed?: Draft[];
  /** Writes its fold or its burst to a path, which ends in `suffix`. */
  evidence?: { suffix: string; write(path: string): Promise<unknown> };
}

export const VERDICT_ORDER: Verdict[] = ["strong", "weak", "interference"];

export const passes = (reason: string): Finding => ({ allows: "strong", reason });
export const doubts = (reason: string): Finding => ({ allows: "weak", reason });
export const rejects = (reason: string): Finding => ({ allows: "interference", reason });

export function verdictOf(findings: Finding[]): Verdict {
  return VERDICT_ORDER.findLast((verdict) =>
    findings.some((finding) => finding.allows === verdict)
  ) ?? "weak";
}

/** What decided the verdict comes first. */
export function reasonsOf(findings: Finding[]): string[] {
  const severity = (finding: Finding): number => VERDICT_ORDER.indexOf(finding.allows);
  return findings.toSorted((a, b) => severity(b) - severity(a)).map((finding) => finding.reason);
}

export function judgeSnr(what: string, snr: number, needed: number): Finding {
  const text = `${what} ${snr.toFixed(1)}; this many trials ask for ${needed.toFixed(1)}`;
  return snr >= needed ? passes(text) : doubts(text);
}

// No pulsar is known below DM 2.
export const LEAST_ASTROPHYSICAL_DM = 1.5;
// With a larger error, a pulsar at an ordinary DM looks just like a signal at zero.
export const UNINFORMATIVE_DM_ERROR = 25;

export function judgeTimeSeries(dm: number): Finding {
  if (dm < LEAST_ASTROPHYSICAL_DM) {
    return doubts("found in a series at zero DM, where interference is strongest");
  }
  return passes("a time series has no band, so its DM and bandwidth were not vetted");
}
