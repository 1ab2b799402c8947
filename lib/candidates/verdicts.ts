import type { Candidate, StoredCandidate } from "./candidate.ts";
import type { Pulse } from "./detection.ts";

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
  /** When a folded pulse near mid-observation peaks at the top of the band, from the file's start. */
  pulseTimeS?: number;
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
/**
 * Over the S/N at DM 0, however bright the signal. Delays in whole samples move a fold's by a
 * little; the best boxcar, and the noise that a short window shows, each vary by a few percent.
 */
const LEAST_GAIN = { fold: 1.003, burst: 1.1 };

/** Low-DM and slow pulsars show at zero DM too, so only a signal that peaks there is rejected. */
export function judgeDm(
  kind: keyof typeof LEAST_GAIN,
  { dm, dmError }: { dm: number; dmError: number },
  snr: number,
  snrAtZeroDm: number,
): Finding {
  const compared = `S/N ${snrAtZeroDm.toFixed(1)} at DM 0, ${snr.toFixed(1)} at DM ${
    dm.toFixed(1)
  }`;
  // The difference of the squares is a chi-square with one degree of freedom.
  const sigmasFromZero = Math.sqrt(Math.max(0, snr ** 2 - Math.max(0, snrAtZeroDm) ** 2));
  const isAboveZero = dm >= LEAST_ASTROPHYSICAL_DM;
  if (isAboveZero && sigmasFromZero >= 2.5) {
    return snr >= LEAST_GAIN[kind] * snrAtZeroDm
      ? passes(`dispersed: ${compared}`)
      : doubts(`barely dispersed: ${compared}`);
  }
  if (dmError < UNINFORMATIVE_DM_ERROR && (!isAboveZero || sigmasFromZero < 1.5)) {
    return rejects(`strongest at zero DM: ${compared}`);
  }
  return doubts(`its DM cannot be told from zero: ${compared}`);
}

/** For a pulse whose sweep is a small part of its width, which needs no look at the raw data. */
export function judgeUnswept({ dm, widthS, sigma }: Pulse, sweepPerDmS: number): Finding {
  const width = `its width of ${Number((1000 * widthS).toPrecision(2))} ms`;
  const dmError = 3 * widthS / sweepPerDmS / sigma;
  return dm < UNINFORMATIVE_DM_ERROR || dmError < UNINFORMATIVE_DM_ERROR
    ? rejects(`strongest at zero DM, as far as ${width} can tell`)
    : doubts(`its DM cannot be told from zero, given ${width}`);
}

export function judgeTimeSeries(dm: number): Finding {
  if (dm < LEAST_ASTROPHYSICAL_DM) {
    return doubts("found in a series at zero DM, where interference is strongest");
  }
  return passes("a time series has no band, so its DM and bandwidth were not vetted");
}

// Well under what noise leaves of an even signal at the least strong S/N, which is 0.75 ± 0.13.
const LEAST_EVENNESS = 0.3;

export function isUneven(evenness: number): boolean {
  return evenness < LEAST_EVENNESS;
}
