import assert from "node:assert/strict";
import { quickFftLength, realFft } from "../../lib/signal/fourier/fft.ts";
import { searchHarmonics } from "../../lib/signal/fourier/harmonic_search.ts";
import { whiten } from "../../lib/signal/fourier/whitening.ts";
import { test } from "../support/tiers.ts";
import { noise, SAMPLE_TIME_S, withSignal } from "./support.ts";

const LENGTH = 2 ** 15;
const LENGTH_S = LENGTH * SAMPLE_TIME_S;

function whitened(series) {
  realFft(series);
  whiten(series);
  return series;
}

function search(series) {
  const range = { minBin: 4, maxBin: Infinity, numHarmonics: 16, dataShare: 1 };
  return searchHarmonics(whitened(series), range)
    .sort((a, b) => a.logChance - b.logChance);
}

function powersOf(spectrum, from, to) {
  return Array.from(
    { length: to - from },
    (_, at) => spectrum[2 * (from + at)] ** 2 + spectrum[2 * (from + at) + 1] ** 2,
  );
}

test("the FFT equals the plain sum for every kind of length", () => {
  for (const length of [64, 72, 80, 96, 112, 128, 160, 224, 256, 288, 384, 512]) {
    const series = noise(length, length);
    const spectrum = series.slice();
    realFft(spectrum);
    for (let bin = 0; bin < length / 2; bin++) {
      const sum = (wave) =>
        series.reduce((total, x, at) => total + x * wave(-2 * Math.PI * bin * at / length), 0);
      const error = Math.hypot(
        spectrum[2 * bin] - sum(Math.cos),
        spectrum[2 * bin + 1] - sum(Math.sin),
      );
      assert.ok(error < 1e-4, `length ${length}, bin ${bin}: ${error}`);
    }
  }
});

test("an FFT length is even and pads by at most a fifth", () => {
  for (const count of [1, 15, 16, 17, 1000, 5121, 2 ** 17, 2 ** 17 + 1, 187_520, 2 ** 26 - 1]) {
    const length = quickFftLength(count);
    assert.ok(length % 2 === 0 && length >= count && length <= Math.max(64, 1.2 * count));
  }
});

test("whitened powers have a mean of 1 and an exponential tail, in white and in red noise", () => {
  for (const kneeHz of [0, 2, 30]) {
    const spectra = Array.from({ length: 30 }, (_, seed) => whitened(noise(LENGTH, seed, kneeHz)));
    for (const [from, to, tolerance] of [[30, 300, 0.15], [300, LENGTH / 2, 0.02]]) {
      const powers = spectra.flatMap((spectrum) => powersOf(spectrum, from, to));
      const mean = powers.reduce((sum, power) => sum + power) / powers.length;
      assert.ok(Math.abs(mean - 1) < tolerance, `knee ${kneeHz}, from ${from}: mean ${mean}`);
    }
    const all = spectra.flatMap((spectrum) => powersOf(spectrum, 1, LENGTH / 2));
    const ratio = all.filter((power) => power > 7).length / (all.length * Math.exp(-7));
    assert.ok(ratio > 0.8 && ratio < 1.25, `knee ${kneeHz}: the tail is ${ratio} of its due`);
  }
});

test("noise gives no significant peak, however red", () => {
  for (let seed = 0; seed < 60; seed++) {
    const [best] = search(noise(LENGTH, seed, [0, 0.4, 5][seed % 3]));
    assert.ok(!best || best.logChance > Math.log(1e-10), `seed ${seed}: ${JSON.stringify(best)}`);
  }
});

test("a tone keeps its power and frequency wherever it falls between bins", () => {
  for (const bin of [5000, 5000.25, 5000.5, 5000.8]) {
    const amplitude = Math.sqrt(4 * 2000 / LENGTH);
    const series = noise(LENGTH, 1)
      .map((value, at) => value + amplitude * Math.cos(2 * Math.PI * bin * at / LENGTH));
    const strong = search(series).filter((peak) => peak.logChance < -20);
    assert.equal(strong.length, 1);
    assert.ok(Math.abs(strong[0].bin - bin) < 0.04, `${strong[0].bin}`);
    assert.ok(Math.abs(strong[0].power / 2000 - 1) < 0.12, `${strong[0].power}`);
  }
});

test("nine in ten pulsars of folded S/N 12 are found, slow ones too", () => {
  for (const periodS of [0.0213, 0.1037, 4.07]) {
    const found = Array.from({ length: 20 }, (_, seed) => {
      const signal = { periodS, snr: 12, widthS: periodS / 20, phase: seed / 20 };
      const [best] = search(withSignal(noise(LENGTH, seed), signal));
      return best?.logChance < Math.log(1e-11) && Math.abs(best.bin - LENGTH_S / periodS) < 0.3;
    });
    assert.ok(found.filter(Boolean).length >= 18, `${periodS} s: ${found}`);
  }
});

test("a narrow pulse comes back at its fundamental, however bright", () => {
  for (const snr of [25, 200, 2000]) {
    for (const periodS of [1.03, 4.1]) {
      const [best] = search(
        withSignal(noise(LENGTH, snr), { periodS, snr, widthS: periodS / 100 }),
      );
      assert.ok(Math.abs(best.bin - LENGTH_S / periodS) < 0.05, `S/N ${snr}: bin ${best.bin}`);
    }
  }
});

test("a bright pulsar does not crowd out a faint one", () => {
  const series = withSignal(noise(LENGTH, 3), { periodS: 0.1637, snr: 500, widthS: 0.006 });
  const peaks = search(withSignal(series, { periodS: 0.0291, snr: 20, widthS: 0.003 }));
  const periods = peaks.filter((peak) => peak.logChance < -25).map((peak) => LENGTH_S / peak.bin);
  assert.deepEqual(periods.map((period) => period.toFixed(4)), ["0.1637", "0.0291"]);
});

test("hum on a pulsar's sixth harmonic is a peak of its own", () => {
  const hum = noise(LENGTH, 5).map((value, at) => value + Math.sin(2 * Math.PI * 0.06 * at));
  const [tone, pulsar] = search(withSignal(hum, { periodS: 0.1, snr: 25, widthS: 0.005 }));
  assert.deepEqual([tone, pulsar].map(({ bin }) => (bin / LENGTH_S).toFixed(2)), [
    "60.00",
    "10.00",
  ]);
  assert.ok(pulsar.power > 150 && pulsar.power < 400, `${pulsar.power}`);
});
