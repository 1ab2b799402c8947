import assert from "node:assert/strict";
import { Workspace } from "../../lib/signal/kernels.ts";
import { findPeaks, searchBoxcars } from "../../lib/signal/pulses/boxcar.ts";
import { meanOf, median, runningQuantile } from "../../lib/signal/statistics/robust.ts";
import { test } from "../support/tiers.ts";
import { noise, withSignal } from "./support.ts";

const LENGTH = 20_011;

function search(series) {
  const options = { thresholdSigma: 6, maxWidthSamples: 100 };
  return searchBoxcars(series, options);
}

test("a running median equals the median of each window", () => {
  for (const length of [1, 3, 40]) {
    const values = noise(length, 1).map((value) => Math.round(value + 10));
    const plain = [...values].map((_, at) => median(values.slice(Math.max(0, at - 4), at + 5)));
    assert.deepEqual([...runningQuantile(values, 4)], plain);
  }
});

test("a pulse gives one event with its S/N, at any width, brightness and place", () => {
  for (const width of [1, 3, 16, 64]) {
    for (const snr of [15, 1000]) {
      for (const first of [0, 9008, LENGTH - 11 - 64]) {
        const series = noise(LENGTH, width + first).map((value) => 500 + 7 * value);
        for (let at = first; at < first + width; at++) series[at] += 7 * snr / Math.sqrt(width);
        const pulses = search(series);
        const said = `${width} samples at ${first}: ${JSON.stringify(pulses)}`;
        assert.equal(pulses.length, 1, said);
        assert.ok(Math.abs(pulses[0].sigma - snr) < 3 + 0.08 * snr, said);
        assert.ok(Math.abs(pulses[0].firstSample - first) <= width / 2, said);
      }
    }
  }
});

test("the pulses of a bright pulsar do not count as noise", () => {
  const series = noise(LENGTH, 2).map((value, at) => value + (at % 100 < 4 ? 20 : 0));
  const sigmas = search(series).map((pulse) => pulse.sigma);
  assert.equal(sigmas.length, 201);
  assert.ok(median(sigmas) > 28, `${median(sigmas)} of 40`);
});

test("drifts, slopes, silence and noisy stretches give no event", () => {
  const changes = [
    (value) => value,
    (value, at) => value + at / 20,
    (value, at) => value + 30 * Math.sin(at / 700),
    (value, at) => at > 3000 && at < 15_000 ? 0 : value,
    (value, at) => at > 8000 && at < 12_000 ? 3 * value : value,
  ];
  for (let seed = 0; seed < 10; seed++) {
    assert.deepEqual(search(noise(LENGTH, seed, 10)), []);
    for (const change of changes) {
      assert.deepEqual(search(noise(LENGTH, seed).map(change)), [], `${change}`);
    }
  }
});

test("a burst is found on a drift", () => {
  const pulses = search(withSignal(noise(LENGTH, 4, 2), { timeS: 19.9, snr: 14, widthS: 0.005 }));
  assert.equal(pulses.length, 1);
  assert.ok(Math.abs(pulses[0].firstSample + pulses[0].widthSamples / 2 - 19_900) < 3);
});

test("the boxcars above a threshold are those of a plain loop", () => {
  using space = new Workspace();
  const values = space.hold(noise(1003, 5));
  for (const width of [1, 2, 3, 4, 6]) {
    const sums = [...values.subarray(width - 1)].map((_, at) =>
      width * meanOf(values, at, at + width)
    );
    const threshold = 2 * Math.sqrt(width), plain = [];
    sums.forEach((sum, at) => {
      if (sum < threshold) return;
      if (!(sums[at - 1] >= threshold)) plain.push(at);
      else if (sum > sums[plain.at(-1)]) plain[plain.length - 1] = at;
    });
    const thresholds = space.floats(7).fill(Infinity).fill(threshold, width, width + 1);
    assert.deepEqual(findPeaks(values, thresholds).map(({ first }) => first), plain);
  }
});
