import { beamWidthDeg } from "../../observation/beam.ts";
import { separationDeg, type SkyPosition } from "../../observation/sky.ts";
import { MAX_DOPPLER } from "../../signal/constants.ts";
import { type Finding, passes, rejects } from "../verdicts.ts";
import { type Beam, dmReach, gapS, receivedS, RELATED_BEAM_WIDTHS, type Sighting } from "./beam.ts";
import { isFlat, place } from "./falloff.ts";

const LEAST_POINTINGS = 3;
const SAME_FREQUENCY_BINS = 0.5;
const SAME_TIME_S = 0.05;
/** How far to either side, in tolerances, the crowding of candidates is measured. */
const FLANK = 20;
const MAX_CHANCE = 1e-3;
/** To either side. More can add nothing to the verdict, and cost their square. */
const MAX_WITNESSES = 300;
/** What is this much fainter elsewhere may be a source's own side lobes. */
const SIDE_LOBE_SHARE = 0.1;

/** A candidate on an axis of frequency or of absolute time. */
interface Mark {
  candidate: Sighting;
  beam: Beam;
  position: SkyPosition;
  widthDeg: number;
  dmReach: number;
  at: number;
  tolerance: number;
}

function areUnrelated(a: Mark, b: Mark): boolean {
  return separationDeg(a.position, b.position) >
    RELATED_BEAM_WIDTHS * Math.max(a.widthDeg, b.widthDeg);
}

function firstFrom(sorted: Mark[], at: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle].at < at) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The fewest others that chance, at `expected` on average, rarely brings together. */
function leastUnlikelyCount(expected: number): number {
  if (expected > 100) return Math.ceil(expected + 4 * Math.sqrt(expected));
  let [count, term, below] = [0, Math.exp(-expected), 0];
  while (1 - below > MAX_CHANCE) {
    below += term;
    term *= expected / ++count;
  }
  return count;
}

function isAtSameDm(a: Mark, b: Mark): boolean {
  return Math.abs(a.candidate.dm - b.candidate.dm) <= a.dmReach + b.dmReach;
}

/** A signal that passed vetting is not explained by one at another DM, or by a far fainter one. */
function mayExplain(witness: Mark, mark: Mark): boolean {
  const { verdict, snr_or_sigma } = mark.candidate;
  return verdict !== "strong" ||
    (isAtSameDm(witness, mark) && witness.candidate.snr_or_sigma >= SIDE_LOBE_SHARE * snr_or_sigma);
}

/** Why the other beams make it interference; null if they do not. */
function findFault(sorted: Mark[], index: number): string | null {
  const mark = sorted[index];
  const [farLeft, left, right, farRight] = [-FLANK - 1, -1, 1, FLANK + 1]
    .map((step) => firstFrom(sorted, mark.at + step * mark.tolerance));
  const expected = (left - farLeft + farRight - right) / FLANK;
  const needed = Math.max(LEAST_POINTINGS, 1 + leastUnlikelyCount(expected));
  if (right - left < needed) return null;
  const witnesses = sorted
    .slice(Math.max(left, index - MAX_WITNESSES), Math.min(right, index + MAX_WITNESSES));
  const how = mark.candidate.frequency_hz === null ? "at the same moment" : "with the same period";
  const apart = [mark];
  for (const witness of witnesses) {
    if (!mayExplain(witness, mark) || !apart.every((one) => areUnrelated(one, witness))) continue;
    if (apart.push(witness) < needed) continue;
    return `seen ${how} in ${needed} or more pointings too far apart to share a source`;
  }
  const atOnce = witnesses.filter((one) => isAtSameDm(one, mark) && gapS(one.beam, mark.beam) < 0);
  if (atOnce.length < needed) return null;
  const placement = place([
    atOnce.map(({ beam, candidate }) => ({ beam, snr: candidate.snr_or_sigma })),
  ]);
  if (!isFlat(placement)) return null;
  return `seen ${how} in ${placement.freedom + 1} beams, with a strength that does not fall off ` +
    "on the sky as a source's would";
}

/**
 * What beams share that no source could give them, a period or a burst's moment, by run and
 * candidate id. Every beam must have a position.
 */
export function findCoincidences(beams: Beam[]): Map<string, Map<string, Finding>> {
  const spins: Mark[] = [];
  const bursts: Mark[] = [];
  for (const beam of beams) {
    const [position, widthDeg] = [beam.observation!.position!, beamWidthDeg(beam.observation!)];
    for (const candidate of beam.candidates) {
      const { frequency_hz, time_sec, width_sec } = candidate;
      // Barycentring shifts a terrestrial frequency either way.
      const shift = beam.frame === "barycentric" ? 2 * MAX_DOPPLER : 0;
      const [axis, at, tolerance] = frequency_hz === null
        ? [bursts, receivedS(beam, time_sec!), SAME_TIME_S + (width_sec ?? 0)]
        : [spins, frequency_hz, SAME_FREQUENCY_BINS / beam.spanS + shift * frequency_hz];
      if (Number.isNaN(at)) continue;
      axis.push({
        candidate,
        beam,
        position,
        widthDeg,
        at,
        tolerance,
        dmReach: dmReach(beam, candidate),
      });
    }
  }
  const findings = new Map(beams.map(({ runId }) => [runId, new Map<string, Finding>()]));
  for (const axis of [spins, bursts]) {
    for (const [index, { beam, candidate }] of axis.sort((a, b) => a.at - b.at).entries()) {
      const fault = findFault(axis, index);
      if (!fault) continue;
      // A match to an ephemeris in both period and DM outweighs a match in period alone.
      const finding = candidate.known_source
        ? passes(`${fault}, yet it matches a known source`)
        : rejects(`${fault} (its own search: ${candidate.verdict})`);
      findings.get(beam.runId)!.set(candidate.candidate_id, finding);
    }
  }
  return findings;
}

export function withFinding<C extends Sighting>(candidate: C, finding?: Finding): C {
  if (!finding) return candidate;
  return finding.allows === "interference"
    ? { ...candidate, verdict: finding.allows, reasons: [finding.reason, ...candidate.reasons] }
    : { ...candidate, reasons: [...candidate.reasons, finding.reason] };
}
