import assert from "node:assert/strict";
import { Random } from "../../lib/signal/statistics/random.ts";
import { searchOrbits } from "../../lib/timing/orbit/search.ts";
import { assertNear } from "../support/assertions.ts";
import { asSavedOnWindows } from "../support/series.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";
import { viewText } from "./support.ts";

const TURN = 2 * Math.PI;
const CIRCLE = { spinS: 0.0047, days: 0.83, axisLtS: 1.4, eccentricity: 0, omega: 0, t0: 60_000.3 };
const DAYS = [0, 0.123, 1.057, 2.211, 3.904, 6.138, 9.022, 14.256, 20.809, 27.1, 33.955, 41.173];

/** From the change of the light's travel time, and not by the product's formula for the velocity. */
export function measure(
  seed,
  { spinS, days, axisLtS, eccentricity: e, omega, t0 },
  sinceDays,
  errorS,
  errorMS2,
) {
  const random = new Random(seed);
  function delayS(sinceT0) {
    let anomaly = 0;
    for (let step = 0; step < 200; step++) anomaly = TURN * sinceT0 / days + e * Math.sin(anomaly);
    return axisLtS *
      (Math.sin(omega) * (Math.cos(anomaly) - e) +
        Math.cos(omega) * Math.sqrt(1 - e * e) * Math.sin(anomaly));
  }
  return sinceDays.map((day) => {
    const [at, stepS] = [60_000 + day - t0, 8.64 * days];
    const [before, now, after] = [-1, 0, 1].map((sign) =>
      delayS(at + (sign * stepS - delayS(at)) / 86_400)
    );
    const mS2 = -299_792_458 * (after - 2 * now + before) / stepS ** 2;
    return {
      mjd: 60_000 + day,
      periodS: spinS * (1 + (after - before) / 2 / stepS) + errorS * random.gaussian(),
      errorS,
      ...errorMS2 && { acceleration: { mS2: mS2 + errorMS2 * random.gaussian(), errorMS2 } },
    };
  });
}

const asRows = (periods, between = " ") =>
  periods.map(({ mjd, periodS, errorS, acceleration = {} }) =>
    `${[mjd, periodS, errorS, ...Object.values(acceleration)].join(between)}\n`
  ).join("");

test("an orbit comes back from scattered periods, also from a spreadsheet, with its .par and plot", async () => {
  await using server = await startServer();
  const periods = measure(1000, CIRCLE, DAYS, 2e-9);
  const fitText = async (text) =>
    await server.run("fit_orbit", {
      periods_file: await server.home.write("periods.csv", text),
      ...{ ra: "18:30:00", dec: "-00:30:00", dm: 50 },
    });
  const fit = await fitText(asRows(periods));
  const [best, ...aliases] = fit.result.solutions;
  assert.deepEqual([aliases, fit.warnings, best.eccentricity], [[], [], 0]);
  assertNear(best.period_s, CIRCLE.spinS, 3 * best.period_error_s);
  assertNear(best.pb_days, CIRCLE.days, Math.min(1e-4, 3 * best.pb_error_days));
  assertNear(best.a1_lt_s, CIRCLE.axisLtS, Math.min(0.01, 3 * best.a1_error_lt_s));
  const orbits = (best.tasc_mjd - CIRCLE.t0) / CIRCLE.days;
  assertNear(orbits, Math.round(orbits), 3 * best.tasc_error_days / CIRCLE.days);
  const { fields } = await server.call("inspect_file", { file: fit.product(best.par_file) });
  assert.deepEqual([fields.pulsar_name, fields.dm, fields.binary_model], [
    "J1830-0030",
    50,
    "ELL1",
  ]);
  assert.match(await viewText(server, fit.run_id), /12 periods.*Aliases none/);
  const saved = await fitText(asSavedOnWindows(`MJD;P (s);error\n${asRows(periods, ";")};;\n`));
  assert.deepEqual(saved.result, fit.result);

  const few = await fitText(asRows(periods.slice(0, 6)));
  assert.match(few.warnings.join(), /circular orbits only.* 2 more/);

  const steady = await fitText(asRows(measure(1000, { ...CIRCLE, axisLtS: 0 }, DAYS, 2e-9)));
  assert.equal(steady.result.solutions[0].pb_days, null);
  assertNear(steady.result.solutions[0].period_s, CIRCLE.spinS, 2e-9);
  assert.match(await viewText(server, steady.run_id), /Orbit none shows/);

  const refuse = async (text) =>
    await server.refusal("fit_orbit", { periods_file: await server.home.write("bad.txt", text) });
  await assert.rejects(fitText(asRows(periods.slice(0, 4))), /4 measurements cannot fix an orbit/);
  assert.match(await refuse("MJD P_ms error\n60000 4.7 0.001\n"), /periods must be in s/);
  assert.match(await refuse(`n/a 0.0047 2e-9\n${asRows(periods)}`), /on line 1/);
  assert.match(await refuse("60000 0.0047 0\n"), /on line 1/);
});

test("days at one hour give aliases, which a period at the named time tells apart", () => {
  const days = [0, 1, 2, 4, 7, 11, 16].map((count) => count * 0.99727);
  const isTrue = ({ elements }) => Math.abs(elements[1] - CIRCLE.days) < 1e-3;
  const { fits, nextMjd } = searchOrbits(measure(1001, CIRCLE, days, 2e-9));
  assert.ok(fits.length > 1 && fits.some(isTrue));
  const after = searchOrbits(measure(1001, CIRCLE, [...days, nextMjd - 60_000], 2e-9));
  assert.ok(after.fits.some(isTrue) && after.fits.length < fits.length / 4);
});

test("an eccentric orbit comes back from periods and accelerations", () => {
  const truth = {
    spinS: 0.059,
    days: 0.323,
    axisLtS: 2.34,
    eccentricity: 0.617,
    omega: 3.1,
    t0: 60_000.1,
  };
  const { fits } = searchOrbits(measure(1002, truth, DAYS.slice(0, 9), 1e-7, 1));
  const [{ elements: [, days, axisLtS, , ...eps], errors }] = fits;
  assert.equal(fits.length, 1);
  assertNear(days, truth.days, 3 * errors[1]);
  assertNear(axisLtS, truth.axisLtS, 3 * errors[2]);
  assertNear(Math.hypot(...eps), truth.eccentricity, 0.01);
});
