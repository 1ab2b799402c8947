import {
  type AstroTime,
  BaryState,
  Body,
  KM_PER_AU,
  MakeTime,
  RotateVector,
  Rotation_EQD_EQJ,
  SiderealTime,
  Vector,
} from "astronomy-engine";
import { DEGREE, SECONDS_PER_DAY, SPEED_OF_LIGHT_M_S } from "../constants.ts";

const J2000_MJD = 51_544.5;
const EARTH_RADIANS_S = 7.292_115e-5;
/** The days on which UTC fell another second behind TT, which it trailed by 42.184 s in 1972. */
// deno-fmt-ignore
const LEAP_MJDS = [
  41499, 41683, 42048, 42413, 42778, 43144, 43509, 43874, 44239, 44786, 45151, 45516, 46247, 47161,
  47892, 48257, 48804, 49169, 49534, 50083, 50630, 51179, 53736, 54832, 56109, 57204, 57754,
];

/** The most that the Earth's rotation adds, which is left out where no site is given. */
export const MAX_ROTATION_OVER_C = 1.6e-6;

interface Direction {
  raDeg: number;
  decDeg: number;
}

/** Of a vector in the J2000 frame, the part that points towards a position. */
function towards({ raDeg, decDeg }: Direction, x: number, y: number, z: number): number {
  const [ra, dec] = [raDeg * DEGREE, decDeg * DEGREE];
  return Math.cos(dec) * (x * Math.cos(ra) + y * Math.sin(ra)) + z * Math.sin(dec);
}

/** As `towards`, for a vector that turns with the Earth. */
function turningTowards(position: Direction, time: AstroTime, [x, y, z]: number[]): number {
  const turned = 15 * DEGREE * SiderealTime(time),
    [cos, sin] = [Math.cos(turned), Math.sin(turned)];
  const fixed = RotateVector(
    Rotation_EQD_EQJ(time),
    new Vector(x * cos - y * sin, x * sin + y * cos, z, time),
  );
  return towards(position, fixed.x, fixed.y, fixed.z);
}

/**
 * The velocity of a site, given in the ITRF, away from a J2000 position. A frequency seen there,
 * divided by one less this, is the barycentric one.
 */
export function siteVelocityOverC(
  position: Direction,
  mjd: number,
  siteM: number[] | null,
): number {
  const time = MakeTime(mjd - J2000_MJD), [x, y] = siteM ?? [0, 0];
  const { vx, vy, vz } = BaryState(Body.Earth, time);
  const orbitMS = towards(position, vx, vy, vz) * 1000 * KM_PER_AU / SECONDS_PER_DAY;
  const spinMS = EARTH_RADIANS_S * turningTowards(position, time, [-y, x, 0]);
  return -(orbitMS + spinMS) / SPEED_OF_LIGHT_M_S;
}

/** Above the horizon of a site, given in the ITRF, on an Earth taken as round. */
export function elevationDeg(position: Direction, mjd: number, siteM: number[]): number {
  const upwardsM = turningTowards(position, MakeTime(mjd - J2000_MJD), siteM);
  return Math.asin(upwardsM / Math.hypot(...siteM)) / DEGREE;
}

/** What to add to a UTC at a site to get the TDB at the barycentre. Good to 15 ms: not for timing. */
export function barycentricDelayS(
  position: Direction,
  mjd: number,
  siteM: number[] | null,
): number {
  const time = MakeTime(mjd - J2000_MJD), { x, y, z } = BaryState(Body.Earth, time);
  const aheadM = towards(position, x, y, z) * 1000 * KM_PER_AU +
    turningTowards(position, time, siteM ?? [0, 0, 0]);
  return aheadM / SPEED_OF_LIGHT_M_S + 42.184 + LEAP_MJDS.filter((day) => day <= mjd).length;
}
