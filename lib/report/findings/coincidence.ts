import { parsePosition, separationDeg, type SkyPosition } from "../../observation/sky.ts";
import { MAX_DOPPLER, SECONDS_PER_DAY, SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import type { ReportCandidate } from "./candidate.ts";
import type { ObservationFacts } from "./observation.ts";

const LEAST_POINTINGS = 3;
/** A bright source shows in neighbouring beams; beyond this many beam widths it does not. */
const UNRELATED_BEAM_WIDTHS = 3;
const DISH_METRES: Record<string, number> = {
  fast: 300,
  arecibo: 225,
  gbt: 100,
  effelsberg: 100,
  jodrell: 76,
  parkes: 64,
  srt: 64,
};
/** Too small a dish errs on the side of keeping a candidate. */
const OTHER_DISH_METRES = 25;
const SAME_FREQUENCY_BINS = 0.5;
const SAME_TIME_S = 0.05;
/** How far to either side, in tolerances, the crowding of candidates is measured. */
const FLANK = 20;
const MAX_CHANCE = 1e-3;

export interface Pointing {
  observation: ObservationFacts | null;
  isBarycentric: boolean;
  candidates: ReportCandidate[];
}

interface Beam {
  position: SkyPosition | null;
  widthDeg: number;
}

/** A candidate on an axis of frequency or of absolute time. */
interface Sighting {
  candidate: ReportCandidate;
  beam: Beam;
  at: number;
  tolerance: number;
}

function beamOf(facts: ObservationFacts): Beam {
  const dishMetres = DISH_METRES[facts.telescope?.toLowerCase() ?? ""] ?? OTHER_DISH_METRES;
  const wavelengthMetres = SPEED_OF_LIGHT_M_S / (1e6 * (facts.central_freq_mhz ?? 1400));
  return {
    position: parsePosition(facts.ra ?? undefined, facts.dec ?? undefined),
    widthDeg: 1.2 * wavelengthMetres / dishMetres * 180 / Math.PI,
  };
}

/** Without positions nothing tells a second field from a second look at one source. */
function areUnrelated(a: Beam, b: Beam): boolean {
  return a.position !== null && b.position !== null &&
    separationDeg(a.position, b.position) >
      UNRELATED_BEAM_WIDTHS * Math.max(a.widthDeg, b.widthDeg);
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

function mark(sightings: Sighting[], what: string): void {
  const sorted = sightings.toSorted((a, b) => a.at - b.at);
  for (const sighting of sorted) {
    const count = countUnrelated(sorted, sighting);
    if (count === 0) continue;
    const { candidate } = sighting;
    const seen = `seen ${what} in ${count} or more pointings too far apart to share a source`;
    // A match to an ephemeris in both period and DM outweighs a match in period alone.
    if (candidate.known_source) candidate.reasons.push(`${seen}, yet it matches a known source`);
    else {
      candidate.reasons.unshift(`${seen} (its own search: ${candidate.verdict})`);
      candidate.verdict = "interference";
    }
  }
}

/** Marks as interference what many unrelated pointings share: a period, or a burst's moment. */
export function markCoincidences(pointings: Pointing[]): void {
  if (pointings.length < LEAST_POINTINGS) return;
  const spins: Sighting[] = [];
  const bursts: Sighting[] = [];
  for (const { observation, isBarycentric, candidates } of pointings) {
    if (!observation) continue;
    const beam = beamOf(observation);
    for (const candidate of candidates) {
      const { frequency_hz, time_sec, width_sec, spanS } = candidate;
      if (frequency_hz !== null && spanS) {
        // Barycentring shifts a terrestrial frequency either way.
        const shiftHz = isBarycentric ? 2 * MAX_DOPPLER * frequency_hz : 0;
        const tolerance = SAME_FREQUENCY_BINS / spanS + shiftHz;
        spins.push({ candidate, beam, at: frequency_hz, tolerance });
      } else if (time_sec !== null && observation.mjd_start) {
        const at = observation.mjd_start * SECONDS_PER_DAY + time_sec;
        bursts.push({ candidate, beam, at, tolerance: SAME_TIME_S + (width_sec ?? 0) });
      }
    }
  }
  mark(spins, "with the same period");
  mark(bursts, "at the same moment");
}
