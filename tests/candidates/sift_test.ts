import assert from "node:assert/strict";
import { sift } from "../../lib/candidates/periodic/sift.ts";
import { alignedSigma, strongFoldSnr, strongSnr } from "../../lib/candidates/thresholds.ts";
import { fourier } from "../../lib/search/methods/fourier/method.ts";
import { DEFAULT_SIMULATION } from "../../lib/search/simulation/simulated_file.ts";
import { assertNear } from "../support/assertions.ts";
import { test } from "../support/tiers.ts";

// 100 s, so a Fourier bin is 0.01 Hz. One unit of DM sweeps 0.765 ms over its band.
const OBSERVATION = { ...DEFAULT_SIMULATION, sampleTimeS: 1e-3, numSamples: 100_000 };

function hit(frequencyHz, dm, power, numHarmonics = 1) {
  return {
    ...{ method: "fourier", frequencyHz, dm, power, numHarmonics, numDrifts: 1 },
    ...{ frequencyDerivativeHzS: 0, frequencySecondDerivativeHzS2: 0 },
    ...{ startFraction: 0, endFraction: 1, logChance: numHarmonics - power, logTrials: 15 },
  };
}

const sifted = (...hits) =>
  sift(hits, OBSERVATION).map(({ best, absorbed }) => [
    best.frequencyHz,
    best.dm,
    ...absorbed.map((group) => group.best.frequencyHz),
  ]);

test("sift makes one family of a frequency at neighbouring DMs, and keeps its DM curve", () => {
  const hits = [hit(20, 40, 60), hit(20.001, 50, 100), hit(20, 60, 55)];
  assert.deepEqual(sifted(...hits), [[20.001, 50]]);
  assert.deepEqual([...sift(hits, OBSERVATION)[0].sigmaByDm.keys()], [50, 40, 60]);
});

test("sift absorbs harmonics and simple ratios only at the same DM", () => {
  const pulsar = hit(20, 50, 400, 8);
  assert.deepEqual(sifted(pulsar, hit(60, 50, 80), hit(30, 50, 70, 2)), [[20, 50, 60, 30]]);
  assert.deepEqual(sifted(pulsar, hit(30, 200, 70, 2)), [[20, 50], [30, 200]]);
});

test("sift keeps a signal that a stronger one at its frequency is too smeared to give", () => {
  assert.deepEqual(sifted(hit(50, 0, 900), hit(50, 200, 100)), [[50, 0], [50, 200]]);
  assert.deepEqual(sifted(hit(50, 0, 900), hit(50, 15, 100)), [[50, 0]]);
});

test("sift absorbs a side lobe, but not a stronger neighbour than a side lobe can be", () => {
  const line = hit(20, 50, 10_000);
  assert.deepEqual(sifted(line, hit(20.035, 50, 80)), [[20, 50, 20.035]]);
  assert.deepEqual(sifted(line, hit(20.35, 50, 80)), [[20, 50], [20.35, 50]]);
});

test("sift names a near equal at a fraction of its frequency as a rival for the fundamental", () => {
  const rivals = (...hits) => sift(hits, OBSERVATION)[0].rivals.map(({ best }) => best.frequencyHz);
  assert.deepEqual(rivals(hit(20, 50, 60, 8), hit(40, 50, 53, 4), hit(10, 50, 30, 2)), []);
  assert.deepEqual(rivals(hit(20, 50, 60, 4), hit(10, 50, 55, 8)), [10]);
});

test("sift starts no family from what noise gives often", () => {
  assert.deepEqual(sifted(hit(20, 50, 14)), []);
});

test("thresholds follow the Gaussian tail of the trials, down to their floors", () => {
  // Upper tails from tables: 1e-15 at 7.941, 1e-18 at 8.757, 1e-9 at 5.998.
  assertNear(strongSnr(Math.log(1e12)), 7.941, 0.005);
  assertNear(strongFoldSnr({ logTrials: Math.log(1e15 / 30) }), 8.757, 0.005);
  assertNear(strongFoldSnr({ logTrials: Math.log(1e12 / 30) }, 10), 8.757, 0.005);
  assertNear(strongFoldSnr({ logTrials: Math.log(1e15 / 30) }, 0.1), 8.757, 0.005);
  assertNear(alignedSigma(Math.log(1e6)), 5.998, 0.005);
  assert.equal(strongSnr(Math.log(10)), 7);
  assert.equal(strongFoldSnr({ logTrials: Math.log(10) }), 8);
});

test("a Fourier hit pays for the bins, sums, DMs and drifts that could have given it", () => {
  const settings = { minHz: 1, maxHz: 256, passes: [{ numHarmonics: 8 }] };
  const passes = [{ dmLow: 0, dmStep: 1, numDms: 100, downsample: 1 }];
  const trials = (one) => Math.exp(fourier.logTrials(one, settings, OBSERVATION, passes));
  // 4 sums, 8 octaves and 400,000 half bins up to twice the top harmonic; every DM is distinct.
  assertNear(trials(hit(125, 50, 0, 8)), 4 * 8 * 400_000 * 100, 1);
  assertNear(
    trials({ ...hit(125, 50, 0, 8), numDrifts: 51 }) / trials(hit(125, 50, 0, 8)),
    51,
    1e-6,
  );
  assert.ok(trials(hit(1, 50, 0)) < 4 * 8 * 400 * 2, "a slow sinusoid is alike at all these DMs");
});
