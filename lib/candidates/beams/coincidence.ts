import { mjdOf } from "../../observation/epoch.ts";
import { centreMhz, type Observation } from "../../observation/observation.ts";
import { separationDeg } from "../../observation/sky.ts";
import { findTelescope } from "../../observation/telescopes.ts";
import { MAX_DOPPLER, SECONDS_PER_DAY, SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import type { Candidate } from "../candidate.ts";
import type { StoredSearch } from "../stored_search.ts";
import { type Finding, passes, rejects } from "../verdicts.ts";

const LEAST_POINTINGS = 3;
/** A bright source shows in neighbouring beams; beyond this many beam widths it does not. */
const UNRELATED_BEAM_WIDTHS = 3;
/** Too small a dish errs on the side of keeping a candidate. */
const OTHER_DISH_METRES = 25;
const SAME_FREQUENCY_BINS = 0.5;
const SAME_TIME_S = 0.05;
/** How far to either side, in tolerances, the crowding of candidates is measured. */
const FLANK = 20;
const MAX_CHANCE = 1e-3;

/** One search of one pointing. */
export type Beam = Pick<
  StoredSearch,
  "runId" | "observation" | "coverage" | "isSynthetic" | "candidates"
>;

/** A candidate on an axis of frequency or of absolute time. */
interface Sighting {
  candidate: Candidate;
  beam: Beam;
  at: number;
  tolerance: number;
}

function beamWidthDeg(observation: Observation): number {
  const dishMetres = findTelescope(observation.telescope)?.dishM ?? OTHER_DISH_METRES;
  const wavelengthMetres = SPEED_OF_LIGHT_M_S / (1e6 * (centreMhz(observation) || 1400));
  return 1.2 * wavelengthMetres / dishMetres * 180 / Math.PI;
}

function areUnrelated({ observation: a }: Beam, { observation: b }: Beam): boolean {
  return separationDeg(a!.position!, b!.position!) >
    UNRELATED_BEAM_WIDTHS * Math.max(beamWidthDeg(a!), beamWidthDeg(b!));
}

function firstFrom(sorted: Sighting[], at: number): number {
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

/** In how many unrelated pointings it shows, at least; 0 if too few to tell from chance. */
function countUnrelated(sorted: Sighting[], { at, tolerance, beam }: Sighting): number {
  const [farLeft, left, right, farRight] = [-FLANK - 1, -1, 1, FLANK + 1]
    .map((step) => firstFrom(sorted, at + step * tolerance));
  const expected = (left - farLeft + farRight - right) / FLANK;
  const needed = Math.max(LEAST_POINTINGS, 1 + leastUnlikelyCount(expected));
  const beams = [beam];
  for (let index = left; index < right && beams.length < needed; index++) {
    const other = sorted[index].beam;
    if (beams.every((known) => areUnrelated(known, other))) beams.push(other);
  }
  return beams.length >= needed ? beams.length : 0;
}

/**
 * What many unrelated pointings share, a period or a burst's moment, by run and candidate id.
 * Every beam must have a position.
 */
export function findCoincidences(beams: Beam[]): Map<string, Map<string, Finding>> {
  const spins: Sighting[] = [];
  const bursts: Sighting[] = [];
  for (const beam of beams) {
    const startS = mjdOf(beam.observation!.start) * SECONDS_PER_DAY;
    for (const candidate of beam.candidates) {
      const { frequency_hz, time_sec, width_sec } = candidate;
      if (frequency_hz !== null) {
        // Barycentring shifts a terrestrial frequency either way.
        const shiftHz = beam.coverage.frame === "barycentric" ? 2 * MAX_DOPPLER * frequency_hz : 0;
        const tolerance = SAME_FREQUENCY_BINS / beam.coverage.seconds_searched + shiftHz;
        spins.push({ candidate, beam, at: frequency_hz, tolerance });
      } else if (time_sec !== null && startS > 0) {
        const tolerance = SAME_TIME_S + (width_sec ?? 0);
        bursts.push({ candidate, beam, at: startS + time_sec, tolerance });
      }
    }
  }
  const findings = new Map(beams.map(({ runId }) => [runId, new Map<string, Finding>()]));
  for (const axis of [spins, bursts]) {
    for (const sighting of axis.sort((a, b) => a.at - b.at)) {
      const count = countUnrelated(axis, sighting);
      if (count === 0) continue;
      const { candidate_id, known_source, verdict } = sighting.candidate;
      const how = axis === spins ? "with the same period" : "at the same moment";
      const seen = `seen ${how} in ${count} or more pointings too far apart to share a source`;
      // A match to an ephemeris in both period and DM outweighs a match in period alone.
      const finding = known_source
        ? passes(`${seen}, yet it matches a known source`)
        : rejects(`${seen} (its own search: ${verdict})`);
      findings.get(sighting.beam.runId)!.set(candidate_id, finding);
    }
  }
  return findings;
}

export function withFinding<C extends Candidate>(candidate: C, finding?: Finding): C {
  if (!finding) return candidate;
  return finding.allows === "interference"
    ? { ...candidate, verdict: finding.allows, reasons: [finding.reason, ...candidate.reasons] }
    : { ...candidate, reasons: [...candidate.reasons, finding.reason] };
}
