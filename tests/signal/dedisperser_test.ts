import assert from "node:assert/strict";
import { findBlankRuns } from "../../lib/signal/interference/blank_spectra.ts";
import {
  appendSpectra,
  channelOf,
  newChannelBlock,
} from "../../lib/signal/dedispersion/channel_block.ts";
import { chooseSubbands, Dedisperser } from "../../lib/signal/dedispersion/dedisperser.ts";
import { Folder } from "../../lib/signal/folding/folder.ts";
import { delaySamples } from "../../lib/signal/dedispersion/subbands.ts";
import { test } from "../support/tiers.ts";
import { blocksOf, noise } from "./support.ts";

const GRID = {
  numChannels: 101,
  topChannelMhz: 1500,
  channelWidthMhz: 3,
  sampleTimeS: 1e-3,
  numSamples: 2000,
};

function dedisperse(spectra, dms) {
  const dedisperser = new Dedisperser(GRID, dms);
  const series = dms.map(() => new Float32Array(GRID.numSamples));
  // The blocks are much shorter than the sweep.
  for (const block of blocksOf(spectra, 101, 77, GRID.numSamples + dedisperser.sweepSamples)) {
    dedisperser.add(block, series, 0);
  }
  return series;
}

test("spectra become scaled and downsampled channels", () => {
  const block = newChannelBlock(2, 4, 2);
  const scaling = { levels: Float32Array.of(1, 10), gains: Float32Array.of(1, 0.5) };
  appendSpectra(block, Float32Array.of(1, 10, 3, 30), scaling);
  appendSpectra(block, Float32Array.of(5, 50, 7, 70), scaling);
  assert.deepEqual([0, 1].map((channel) => [...channelOf(block, channel)]), [[1, 5], [5, 25]]);
});

test("padding and dropouts are told from data", () => {
  const spectra = noise(100 * 16, 1).map((value) => Number(value > 0));
  spectra.fill(0, 16 * 90);
  for (let at = 21; at < 30; at++) spectra.copyWithin(16 * at, 16 * 20, 16 * 21);
  assert.deepEqual(findBlankRuns(spectra, 16), [[20, 30], [90, 100]]);
  assert.deepEqual(findBlankRuns(new Float32Array(1000), 1), []);
});

test("one DM equals the plain sum of shifted channels, to the last sample", () => {
  const spectra = noise(GRID.numSamples * 101, 1);
  dedisperse(spectra, [300])[0].forEach((value, at) => {
    let sum = 0;
    for (let channel = 0; channel < 101; channel++) {
      sum += spectra[(at + Math.round(delaySamples(GRID, channel, 300))) * 101 + channel] ?? 0;
    }
    assert.ok(Math.abs(value - sum) < 1e-4, `sample ${at}`);
  });
});

test("shared subbands keep every channel within a sample of its place", () => {
  const dms = Array.from({ length: 40 }, (_, at) => 280 + at);
  assert.ok(chooseSubbands(GRID, 1, 40).groupSize > 4);
  dms.forEach((dm, index) => {
    const spectra = new Float32Array(GRID.numSamples * 101);
    for (let channel = 0; channel < 101; channel++) {
      spectra[(500 + Math.round(delaySamples(GRID, channel, dm))) * 101 + channel] = 1;
    }
    const [before, at, after] = dedisperse(spectra, dms)[index].subarray(499, 502);
    assert.equal(before + at + after, 101);
    assert.ok(at > 50, `DM ${dm}: ${at}`);
  });
});

function fold(spectra, changes) {
  const spec = {
    ...{ dm: 300, numBins: 16, firstSample: 100, numSamples: 1500 },
    ...{ frequencyHz: 7.3, frequencyDerivativeHzS: 0.5, frequencySecondDerivativeHzS2: 0.2 },
    ...changes,
  };
  const folder = new Folder(GRID, spec);
  for (const block of blocksOf(spectra, 101, 77, folder.endSample)) folder.add(block);
  return folder.finish();
}

test("a fold equals the plain one, with the mean in place of samples that a bin lacks", () => {
  const spectra = noise(GRID.numSamples * 101, 2).map((value) => value + 3);
  const cube = fold(spectra, {});
  assert.deepEqual([cube.numParts, cube.numSubbands, cube.counts[0]], [10, 26, 150]);
  const [part, subband, topChannel] = [7, 3, 88];
  assert.equal(cube.subbandMhz[subband], 1500 - 3 * topChannel);
  const delay = (channel) =>
    Math.round(delaySamples(GRID, channel, 300) - delaySamples(GRID, topChannel, 300));
  const values = Array.from({ length: 150 }, (_, at) =>
    [88, 89, 90, 91].reduce(
      (sum, channel) => sum + spectra[(100 + 150 * part + at + delay(channel)) * 101 + channel],
      0,
    ));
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
  assert.ok(Math.abs(cube.variances[cell] / 4 - 1) < 0.3);
});

test("no part of a fold is shorter than a turn", () => {
  assert.equal(fold(noise(GRID.numSamples * 101, 3), { frequencyHz: 2.1 }).numParts, 3);
});
