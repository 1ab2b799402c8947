import { invalidArgument } from "../../errors.ts";
import type { MeasuredPeriod } from "../../formats/timing/periods.ts";
import { massFunctionMsun, orbitalShift } from "../../signal/motion/orbit.ts";
import { median } from "../../signal/statistics/robust.ts";
import { chooseNextMjd } from "../next_date.ts";
import { type Elements, type OrbitFit, orbitOf, periodAtS, refineOrbit } from "./elements.ts";
import { OrbitScan } from "./scan.ts";
import { fitsWell } from "./steady_spin.ts";

// A rise in chi-square that chance gives about once in a thousand times.
const ALIAS_CHI2 = 12;
// With few periods many orbits fit alike, and refining them costs little.
const [MOST_REFINED, REFINED_PERIODS] = [40, 2000];
// Well beyond any known pulsar's orbit.
const [HEAVIEST_MSUN, FASTEST_OVER_C] = [100, 0.01];
const LEAST_VALUES = { circular: 5, eccentric: 8 };

export interface OrbitSearch {
  /** The best, and the aliases that fit as well. Errors allow for a poor fit. */
  fits: OrbitFit[];
  degreesOfFreedom: number;
  shortestDays: number;
  /** How many more periods or accelerations it takes before eccentric orbits are tried. */
  numLacking: number;
  /** When one more period would tell the aliases apart. */
  nextMjd: number | null;
}

function isPhysical(elements: Elements): boolean {
  const orbit = orbitOf(elements);
  return massFunctionMsun(orbit) < HEAVIEST_MSUN && orbitalShift(orbit) < FASTEST_OVER_C;
}

/** The share of the pairs of orbits that a period measured on that date would tell apart. */
function shareToldApart(fits: OrbitFit[], errorS: number, mjd: number): number {
  const periodsS = fits.map(({ elements }) => periodAtS(elements, mjd));
  const apart = periodsS.flatMap((one, at) =>
    periodsS.slice(at + 1).map((other) => Math.min(1, Math.abs(one - other) / errorS / 20))
  );
  return apart.reduce((sum, share) => sum + share) / apart.length;
}

export function searchOrbits(periods: MeasuredPeriod[]): OrbitSearch {
  const numValues = periods.length + periods.filter(({ acceleration }) => acceleration).length;
  if (numValues < LEAST_VALUES.circular || new Set(periods.map(({ mjd }) => mjd)).size < 3) {
    throw invalidArgument(
      `the period changes, but ${numValues} measurements cannot fix an orbit`,
      `Observe again: it takes ${LEAST_VALUES.circular} periods and accelerations at three times or more, and most often ten.`,
    );
  }
  const scan = new OrbitScan(periods);
  const refined = (starts: Elements[], numFree: number, most: number): OrbitFit[] =>
    starts.filter(isPhysical).slice(0, most).map((start) => refineOrbit(start, periods, numFree))
      .filter(({ elements }) => isPhysical(elements));
  const all = refined(
    scan.circularOrbits(),
    4,
    Math.max(MOST_REFINED, REFINED_PERIODS / periods.length),
  );
  const leastChi2 = (): number => Math.min(...all.map(({ chi2 }) => chi2));
  if (numValues >= LEAST_VALUES.eccentric && leastChi2() > ALIAS_CHI2) {
    all.push(...refined(all.map(({ elements }) => elements), 6, MOST_REFINED));
    if (!fitsWell(leastChi2(), numValues - 6)) {
      all.push(...scan.eccentricOrbits().flatMap((starts) => refined(starts, 6, MOST_REFINED / 2)));
    }
  }
  if (all.length === 0) {
    const remedy = "Check that the periods are barycentric, and of one pulsar at one harmonic.";
    throw invalidArgument("no orbit that a pulsar could have fits these periods", remedy);
  }
  const freedom = ({ errors }: OrbitFit): number => numValues - errors.length;
  const variance = Math.max(1, Math.min(...all.map((fit) => fit.chi2 / freedom(fit))));
  // An eccentricity must earn its place, and of equal orbits the longer is the likelier.
  const cost = ({ chi2, errors, elements }: OrbitFit): number =>
    chi2 / variance + (errors.length > 4 ? ALIAS_CHI2 : 0) - 0.01 * Math.log(elements[1]);
  const ranked = all.sort((a, b) => cost(a) - cost(b));
  const isSame = (a: OrbitFit, b: OrbitFit): boolean =>
    Math.abs(1 / a.elements[1] - 1 / b.elements[1]) < scan.aliasStepPerDay / 4;
  const fits = ranked
    .filter((fit) => cost(fit) < cost(ranked[0]) + ALIAS_CHI2)
    .filter((fit, at, near) => !near.slice(0, at).some((better) => isSame(better, fit)))
    .map((fit) => ({ ...fit, errors: fit.errors.map((error) => error * Math.sqrt(variance)) }));
  const errorS = median(periods.map(({ errorS }) => errorS)) * Math.sqrt(variance);
  const mjds = periods.map(({ mjd }) => mjd);
  return {
    fits,
    degreesOfFreedom: freedom(fits[0]),
    shortestDays: scan.shortestDays,
    numLacking: Math.max(0, LEAST_VALUES.eccentric - numValues),
    nextMjd: fits.length > 1
      ? chooseNextMjd(mjds, (mjd) => shareToldApart(fits, errorS, mjd))
      : null,
  };
}
