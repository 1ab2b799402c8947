import assert from "node:assert/strict";
import { chooseSubbands, delaySamples } from "../../lib/signal/dedispersion/subbands.ts";
import { Folder } from "../../lib/signal/folding/folder.ts";
import { findBlankRuns } from "../../lib/signal/interference/blank_spectra.ts";
import { Workspace } from "../../lib/signal/kernels.ts";
import { assertNear } from "../support/assertions.ts";
import { test } from "../support/tiers.ts";
import { dedisperseCounts } from "./dedisperse.ts";
import { noise } from "./support.ts";

const GRID = {
  numChannels: 101,
  topChannelMhz: 1500,
  channelWidthMhz: 3,
  sampleTimeS: 1e-3,
  numSamples: 3000,
};

const countsOf = (sigmas) => Uint8Array.from(sigmas, (value) => Math.round(64 + 8 * value));
const delay = (channel, dm, grid = GRID) => Math.round(delaySamples(grid, channel, dm));

const dedisperse = (...args) => dedisperseCounts(GRID, ...args);

test("padding and dropouts are told from data", () => {
  const spectra = noise(100 * 16, 1).map((value) => Number(value > 0));
  spectra.fill(0, 16 * 90);
  for (let at = 21; at < 30; at++) spectra.copyWithin(16 * at, 16 * 20, 16 * 21);
  assert.deepEqual(findBlankRuns(spectra, 16), [[20, 30], [90, 100]]);
  assert.deepEqual(findBlankRuns(new Float32Array(1000), 1), []);
});

test("one DM equals the plain sum of shifted channels, from any start to the last sample", () => {
  const counts = countsOf(noise(GRID.numSamples * 101, 1));
  const [series] = dedisperse(counts, { dms: [300] }, { from: 77 });
  for (let at = 77; at < series.length; at++) {
    let sum = 0;
    for (let channel = 0; channel < 101; channel++) {
      sum += (counts[(at + delay(channel, 300)) * 101 + channel] ?? 64) - 64;
    }
    assertNear(series[at], sum / 8, 0.1, `sample ${at}`);
  }
});

test("downsampled channels are their plain sums but for rounding, which costs 1% of the noise", () => {
  const counts = countsOf(noise(9000 * 101, 2));
  for (const downsample of [2, 7, 300]) {
    const [series] = dedisperse(counts, { dms: [0] }, { downsample, from: 3 });
    const gain = Math.max(1 / downsample, 0.5 / Math.sqrt(downsample));
    let [errors, squares] = [0, 0];
    for (let at = 3; at < series.length; at++) {
      const run = counts.subarray(at * downsample * 101, (at + 1) * downsample * 101);
      const plain = gain * run.reduce((sum, count) => sum + count - 64, 0) / 8;
      errors += (series[at] - plain) ** 2;
      squares += plain ** 2;
    }
    assert.ok(errors / squares < 0.01, `${downsample}: ${errors / squares}`);
  }
});

test("past the end, a series stays at the level that it had", () => {
  const counts = new Uint8Array(GRID.numSamples * 101).map((_, at) => 70 + at % 101 % 2);
  const [series] = dedisperse(counts, { dms: [300] }, { endLevel: 70 + 50 / 101 });
  for (const value of series) assertNear(value, series[0], 0.3);
});

test("shared subbands keep every channel within a sample of its place, in each part of the band", () => {
  const dms = Array.from({ length: 40 }, (_, at) => 280 + at);
  assert.ok(chooseSubbands(GRID, 1, 40).groupSize > 4);
  dms.forEach((dm, index) => {
    const counts = new Uint8Array(1000 * 101).fill(64);
    for (let channel = 0; channel < 101; channel++) {
      counts[(500 + delay(channel, dm)) * 101 + channel] = 72;
    }
    const parts = dedisperse(counts, { dms, partEdges: [0, 40, 101] }).slice(2 * index);
    [40, 61].forEach((channels, part) => {
      const [before, at, after] = parts[part].subarray(499, 502);
      assertNear(before + at + after, channels, 0.01);
      assert.ok(at > 0.4 * channels, `DM ${dm}: ${at}`);
    });
  });
});

test("a subband for folding is dedispersed to its own top", () => {
  const counts = countsOf(noise(1000 * 101, 3));
  const [, series] = dedisperse(counts, {
    dms: [900],
    partEdges: [0, 88, 92, 101],
    toOwnTop: true,
  });
  const late = (channel) =>
    Math.round(delaySamples(GRID, channel, 900) - delaySamples(GRID, 88, 900));
  for (let at = 0; at < 900; at++) {
    const sum = [88, 89, 90, 91].reduce(
      (sum, one) => sum + counts[(at + late(one)) * 101 + one] - 64,
      0,
    );
    assertNear(series[at], sum / 8, 0.1);
  }
});

/** `subbands` has a row of all samples for each, from the top. */
function fold(subbands, changes) {
  using space = new Workspace();
  const folder = new Folder(space, GRID, {
    ...{ dm: 300, numBins: 16, firstSample: 100, numSamples: 1500 },
    ...{ frequencyHz: 7.3, frequencyDerivativeHzS: 0.5, frequencySecondDerivativeHzS2: 0.2 },
    ...changes,
  });
  const rows = space.hold(subbands);
  for (let first = 0; first < 2000; first += 77) folder.add(rows.subarray(first), 3000, first, 77);
  return folder.finish();
}

test("a fold equals the plain one, with the mean in place of samples that a bin lacks", () => {
  const subbands = noise(28 * 3000, 2).map((value) => value + 3);
  const cube = fold(subbands, {});
  assert.deepEqual([cube.numParts, cube.numSubbands, cube.counts[0]], [10, 26, 150]);
  const [part, subband] = [7, 3];
  assert.equal(cube.subbandMhz[subband], 1500 - 3 * 88);
  const values = subbands.subarray(22 * 3000 + 100 + 150 * part).subarray(0, 150);
  const mean = values.reduce((sum, value) => sum + value) / 150;
  const profile = new Array(16).fill(mean * 150 / 16);
  values.forEach((value, at) => {
    const timeS = (150 * part + at) / 1000;
    const turns = 7.3 * timeS + 0.5 * timeS ** 2 / 2 + 0.2 * timeS ** 3 / 6;
    profile[Math.floor(turns % 1 * 16)] += value - mean;
  });
  const cell = part * 26 + subband;
  profile.forEach((sum, bin) => assert.ok(Math.abs(cube.sums[cell * 16 + bin] - sum) < 1e-3));
  assert.ok(Math.abs(cube.means[cell] - mean) < 1e-5);
  assert.ok(Math.abs(cube.variances[cell] - 1) < 0.3);
});

test("no part of a fold is shorter than a turn", () => {
  assert.equal(fold(noise(28 * 3000, 3), { frequencyHz: 2.1 }).numParts, 3);
});
