import { findTelescope } from "../../lib/observation/telescopes.ts";
import {
  barycentricDelayS,
  MAX_ROTATION_OVER_C,
  siteVelocityOverC,
} from "../../lib/signal/motion/earth_velocity.ts";
import {
  observedPeriodRangeS,
  observedPeriodS,
  radialVelocityKmS,
  velocityAmplitudeKmS,
} from "../../lib/signal/motion/orbit.ts";
import { assertNear } from "../support/assertions.ts";
import { test } from "../support/tiers.ts";

test("an eccentric orbit's velocity averages to zero and spans the stated periods", () => {
  // PSR B1913+16.
  const orbit = {
    periodS: 27_907,
    semiMajorAxisLtS: 2.3418,
    eccentricity: 0.6171,
    periastronDeg: 180,
  };
  assertNear(velocityAmplitudeKmS(orbit), 200.9, 0.1);
  const velocities = Array.from({ length: 2000 }, (_, at) => radialVelocityKmS(orbit, at / 2000));
  assertNear(velocities.reduce((sum, value) => sum + value) / 2000, 0, 1e-6);
  const [shortestS, longestS] = observedPeriodRangeS(0.059, orbit);
  assertNear(observedPeriodS(0.059, Math.min(...velocities)), shortestS, 1e-12);
  assertNear(observedPeriodS(0.059, Math.max(...velocities)), longestS, 1e-12);
});

test("the Earth's velocity agrees with PRESTO 6's at the GBT", () => {
  const known = [
    [188.5, 56.75, 50_000, -3.9904e-5],
    [188.5, 56.75, 60_100, 5.7944e-5],
    [267, -24.78, 60_000.25, -9.4209e-5],
    [267, -24.78, 60_200, 9.8083e-5],
  ];
  for (const [raDeg, decDeg, mjd, velocity] of known) {
    assertNear(siteVelocityOverC({ raDeg, decDeg }, mjd, null), velocity, MAX_ROTATION_OVER_C);
  }
});

test("a site's velocity agrees with tempo2's to 1 part in 10^8", () => {
  // From the barycentric times, by DE421, of two arrivals 0.002 days apart.
  const known = [
    ["GBT", 267, -24.75, 55_672.715, -8.204377e-5],
    ["FAST", 267, -24.75, 59_419.842, 5.711473e-5],
    ["GMRT", 267, -24.75, 54_390.529, 8.906093e-5],
    ["GBT", 188.5, 56.75, 55_672.715, 4.881018e-5],
    ["FAST", 188.5, 56.75, 59_419.842, 3.164336e-5],
    ["GMRT", 7.5, 4.85, 54_390.529, 2.577758e-5],
  ];
  for (const [name, raDeg, decDeg, mjd, velocity] of known) {
    assertNear(
      siteVelocityOverC({ raDeg, decDeg }, mjd, findTelescope(name).siteM),
      velocity,
      1e-8,
    );
  }
});

test("a barycentric time agrees with tempo2's to 15 ms", () => {
  const known = [
    [52_000.1, 52_000.102_183_904],
    [54_390.529, 54_390.527_168_560],
    [55_672.715, 55_672.718_996_473],
    [59_419.842, 59_419.847_605_239],
  ];
  for (const [mjd, barycentricMjd] of known) {
    const delayS = barycentricDelayS(
      { raDeg: 267, decDeg: -24.75 },
      mjd,
      findTelescope("GBT").siteM,
    );
    assertNear(delayS, 86_400 * (barycentricMjd - mjd), 0.015);
  }
});
