import type { Par } from "../formats/timing/par.ts";
import { separationDeg, type SkyPosition } from "../observation/sky.ts";
import { orbitalShift } from "../signal/motion/orbit.ts";
import { findRatio, formatRatio } from "./harmonics.ts";
import { type Draft, passes } from "./verdicts.ts";
import { centreMhz, durationS, type Observation } from "../observation/observation.ts";

// The Earth's orbit shifts a frequency by up to 1e-4, and pulsars slow between catalogues.
const FREQUENCY_SHIFT = 3e-4;
const MAX_KNOWN_RATIO_TERM = 8;

export interface KnownSource {
  name: string;
  position: SkyPosition | null;
  dm: number | null;
  frequencyHz: number;
  /** How far its orbit can shift the frequency, as a fraction; 0 for an isolated pulsar. */
  orbitalShift: number;
}

/** A few beams of a mid-sized dish, since bright pulsars come in through the side lobes. */
export function matchRadiusDeg(observation: Observation): number {
  return Math.max(0.5, Math.min(5, 1400 / (centreMhz(observation) || 1400)));
}

export function fromPar(par: Par, fallbackName: string): KnownSource {
  const { name = fallbackName, position, dm, frequencyHz, orbit } = par;
  return { name, position, dm, frequencyHz, orbitalShift: orbitalShift(orbit) };
}

/** Null if it is not this source; else how well it fits, lower being better, and in words. */
function compare(
  draft: Draft,
  known: KnownSource,
  observation: Observation,
): { cost: number; how: string } | null {
  const offsetDeg = observation.position && known.position &&
    separationDeg(observation.position, known.position);
  if (offsetDeg !== null && offsetDeg > matchRadiusDeg(observation)) return null;
  const dmOffset = known.dm === null
    ? null
    : Math.abs(draft.dm - known.dm) / (2 + 0.05 * known.dm + 3 * (draft.dm_error ?? 0));
  if (dmOffset !== null && dmOffset > 1) return null;
  const criteria = [...offsetDeg === null ? [] : ["position"], ...dmOffset === null ? [] : ["DM"]];
  if (!draft.frequency_hz) {
    return criteria.length === 2 ? { cost: dmOffset!, how: "position and DM" } : null;
  }
  const tolerance = (n: number, m: number): number =>
    n * known.frequencyHz * (FREQUENCY_SHIFT + known.orbitalShift) +
    0.25 * m / durationS(observation);
  const ratio = findRatio(draft.frequency_hz, known.frequencyHz, tolerance, MAX_KNOWN_RATIO_TERM);
  if (!ratio) return null;
  const spin = ratio.n === ratio.m ? "period" : `harmonic ${formatRatio(ratio)}`;
  return { cost: ratio.n + ratio.m + (dmOffset ?? 1), how: [...criteria, spin].join(", ") };
}

/** Names the source that each candidate fits best. A match changes no verdict. */
export function matchKnownSources(
  drafts: Draft[],
  sources: KnownSource[],
  observation: Observation,
): void {
  for (const draft of drafts) {
    const [best] = sources.flatMap((known) => {
      const fit = compare(draft, known, observation);
      return fit ? [{ ...fit, name: known.name }] : [];
    }).sort((a, b) => a.cost - b.cost);
    if (!best) continue;
    draft.known_source = best.name;
    draft.findings.push(passes(`matches ${best.name} in ${best.how}`));
  }
}
