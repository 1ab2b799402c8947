import assert from "node:assert/strict";
import { gapS } from "../../lib/candidates/beams/beam.ts";
import { Survey } from "../../lib/candidates/beams/survey.ts";
import { galacticDeg, separationDeg } from "../../lib/observation/sky.ts";
import { siteVelocityOverC } from "../../lib/signal/motion/earth_velocity.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { findBurstPeriod } from "../../lib/sources/burst_period.ts";
import { sourceRecord } from "../../lib/sources/record.ts";
import { Sources } from "../../lib/sources/stored_sources.ts";
import { pulsarOf } from "../../lib/timing/orbit/of_source.ts";
import { beamAt, burst, pulsar } from "../report/support.ts";
import { assertNear } from "../support/assertions.ts";
import { test } from "../support/tiers.ts";

const FIELD = { raDeg: 280, decDeg: -20 };
/** Parkes' at 1.4 GHz, as published; the product takes 13.8. */
const BEAM_ARCMIN = 14.4;

const sourcesOf = (beams) => new Sources(new Survey(beams)).all;
const onDay = (day) => ({ start: { day, fraction: 0.25 } });
const beside = (east, north) => ({
  raDeg: FIELD.raDeg + east / 60 / Math.cos(FIELD.decDeg * Math.PI / 180),
  decDeg: FIELD.decDeg + north / 60,
});
const gain = (a, b, widthArcmin = BEAM_ARCMIN) =>
  0.5 ** ((120 * separationDeg(a, b) / widthArcmin) ** 2);
const msp = (number, period_sec, changes) =>
  pulsar(number, { period_sec, width_sec: period_sec / 20, ...changes });
/** As a search that does not barycentre sees it. */
const onEarth = (periodS, day) => periodS * (1 + siteVelocityOverC(FIELD, day + 0.25, null));

test("a pulsar in three overlapping beams on two days is one source, placed within its error", () => {
  const random = new Random(1);
  const centres = [beside(0, 5.8), beside(-5, -2.9), beside(5, -2.9)];
  const misses = Array.from({ length: 300 }, () => {
    const truth = beside(12 * random.uniform() - 6, 12 * random.uniform() - 6);
    const beams = [60_000, 60_090].flatMap((day) => {
      const peak = 40 * Math.exp(0.4 * random.gaussian());
      return centres.map((centre) => {
        const snr_or_sigma = peak * gain(centre, truth) * (1 + 0.05 * random.gaussian()) +
          random.gaussian();
        const found = msp(1, onEarth(0.004, day) * (1 + 5e-8 * random.gaussian()), {
          snr_or_sigma,
        });
        return beamAt(centre, snr_or_sigma > 7 ? [found] : [], onDay(day));
      });
    });
    const [source, ...others] = sourcesOf(beams);
    assert.deepEqual([others.length, source.verdict], [0, "strong"]);
    assertNear(source.periodS, 0.004, 2e-9);
    assert.doesNotMatch(sourceRecord(source).reasons.join(), /shifts/);
    const { errorDeg } = source.placement;
    return { errors: separationDeg(source.position, truth) / errorDeg, arcmin: 60 * errorDeg };
  });
  const median = (key) => misses.map((miss) => miss[key]).sort((a, b) => a - b)[150];
  assert.ok(misses.every(({ errors }) => errors < 3));
  assert.ok(
    median("errors") > 0.3 && median("arcmin") < BEAM_ARCMIN / 8,
    `${median("errors")}, ${median("arcmin")}`,
  );
});

test("tied beams, far narrower than a dish's, place a burst among them", () => {
  const truth = beside(0.2, -0.1);
  const centres = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((y) => beside(x / 2, y / 2)));
  const [source, ...others] = sourcesOf(
    centres.map((centre) =>
      beamAt(centre, [burst(1, { snr_or_sigma: 60 * gain(centre, truth, 1) })], {
        telescope: "MeerKAT",
      })
    ),
  );
  assert.deepEqual([others.length, source.kind, source.verdict], [0, "burst", "strong"]);
  assert.ok(60 * separationDeg(source.position, truth) < 0.05);
});

test("what is as strong in every neighbouring beam is interference", () => {
  const row = [-12, 0, 12, 24].map((east) => beside(east, 0));
  for (const signal of [pulsar, burst]) {
    const verdicts = (snrAt) =>
      sourcesOf(row.map((centre) => beamAt(centre, [signal(1, { snr_or_sigma: snrAt(centre) })])));
    const [flat] = verdicts(() => 20);
    assert.equal(flat.verdict, "interference");
    assert.match(
      sourceRecord(flat).reasons[0],
      /in 4 beams, with a strength that does not fall off/,
    );
    assert.deepEqual(
      verdicts((centre) => 2000 * gain(centre, beside(5, 0))).map((one) => one.verdict),
      ["strong"],
    );
  }
});

test("a pulsar is not rejected for a hum at another DM, or for its own side lobes", () => {
  for (const elsewhere of [{ dm: 0, verdict: "interference" }, { snr_or_sigma: 9 }]) {
    const far = [60, -60].map((north) => beamAt(beside(0, north), [pulsar(1, elsewhere)]));
    const [best] = sourcesOf([beamAt(FIELD, [pulsar(1, { snr_or_sigma: 200 })]), ...far]);
    assert.deepEqual([best.verdict, best.best.candidate.snr_or_sigma], ["strong", 200]);
  }
});

test("two pulsars at one DM stay two, even with periods that an orbit could join", () => {
  for (const second of [0.0713, 0.005003, 0.01]) {
    const both = (day, order) => order.map((periodS, at) => msp(at + 1, onEarth(periodS, day)));
    const sources = sourcesOf([
      beamAt(FIELD, both(60_000, [0.005, second]), onDay(60_000)),
      beamAt(FIELD, both(60_003, [second, 0.005]), onDay(60_003)),
      beamAt(FIELD, both(60_009, [second]), onDay(60_009)),
    ]).sort((a, b) => a.detections.length - b.detections.length);
    assert.deepEqual(sources.map(({ detections }) => detections.length), [2, 3]);
    for (const { spin } of sources[1].detections) assertNear(1 / spin.hz, second, 1e-7);
  }
});

test("an orbit's shifts and a harmonic are one source; another DM, place or period is not", () => {
  const day = (number, periodS, changes, position = FIELD) =>
    beamAt(position, [msp(1, periodS, changes)], onDay(60_000 + number));
  const beams = [
    day(0, 0.005, { snr_or_sigma: 30 }),
    day(1, 0.005002),
    day(2, 0.004999 / 2, { verdict: "weak" }),
    day(3, 0.005, { dm: 60 }),
    day(4, 0.005, {}, beside(90, 0)),
    day(5, 0.00505),
  ];
  const [binary, ...others] = sourcesOf(beams);
  assert.deepEqual([binary.detections.length, others.length], [3, 3]);
  for (const { spin } of binary.detections) assertNear(spin.hz, 200, 0.1);
  const { reasons, next_step, source_id } = sourceRecord(binary);
  assert.match(reasons.join(), /3 searches, on 3 days.*shifts by 180 km\/s/);
  assert.match(next_step, /fit_orbit/);
  assert.equal(sourcesOf([...beams, day(9, 0.005, { snr_or_sigma: 99 })])[0].id, source_id);
});

test("bursts at one DM are a repeating source, with the period that their times give", () => {
  const times = [5.2, 16.111, 34.296, 48.844];
  const bursts = (list, changes) =>
    list.map((time_sec, at) => burst(at + 1, { time_sec, dm: 120 + at / 2, ...changes }));
  const [rrat, other] = sourcesOf([beamAt(FIELD, [...bursts(times), burst(9, { dm: 300 })])]);
  assert.deepEqual([rrat.kind, other.kind], ["repeating", "burst"]);
  assertNear(rrat.periodS, 3.637, 5e-4);
  assert.ok(rrat.periodChance < 1e-3);
  const [erratic] = sourcesOf([beamAt(FIELD, bursts([5.2, 17.93, 31.07, 52.61]))]);
  assert.deepEqual([erratic.kind, erratic.periodS], ["repeating", null]);
  const [lone] = sourcesOf([beamAt(FIELD, [burst(1), burst(2, { time_sec: 9, verdict: "weak" })])]);
  assert.equal(lone.kind, "burst");
});

test("one burst seen in two bands is one burst", () => {
  // DM 500 takes 2.352 s from 1527.5 MHz down to 800 MHz.
  const [source, ...others] = sourcesOf([
    beamAt(FIELD, [burst(1, { dm: 500, time_sec: 10 })]),
    beamAt(FIELD, [burst(1, { dm: 500.2, time_sec: 12.352 })], { topChannelMhz: 800 }),
  ]);
  assert.deepEqual([others.length, source.kind, source.bursts.length], [0, "burst", 1]);
});

test("one burst is no repeater for being seen from two sites, barycentred, or without a date", () => {
  const seenAt = (time_sec, changes) => beamAt(FIELD, [burst(1, { dm: 500, time_sec })], changes);
  const undated = { start: { day: 0, fraction: 0 } };
  // tempo2 has the barycentre 202.555 s behind then, and PRESTO takes off the delay of DM 500.
  const barycentred = {
    ...{ frame: "barycentric", numChannels: 1, summedChannels: 256, dedispersedDm: 500 },
    start: { day: 60_000, fraction: 0.25 + (-202.555 - 0.889) / 86_400 },
  };
  const pairs = [
    [seenAt(50), seenAt(50.02, { telescope: "MeerKAT" })],
    [seenAt(50), seenAt(50.004, barycentred)],
    [seenAt(50, undated), seenAt(50, undated)],
  ];
  for (const pair of pairs) {
    assert.deepEqual(sourcesOf(pair).map(({ kind, bursts }) => [kind, bursts.length]), [[
      "burst",
      1,
    ]]);
  }
  assert.ok(gapS(...pairs[1]) < -59.9, "so neither can confirm the other");
  const times = [5.2, 16.111, 34.296, 48.844];
  const [rrat] = sourcesOf([
    beamAt(FIELD, times.map((time_sec, at) => burst(at + 1, { time_sec })), undated),
  ]);
  assertNear(rrat.periodS, 3.637, 1e-4);
  assert.match(sourceRecord(rrat).next_step, /observe again/);
});

test("a DM alone gives a pulsar no known name, and a burst no period of interference", () => {
  const [unknown] = sourcesOf([beamAt(FIELD, [pulsar(1), burst(1, { known_source: "J1840-20" })])]);
  assert.deepEqual([unknown.detections.length, sourceRecord(unknown).known_source], [2, null]);
  const far = [60, -60].map((north) => beamAt(beside(0, north), [pulsar(1)]));
  const [best] = sourcesOf([beamAt(FIELD, [pulsar(1), burst(1)]), ...far]);
  assert.deepEqual([best.kind, best.verdict, best.periodS], ["burst", "strong", null]);
});

test("a person's dismissal of a detection or of a source is followed", () => {
  const given = (label, day) => ({
    opinions: { person: { label, labelled_by: "Ana", labelled_at: `2026-01-0${day}` } },
  });
  const day = (number, changes) => beamAt(FIELD, [msp(1, 0.005, changes)], onDay(60_000 + number));
  const [kept] = sourcesOf([
    day(0, given("promising", 1)),
    day(1),
    day(2, { verdict: "weak", ...given("noise", 2) }),
  ]);
  assert.deepEqual([kept.detections.length, sourceRecord(kept).label], [3, "promising"]);
  assert.equal(pulsarOf(kept).periods.length, 2);
  assert.equal(sourceRecord(sourcesOf([day(0, given("interference", 1))])[0]).next_step, null);
});

test("a period's chance is no smaller than that with which random times give it", () => {
  const random = new Random(3);
  for (const count of [3, 4, 6, 10]) {
    const chances = Array.from(
      { length: 1000 },
      () =>
        findBurstPeriod(Array.from({ length: count }, () => 100 * random.uniform()), 2e-4)
          ?.chance ?? 1,
    );
    const share = chances.filter((chance) => chance < 0.05).length / chances.length;
    assert.ok(share < 0.06, `${count} bursts: ${share}`);
  }
  const jittered = Array.from(
    { length: 12 },
    (_, at) => 1.234 * (at * at + 2 * at) + 0.02 * random.gaussian(),
  );
  assertNear(findBurstPeriod(jittered, 0.002).periodS, 1.234, 1e-3);
});

test("Galactic coordinates, excess DM and flux density", () => {
  // The Crab and Vela pulsars, as the ATNF catalogue places them.
  for (
    const [raDeg, decDeg, l, b] of [[83.6332, 22.0145, 184.558, -5.784], [
      128.8359,
      -45.1764,
      263.552,
      -2.787,
    ]]
  ) {
    const { longitude, latitude } = galacticDeg({ raDeg, decDeg });
    assertNear(longitude, l, 0.002);
    assertNear(latitude, b, 0.002);
  }
  const recordAt = (position, candidate) =>
    sourceRecord(sourcesOf([beamAt(position, [candidate])])[0], 30);
  const lorimer = recordAt({ raDeg: 19.5, decDeg: -75.2 }, burst(1, { dm: 375 }));
  assert.match(lorimer.reasons.join(), /more than the 6\d or so that the Galaxy/);
  const inPlane = recordAt({ raDeg: 277.7, decDeg: -11 }, msp(1, 0.4, { dm: 375 }));
  assert.doesNotMatch(inPlane.reasons.join(), /Galaxy/);
  // S/N 20 at 30 Jy over 256 MHz: a 2 ms burst, and a minute of a pulsar that is on 5% of the time.
  assertNear(lorimer.flux_mjy, 593, 1);
  assertNear(inPlane.flux_mjy, 0.785, 0.002);
});
