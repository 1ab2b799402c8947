import assert from "node:assert/strict";
import { toTotalIntensity, unpackSamples } from "../../lib/formats/raw/decoding.ts";
import {
  ChannelMeter,
  CLEAN_LEVEL,
  CLEAN_SIGMA,
  Requantiser,
  sumSubband,
} from "../../lib/signal/interference/spectra.ts";
import { Workspace } from "../../lib/signal/kernels.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { assertNear } from "../support/assertions.ts";
import { packSamples } from "../support/psrfits_writer.ts";
import { test } from "../support/tiers.ts";

const random = new Random(5);
const wholeNumbers = (length, limit) =>
  Float32Array.from({ length }, () => Math.floor(random.uniform() * limit));
const sumOver = (count, valueAt) =>
  Array.from({ length: count }, (_, at) => valueAt(at))
    .reduce((sum, value) => sum + value, 0);

test("samples of every size, sign and bit order unpack to what was packed", () => {
  for (const bits of [1, 2, 4, 8]) {
    for (const [isSigned, isBigEndian] of [[false, false], [false, true], [true, true]]) {
      const values = wholeNumbers(33_000, 2 ** bits).map((one) => one - isSigned * 2 ** bits / 2);
      const bytes = packSamples(values, bits, isBigEndian);
      assert.deepEqual(unpackSamples(bytes, { bits, isSigned, isBigEndian }), values);
    }
  }
});

test("polarisations are calibrated, added and turned as by a plain loop", () => {
  for (const [numChannels, isAscending] of [[3, true], [37, true], [37, false]]) {
    const layout = { numChannels, numPolarisations: 4, numSummed: 2, isAscending };
    const [stored, gains, biases] = [500, 1, 1].map((rows) =>
      wholeNumbers(rows * 4 * numChannels, 99)
    );
    const expected = new Float32Array(500 * numChannels).map((_, at) =>
      sumOver(2, (polarisation) => {
        const [row, channel] = [Math.floor(at / numChannels), at % numChannels];
        const column = polarisation * numChannels +
          (isAscending ? numChannels - 1 - channel : channel);
        return stored[4 * numChannels * row + column] * gains[column] + biases[column];
      })
    );
    assert.deepEqual(toTotalIntensity(stored, layout, { gains, biases }), expected);
  }
});

test("channels are measured, scaled and summed as by plain loops", () => {
  using space = new Workspace();
  const [width, count] = [37, 100];
  const spectra = space.hold(wholeNumbers(width * count, 50).map((value) => value + 1e5));
  const meter = new ChannelMeter(space, width);
  for (const part of [spectra.subarray(0, 11 * width), spectra.subarray(11 * width)]) {
    meter.add(part);
  }
  const [means, sigmas, noises] = [0, 1, 2].map(() => new Float32Array(width));
  meter.finish({ means, sigmas, noises }, 0);
  const [requantiser, counts] = [new Requantiser(space, width), space.bytes(spectra.length)];
  means.forEach((mean, channel) => requantiser.setChannel(channel, mean, 0, 0.2));
  requantiser.convert(spectra, counts, 0, 0);
  means.forEach((mean, channel) => {
    const at = (row) => spectra[row * width + channel];
    assertNear(mean, sumOver(count, at) / count, 0.01);
    assertNear(sigmas[channel] ** 2, sumOver(count, (row) => (at(row) - mean) ** 2) / count, 0.1);
    const steps = sumOver(count - 1, (row) => (at(row + 1) - at(row)) ** 2);
    assertNear(noises[channel] ** 2, steps / 2 / (count - 1), 0.1);
    for (let row = 0; row < count; row++) {
      const exact = CLEAN_LEVEL + CLEAN_SIGMA * 0.2 * (at(row) - mean);
      assertNear(counts[row * width + channel], exact, 1.05);
    }
  });
  const sums = space.floats(count / 4);
  sumSubband(counts, width, { from: 3, to: 24 }, 4, sums);
  const plainSum = (bin) =>
    sumOver(4, (row) => sumOver(21, (at) => counts[(4 * bin + row) * width + 3 + at]));
  assert.deepEqual([...sums], [...sums.keys()].map(plainSum));
});
