import {
  BaryState,
  Body,
  KM_PER_AU,
  MakeTime,
  RotateVector,
  Rotation_EQD_EQJ,
  SiderealTime,
  Vector,
} from "astronomy-engine";
import { SECONDS_PER_DAY, SPEED_OF_LIGHT_M_S } from "../constants.ts";

const DEGREE = Math.PI / 180;
const J2000_MJD = 51_544.5;
const EARTH_RADIANS_S = 7.292_115e-5;

/** The most that the Earth's rotation adds, which is left out where no site is given. */
export const MAX_ROTATION_OVER_C = 1.6e-6;

/**
 * The velocity of a site, given in the ITRF, away from a J2000 position. A frequency seen there,
 * divided by one less this, is the barycentric one.
 */
export function siteVelocityOverC(
  { raDeg, decDeg }: { raDeg: number; decDeg: number },
  mjd: number,
  siteM: number[] | null,
): number {
  const time = MakeTime(mjd - J2000_MJD), [x, y] = siteM ?? [0, 0];
  const turned = 15 * DEGREE * SiderealTime(time),
    [cos, sin] = [Math.cos(turned), Math.sin(turned)];
  const spin = RotateVector(
    Rotation_EQD_EQJ(time),
    new Vector(-x * sin - y * cos, x * cos - y * sin, 0, time),
  );
  const orbit = BaryState(Body.Earth, time);
  const [ra, dec] = [raDeg * DEGREE, decDeg * DEGREE];
  const towards = (x: number, y: number, z: number): number =>
    Math.cos(dec) * (x * Math.cos(ra) + y * Math.sin(ra)) + z * Math.sin(dec);
  const orbitMS = towards(orbit.vx, orbit.vy, orbit.vz) * 1000 * KM_PER_AU / SECONDS_PER_DAY;
  return -(orbitMS + EARTH_RADIANS_S * towards(spin.x, spin.y, spin.z)) / SPEED_OF_LIGHT_M_S;
}
