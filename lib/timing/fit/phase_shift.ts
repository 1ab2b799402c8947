import { fromEcliptic } from "../../formats/timing/par.ts";
import { DEGREE, SECONDS_PER_DAY, SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import { dispersionDelayS } from "../../signal/dedispersion/dispersion.ts";
import { type Orbit, orbitFromNode, orbitStateAt } from "../../signal/motion/orbit.ts";

const J2000_MJD = 51_544.5;
const OBLIQUITY = 23.4393 * DEGREE;
const [AU_LT_S, EARTH_FROM_MOONS_BARYCENTRE_LT_S] = [499.005, 0.01558];

export type Terms = Map<string, number>;

/** Where and when a pulse was received. */
export interface Arrival {
  barycentricMjd: number;
  frequencyMhz: number;
  /** Equatorial, from the Sun. */
  observerLtS: number[];
}

/** From the mean orbits of the Earth and Moon: enough for how a delay changes with the position. */
export function observerLtS(mjd: number, [siteX, siteY, siteZ]: number[]): number[] {
  const days = mjd - J2000_MJD;
  const anomaly = (357.529 + 0.985_600_28 * days) * DEGREE;
  const longitude = anomaly +
    (102.937 + 8.85e-6 * days + 1.9148 * Math.sin(anomaly) + 0.02 * Math.sin(2 * anomaly)) * DEGREE;
  const radius = AU_LT_S * (1.00014 - 0.01671 * Math.cos(anomaly) - 1.4e-4 * Math.cos(2 * anomaly));
  const moon = (218.316 + 13.176_358 * days) * DEGREE;
  const [x, y] = [Math.cos, Math.sin]
    .map((part) => radius * part(longitude) - EARTH_FROM_MOONS_BARYCENTRE_LT_S * part(moon));
  const spin = (280.4606 + 360.985_612_3 * days) * DEGREE;
  return [
    x + (siteX * Math.cos(spin) - siteY * Math.sin(spin)) / SPEED_OF_LIGHT_M_S,
    y * Math.cos(OBLIQUITY) +
    (siteX * Math.sin(spin) + siteY * Math.cos(spin)) / SPEED_OF_LIGHT_M_S,
    y * Math.sin(OBLIQUITY) + siteZ / SPEED_OF_LIGHT_M_S,
  ];
}

function pathDelayS(terms: Terms, { observerLtS: [x, y, z], frequencyMhz }: Arrival): number {
  const { raDeg, decDeg } = terms.has("RAJ")
    ? { raDeg: 15 * terms.get("RAJ")!, decDeg: terms.get("DECJ")! }
    : fromEcliptic(terms.get("ELONG")!, terms.get("ELAT")!);
  const [ra, dec] = [raDeg * DEGREE, decDeg * DEGREE];
  const nearerLtS = Math.cos(dec) * (x * Math.cos(ra) + y * Math.sin(ra)) + z * Math.sin(dec);
  return (frequencyMhz && dispersionDelayS(terms.get("DM")!, frequencyMhz, Infinity)) - nearerLtS;
}

export function orbitOfTerms(terms: Terms, mjd: number): Orbit | null {
  const of = (key: string): number => terms.get(key) ?? 0;
  if (!terms.has("A1")) return null;
  const periodS = terms.has("FB0") ? 1 / of("FB0") : of("PB") * SECONDS_PER_DAY;
  if (!terms.has("T0")) {
    return orbitFromNode(periodS, of("A1"), of("TASC"), [of("EPS1"), of("EPS2")]);
  }
  return {
    periodS,
    semiMajorAxisLtS: of("A1"),
    eccentricity: of("ECC"),
    periastronDeg: of("OM") + of("OMDOT") * (mjd - of("T0")) / 365.25,
    periastronMjd: of("T0"),
  };
}

function orbitDelayS(terms: Terms, mjd: number): number {
  const orbit = orbitOfTerms(terms, mjd);
  return orbit ? orbitStateAt(orbit, mjd).delayS : 0;
}

/**
 * By how many turns a residual grows when spin, position, DM or Keplerian orbit change. It guides
 * the count of turns between two calls of tempo2 or TEMPO, which have the whole model.
 */
export function phaseShiftFrom(from: Terms, arrival: Arrival): (to: Terms) => number {
  const { barycentricMjd } = arrival;
  const [pathS, orbitS] = [pathDelayS(from, arrival), orbitDelayS(from, barycentricMjd)];
  const sinceS = (barycentricMjd - from.get("PEPOCH")!) * SECONDS_PER_DAY - orbitS;
  return (to) => {
    const change = (key: string): number => (to.get(key) ?? 0) - (from.get(key) ?? 0);
    const longerS = pathDelayS(to, arrival) - pathS;
    const laterS = longerS + orbitDelayS(to, barycentricMjd - longerS / SECONDS_PER_DAY) - orbitS;
    return sinceS * (change("F0") + sinceS * (change("F1") / 2 + sinceS * change("F2") / 6)) -
      (to.get("F0")! + to.get("F1")! * sinceS) * laterS;
  };
}
