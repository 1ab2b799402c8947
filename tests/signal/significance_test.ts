import assert from "node:assert/strict";
import { goodFftLength } from "../../lib/signal/fourier/fft_length.ts";
import { clippedMoments } from "../../lib/signal/statistics/robust.ts";
import { logChanceOfPower, sigmaOfLogChance } from "../../lib/signal/statistics/significance.ts";
import { simulate } from "../../lib/signal/simulation/simulation.ts";
import { assertNear } from "../support/assertions.ts";
import { test } from "../support/tiers.ts";

test("chances agree with tables of the chi-square and the Gaussian", () => {
  assertNear(logChanceOfPower(30, 1), -30, 1e-9);
  // The 0.1% point of a chi-square with 16 degrees of freedom is 39.252.
  assertNear(Math.exp(logChanceOfPower(39.252 / 2, 8)), 1e-3, 1e-6);
  assertNear(sigmaOfLogChance(Math.log(2.8665e-7)), 5, 0.002);
  assertNear(sigmaOfLogChance(-1e6), 1414.2, 0.1);
  assert.equal(sigmaOfLogChance(Math.log(0.7)), 0);
});

test("FFT lengths are the next with small factors", () => {
  assert.deepEqual([1, 131_072, 100_001, 234_375].map(goodFftLength), [
    16,
    131_072,
    100_352,
    235_200,
  ]);
});

test("a simulated signal has the matched-filter S/N that was asked for", () => {
  const grid = {
    numChannels: 16,
    topChannelMhz: 1500,
    channelWidthMhz: 4,
    sampleTimeS: 1e-3,
    numSamples: 20_000,
    seed: 3,
  };
  const noise = simulate(grid)(grid.numSamples);
  assertNear(clippedMoments(noise).sigma, 1, 0.01);
  for (const signal of [{ timeS: 7, widthS: 0.01 }, { periodS: 0.1, widthS: 0.03 }]) {
    const alone = simulate({ ...grid, signals: [{ ...signal, dm: 40, snr: 25 }] })(grid.numSamples)
      .map((v, at) => v - noise[at]);
    const mean = alone.reduce((sum, value) => sum + value) / alone.length;
    assertNear(Math.sqrt(alone.reduce((sum, value) => sum + (value - mean) ** 2, 0)), 25, 0.2);
  }
});
