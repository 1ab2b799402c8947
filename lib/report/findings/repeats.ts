import { byStrength, type ReportCandidate } from "./candidate.ts";

const SAME_BURST_S = 0.1;
const SAME_BURST_DM = { least: 10, share: 0.2 };
const SAME_SPIN_BINS = 1.1;
/** Lookups go by a cell of this size in time or log frequency, and by its two neighbours. */
const CELL = { timeS: 0.5, logFrequency: 0.02 };

function isSameBurst(a: ReportCandidate, b: ReportCandidate): boolean {
  const reachS = Math.min(CELL.timeS, SAME_BURST_S + (a.width_sec ?? 0) + (b.width_sec ?? 0));
  // Interference at DM 0 must not swallow a burst that happens to arrive with it.
  const reachDm = Math.max(SAME_BURST_DM.least, SAME_BURST_DM.share * a.dm!);
  return Math.abs(a.time_sec! - b.time_sec!) <= reachS && Math.abs(a.dm! - b.dm!) <= reachDm;
}

function isSameSpin(a: ReportCandidate, b: ReportCandidate): boolean {
  const spanS = a.spanS ?? b.spanS;
  const reachHz = spanS ? SAME_SPIN_BINS / spanS : 1e-4 * a.frequency_hz!;
  return Math.abs(a.frequency_hz! - b.frequency_hz!) <= reachHz;
}

function isRepeatOf(first: ReportCandidate, other: ReportCandidate): boolean {
  // A fold has a picture to show, so only a better fold stands in for it.
  if (other.evidence && !first.evidence) return false;
  if (first.verdict === "interference" && other.verdict !== "interference") return false;
  return other.time_sec === null ? isSameSpin(first, other) : isSameBurst(first, other);
}

/** Points each weaker sighting of a signal in one observation's products at its strongest. */
export function markRepeats(candidates: ReportCandidate[]): void {
  const firsts = new Map<string, ReportCandidate[]>();
  for (const candidate of candidates.toSorted(byStrength)) {
    const { time_sec, frequency_hz } = candidate;
    const [kind, place] = time_sec === null
      ? ["spin", Math.log(frequency_hz!) / CELL.logFrequency]
      : ["burst", time_sec / CELL.timeS];
    const [own, ...beside] = [0, -1, 1].map((step) => `${kind} ${Math.floor(place) + step}`);
    const first = [own, ...beside].flatMap((cell) => firsts.get(cell) ?? [])
      .find((near) => isRepeatOf(near, candidate));
    if (first) candidate.duplicate_of = first.candidate_id;
    else firsts.set(own, [...firsts.get(own) ?? [], candidate]);
  }
}
