import assert from "node:assert/strict";
import { realFft } from "../../lib/signal/fourier/fft.ts";
import { searchHarmonics } from "../../lib/signal/fourier/harmonic_search.ts";
import { findCoarsePeaks } from "../../lib/signal/fourier/harmonic_sums.ts";
import { powerOfCode, PowerPlane } from "../../lib/signal/fourier/power_plane.ts";
import { Workspace } from "../../lib/signal/kernels.ts";
import { test } from "../support/tiers.ts";
import { noise } from "./support.ts";

const LENGTH = 2 ** 13;

/** In turns, at sample `at` of `count`. */
function phase({ bin, z, w }, at, count) {
  const x = at / count - 0.5;
  return bin * at / LENGTH + z / 2 * x * x + w / 6 * (x ** 3 - 0.15 * x);
}

/** Noise of mean power 1, and a tone with `harmonics` of `power` each. */
function seriesWith(tone, harmonics, power, count, seed = 1) {
  return noise(LENGTH, seed).map((value, at) => {
    for (let order = 1; order <= harmonics; order++) {
      value += Math.sqrt(4 * power / count) *
        Math.cos(2 * Math.PI * order * phase(tone, at, count));
    }
    return at < count ? value / Math.sqrt(count) : 0;
  });
}

function spectrumOf(series) {
  const spectrum = series.slice();
  realFft(spectrum);
  return spectrum;
}

function plainPower(series, tone, count) {
  const sum = (wave) =>
    series.reduce((total, x, at) => total + x * wave(2 * Math.PI * phase(tone, at, count)), 0);
  return sum(Math.cos) ** 2 + sum(Math.sin) ** 2;
}

test("the power at any drift, alone and in rows, is that of a plain sum over the series", () => {
  for (const count of [LENGTH, 7000]) {
    for (const tone of [{ bin: 900, z: 30, w: 0 }, { bin: 2001, z: -8, w: 120 }]) {
      const series = seriesWith(tone, 1, 400, count);
      using plane = new PowerPlane(spectrumOf(series), count / LENGTH);
      using space = new Workspace();
      const { rowBytes, fill } = plane.rows(space, LENGTH, 0.25, { z: 30, w: 120 });
      const row = space.bytes(rowBytes);
      fill(row.byteOffset, tone);
      // Interbinning gives the half bins beside a tone about half of its power.
      const beside = 0.25 * powerOfCode(row[2 * tone.bin + 1]) / plainPower(series, tone, count);
      assert.ok(beside > 0.4 && beside < 0.7, `${beside}`);
      for (const offset of [-700, -3, -0.5, 0, 0.5, 1, 40.5, 1500]) {
        const near = { ...tone, bin: tone.bin + offset }, plain = plainPower(series, near, count);
        const [alone, inRow] = [plane.power(near, 1), 0.25 * powerOfCode(row[2 * near.bin])];
        const said = `${count} ${JSON.stringify(near)}: ${plain} ${alone} ${inRow}`;
        assert.ok(Math.abs(alone - plain) < 0.7 + 0.03 * plain, said);
        if (offset % 1 === 0) assert.ok(Math.abs(inRow - plain) < 0.7 + 0.07 * plain, said);
      }
    }
  }
});

test("harmonic sums find each peak that a plain loop does", () => {
  const spectrum = spectrumOf(noise(LENGTH, 2).map((value) => value / Math.sqrt(LENGTH)));
  const powerAt = (half) => {
    const at = half - half % 2, [re, im, nextRe, nextIm] = spectrum.subarray(at, at + 4);
    return half % 2 ? ((re - nextRe) ** 2 + (im - nextIm) ** 2) / 2 : re * re + im * im;
  };
  using plane = new PowerPlane(spectrum, 1);
  const peaks = findCoarsePeaks(
    plane,
    { minBin: 1, maxBin: 4000, numHarmonics: 32, dataShare: 1 },
    -5,
  );
  for (let count = 1; count <= 32; count *= 2) {
    const sums = Array.from({ length: 8000 }, (_, index) => {
      let sum = 0;
      for (let order = 1; order <= count; order++) {
        sum += powerAt(Math.round(index * order / count));
      }
      return index < 2 * count ? 0 : sum;
    });
    const own = peaks.filter((peak) => peak.numHarmonics === count && 2 * count * peak.bin < 8000);
    const slack = 0.5 * Math.sqrt(count);
    assert.ok(own.length > 10);
    for (const { bin, power } of own) assert.ok(Math.abs(sums[2 * count * bin] - power) < slack);
    const least = Math.min(...own.map((peak) => peak.power)) + slack;
    sums.forEach((sum, index) => {
      assert.ok(
        sum < least || own.some(({ bin }) => Math.abs(2 * count * bin - index) < 4),
        `${count} ${index}`,
      );
    });
  }
});

test("a drifting pulsar comes back once, with its drift and all its power", () => {
  const cases = [
    [{ bin: 301.37, z: 5.3, w: 0 }, 8, 12, { zmax: 50 }],
    [{ bin: 301.37, z: -5.3, w: 0 }, 8, 5000, { zmax: 50 }],
    [{ bin: 2500.8, z: -47, w: 0 }, 1, 100, { zmax: 50 }],
    [{ bin: 700.2, z: 3.6, w: -33 }, 2, 80, { zmax: 10, wmax: 80 }],
  ];
  for (const [tone, harmonics, power, reach] of cases) {
    const series = seriesWith(tone, harmonics, power, 7500);
    const range = { minBin: 4, maxBin: 4000, numHarmonics: 8, dataShare: 7500 / LENGTH, ...reach };
    const [peak, ...others] = searchHarmonics(spectrumOf(series), range);
    const said = JSON.stringify([peak, ...others]);
    const ideal = Array.from(
      { length: harmonics },
      (_, at) =>
        plainPower(
          series,
          { bin: (at + 1) * tone.bin, z: (at + 1) * tone.z, w: (at + 1) * tone.w },
          7500,
        ),
    ).reduce((sum, one) => sum + one);
    assert.ok(
      peak.numHarmonics === harmonics && Math.abs(peak.power / ideal - 1) < 0.05,
      `${ideal} ${said}`,
    );
    assert.ok(Math.abs(peak.bin - tone.bin) < 0.1 && Math.abs(peak.z - tone.z) < 0.7, said);
    assert.ok(Math.abs(peak.w - tone.w) < 5, said);
    assert.ok(others.every((other) => other.power < 0.01 * peak.power), said);
  }
});
