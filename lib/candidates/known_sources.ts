import type { KnownSource } from "../formats/timing/catalogue.ts";
import { beamGain, beamWidthDeg, dishM } from "../observation/beam.ts";
import { mjdOf } from "../observation/epoch.ts";
import { durationS, hasBand, type Observation } from "../observation/observation.ts";
import { separationDeg } from "../observation/sky.ts";
import { FWHM_PER_SIGMA } from "../signal/constants.ts";
import { formatRatio } from "./harmonics.ts";
import { fitDm, fitSpin } from "./known_fit.ts";
import { type Draft, passes } from "./verdicts.ts";

/** A burst has only its DM to go by, which at best fits one unrelated source in a hundred. */
const MAX_CHANCE = { periodic: 0.03, single_pulse: 0.2 };
const NEIGHBOUR_FACTOR = 10;
// A pulsar brighter than this shows that much further out in the side lobes.
const BRIGHT_MJY = 1;
// About the faintest that a dish of this size finds. An array's small dishes say nothing of its reach.
const FAINT = { mjy: 0.15, dishM: 64 };
const LEAST_VISIBILITY = 1e-5;

interface Sighted {
  known: KnownSource;
  offsetDeg: number | null;
  /** Roughly the probability that it shows in this beam. */
  visibility: number;
}

interface Match extends Sighted {
  /** That of the fit, over the visibility: a source unlikely to show must fit that much better. */
  chance: number;
  agreeing: string[];
  differing: string[];
}

function sightAll(sources: KnownSource[], observation: Observation): Sighted[] {
  const beamDeg = beamWidthDeg(observation);
  const faintMjy = FAINT.mjy * Math.min(1, (FAINT.dishM / dishM(observation)) ** 2);
  return sources.map((known): Sighted => {
    const { position, positionErrorDeg, fluxMjy } = known;
    if (!observation.position || !position) return { known, offsetDeg: null, visibility: 1 };
    const offsetDeg = separationDeg(observation.position, position);
    // An uncertain position spreads the beam, and thins it.
    const widthDeg = Math.hypot(beamDeg, FWHM_PER_SIGMA * positionErrorDeg);
    const gain = beamGain(offsetDeg / widthDeg) * (beamDeg / widthDeg) ** 2;
    const brightness = fluxMjy
      ? Math.max(fluxMjy / BRIGHT_MJY, Math.min(1, fluxMjy / faintMjy))
      : 1;
    return { known, offsetDeg, visibility: Math.min(1, gain * brightness) };
  }).filter(({ visibility }) => visibility >= LEAST_VISIBILITY);
}

/** The sources that agree with a candidate in anything. */
function matchesOf(draft: Draft, sighted: Sighted[], observation: Observation): Match[] {
  const { dm, dm_error = null, frequency_hz: hz, period_error_sec } = draft;
  // A series that was not dedispersed says nothing of the DM.
  const hasDm = hasBand(observation) || dm > 0;
  const dmFits = sighted.map(({ known }) => hasDm ? fitDm(dm, dm_error, known) : null);
  const inView = (some: Sighted[]): number =>
    some.reduce((sum, one) => sum + (one.offsetDeg === null ? 0 : one.visibility), 0);
  const tries = Math.max(1, inView(sighted));
  // In a globular cluster a new pulsar has the DM of all the known ones.
  const leastDmChance = (inView(sighted.filter((_, at) => dmFits[at]?.agrees)) - 2) / tries;
  const seen = hz && {
    hz,
    errorHz: period_error_sec ? period_error_sec * hz ** 2 : 0.1 / durationS(observation),
    mjd: mjdOf(observation.start),
  };
  return sighted.flatMap((one, at): Match[] => {
    const [dmFit, { spin }] = [dmFits[at], one.known];
    const spinFit = seen && spin ? fitSpin(seen, spin) : null;
    if (!dmFit?.agrees && !spinFit) return [];
    const harmonic = spinFit && formatRatio(spinFit.ratio);
    return [{
      ...one,
      chance: tries * Math.max(leastDmChance, dmFit?.chance ?? 1) * (spinFit?.chance ?? 1) /
        one.visibility,
      agreeing: [
        ...dmFit?.agrees ? ["DM"] : [],
        ...harmonic ? [harmonic === "1" ? "period" : `harmonic ${harmonic}`] : [],
      ],
      differing: [
        ...dmFit?.agrees === false ? ["DM"] : [],
        ...seen && spin && !spinFit ? ["period"] : [],
      ],
    }];
  });
}

function describe({ known: { name, alias, dm }, offsetDeg }: Match): string {
  const facts = [
    alias,
    offsetDeg !== null && `${(60 * offsetDeg).toFixed(1)}' from the beam's centre`,
    dm !== null && `DM ${Number(dm.toFixed(2))}`,
  ].filter(Boolean);
  return facts.length > 0 ? `${name} (${facts.join(", ")})` : name;
}

const NEIGHBOUR = "its neighbour";

export function isAboutNeighbour(reason: string): boolean {
  return reason.startsWith(NEIGHBOUR);
}

/**
 * Names the source that a candidate fits too well for chance, or else notes the neighbour that
 * comes closest. A match changes no verdict.
 */
export function matchKnownSources(
  drafts: Draft[],
  sources: KnownSource[],
  observation: Observation,
): void {
  const sighted = sightAll(sources, observation);
  for (const draft of drafts) {
    const matches = matchesOf(draft, sighted, observation).sort((a, b) => a.chance - b.chance);
    const named = matches.find(({ chance, differing, offsetDeg, known }) => {
      const byPeriod = Boolean(draft.frequency_hz && known.spin);
      return differing.length === 0 &&
        (byPeriod
          ? chance <= MAX_CHANCE.periodic
          : offsetDeg !== null && chance <= MAX_CHANCE.single_pulse);
    });
    const [closest] = matches;
    if (named) {
      draft.known_source = named.known.name;
      draft.findings.push(passes(`matches ${describe(named)} in ${named.agreeing.join(" and ")}`));
    } else if (closest?.chance <= NEIGHBOUR_FACTOR * MAX_CHANCE[draft.candidate_type]) {
      const doubt = closest.differing.length > 0
        ? `not in ${closest.differing}`
        : "that may be chance";
      const agreement = `agrees in ${closest.agreeing.join(" and ")}, but ${doubt}`;
      draft.findings.push(passes(`${NEIGHBOUR} ${describe(closest)} ${agreement}`));
    }
  }
}
