import { SECONDS_PER_DAY, SPEED_OF_LIGHT_M_S } from "../constants.ts";

const LIGHT_KM_S = SPEED_OF_LIGHT_M_S / 1000;
const TURN = 2 * Math.PI;
const CURVE_STEPS = 360;
const SOLAR_MASS_S = 4.925490947e-6;

/** A Keplerian orbit of the pulsar. */
export interface Orbit {
  periodS: number;
  /** Projected semi-major axis, in light seconds. */
  semiMajorAxisLtS: number;
  eccentricity: number;
  periastronDeg: number;
  /** When the pulsar passes periastron; null if that is not known. */
  periastronMjd: number | null;
}

/** K, half of the peak-to-peak range of the radial velocity. */
export function velocityAmplitudeKmS({ periodS, semiMajorAxisLtS, eccentricity }: Orbit): number {
  return TURN * semiMajorAxisLtS * LIGHT_KM_S / (periodS * Math.sqrt(1 - eccentricity ** 2));
}

/** Solves Kepler's equation. Newton's method converges from pi at every eccentricity. */
export function eccentricAnomaly(phase: number, eccentricity: number): number {
  const mean = TURN * (phase - Math.floor(phase));
  let anomaly = Math.PI;
  for (let step = Infinity, count = 0; Math.abs(step) > 1e-13 && count < 100; count++) {
    step = (anomaly - eccentricity * Math.sin(anomaly) - mean) /
      (1 - eccentricity * Math.cos(anomaly));
    anomaly -= step;
  }
  return anomaly;
}

function velocityAtAnomaly(orbit: Orbit, anomaly: number): number {
  const { eccentricity } = orbit;
  const omega = orbit.periastronDeg / 360 * TURN;
  const trueAnomaly = 2 * Math.atan2(
    Math.sqrt(1 + eccentricity) * Math.sin(anomaly / 2),
    Math.sqrt(1 - eccentricity) * Math.cos(anomaly / 2),
  );
  return velocityAmplitudeKmS(orbit) *
    (Math.cos(omega + trueAnomaly) + eccentricity * Math.cos(omega));
}

/** Positive away from us. `phase` counts orbits from periastron. */
export function radialVelocityKmS(orbit: Orbit, phase: number): number {
  return velocityAtAnomaly(orbit, eccentricAnomaly(phase, orbit.eccentricity));
}

/** One orbit from periastron, sampled most densely where the velocity changes fastest. */
export function velocityCurve(orbit: Orbit): { phases: number[]; velocitiesKmS: number[] } {
  const anomalies = Array.from({ length: CURVE_STEPS + 1 }, (_, at) => TURN * at / CURVE_STEPS);
  return {
    phases: anomalies.map((anomaly) => (anomaly - orbit.eccentricity * Math.sin(anomaly)) / TURN),
    velocitiesKmS: anomalies.map((anomaly) => velocityAtAnomaly(orbit, anomaly)),
  };
}

/** From 0 to 1, counted from periastron; null if the orbit has no epoch. */
export function orbitalPhase({ periastronMjd, periodS }: Orbit, mjd: number): number | null {
  if (periastronMjd === null) return null;
  const orbits = (mjd - periastronMjd) * SECONDS_PER_DAY / periodS;
  return orbits - Math.floor(orbits);
}

/** From the ascending node, where a pulsar in a circular orbit recedes fastest. */
export function phaseFromNode(orbit: Orbit, mjd: number): number {
  return (orbitalPhase(orbit, mjd)! + orbit.periastronDeg / 360 % 1 + 1) % 1;
}

export function massFunctionMsun({ periodS, semiMajorAxisLtS }: Orbit): number {
  return (TURN / periodS) ** 2 * semiMajorAxisLtS ** 3 / SOLAR_MASS_S;
}

/** For a pulse that arrives at `mjd`: its time across the orbit, and the velocity when it left. */
export function orbitStateAt(orbit: Orbit, mjd: number): { delayS: number; velocityKmS: number } {
  const { periodS, semiMajorAxisLtS, eccentricity, periastronDeg, periastronMjd } = orbit;
  const [sinceS, omega] = [(mjd - periastronMjd!) * SECONDS_PER_DAY, periastronDeg / 360 * TURN];
  let [delayS, anomaly] = [0, 0];
  for (let round = 0; round < 2; round++) {
    anomaly = eccentricAnomaly((sinceS - delayS) / periodS, eccentricity);
    delayS = semiMajorAxisLtS * (Math.sin(omega) * (Math.cos(anomaly) - eccentricity) +
      Math.cos(omega) * Math.sqrt(1 - eccentricity ** 2) * Math.sin(anomaly));
  }
  return { delayS, velocityKmS: velocityAtAnomaly(orbit, anomaly) };
}

/** The same orbit as the model ELL1 gives it, which stays regular where it is circular. */
export function orbitFromNode(
  periodS: number,
  semiMajorAxisLtS: number,
  nodeMjd: number,
  [eps1, eps2]: number[],
): Orbit {
  const turns = (Math.atan2(eps1, eps2) / TURN + 1) % 1;
  const periastronMjd = nodeMjd + turns * periodS / SECONDS_PER_DAY;
  const eccentricity = Math.hypot(eps1, eps2);
  return { periodS, semiMajorAxisLtS, eccentricity, periastronDeg: 360 * turns, periastronMjd };
}

export function observedPeriodS(spinPeriodS: number, velocityKmS: number): number {
  return spinPeriodS * (1 + velocityKmS / LIGHT_KM_S);
}

/** The shortest and longest period seen. An eccentric orbit is not symmetric about the spin's. */
export function observedPeriodRangeS(spinPeriodS: number, orbit: Orbit | null): [number, number] {
  if (!orbit) return [spinPeriodS, spinPeriodS];
  const amplitude = velocityAmplitudeKmS(orbit);
  const offset = amplitude * orbit.eccentricity * Math.cos(orbit.periastronDeg / 360 * TURN);
  return [
    observedPeriodS(spinPeriodS, offset - amplitude),
    observedPeriodS(spinPeriodS, offset + amplitude),
  ];
}

/** The largest share by which the orbit shifts a period. */
export function orbitalShift(orbit: Orbit | null): number {
  return Math.max(...observedPeriodRangeS(1, orbit).map((share) => Math.abs(share - 1)));
}
