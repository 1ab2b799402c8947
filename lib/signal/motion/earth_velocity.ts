const DEGREE = Math.PI / 180;
const J2000_MJD = 51_544.5;
const ORBITAL_SPEED_OVER_C = 9.9365e-5;
const ECCENTRICITY = 0.016_709;
const OBLIQUITY = 23.4393 * DEGREE;

/** What `earthVelocityOverC` leaves out, which is mostly the Earth's rotation. */
export const EARTH_VELOCITY_ERROR = 1.7e-6;

/**
 * The Earth's velocity away from a J2000 position, from its mean orbit. A frequency seen on Earth,
 * times one plus this, is the barycentric one.
 */
export function earthVelocityOverC(raDeg: number, decDeg: number, mjd: number): number {
  const days = mjd - J2000_MJD;
  const anomaly = (357.529 + 0.985_600_28 * days) * DEGREE;
  const perihelion = (102.937 + 8.85e-6 * days) * DEGREE;
  const longitude = perihelion + anomaly + 2 * ECCENTRICITY * Math.sin(anomaly) +
    1.25 * ECCENTRICITY ** 2 * Math.sin(2 * anomaly);
  const towardsX = -(Math.sin(longitude) + ECCENTRICITY * Math.sin(perihelion));
  const towardsY = Math.cos(longitude) + ECCENTRICITY * Math.cos(perihelion);
  const [ra, dec] = [raDeg * DEGREE, decDeg * DEGREE];
  const sourceX = Math.cos(dec) * Math.cos(ra);
  const sourceY = Math.cos(dec) * Math.sin(ra) * Math.cos(OBLIQUITY) +
    Math.sin(dec) * Math.sin(OBLIQUITY);
  return -ORBITAL_SPEED_OVER_C * (towardsX * sourceX + towardsY * sourceY);
}
