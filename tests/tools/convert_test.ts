import assert from "node:assert/strict";
import { readObservation } from "../../lib/formats/raw/raw_data.ts";
import { encodeSigprocHeader } from "../../lib/formats/raw/sigproc_header.ts";
import { sigprocFields } from "../../lib/formats/raw/sigproc_writer.ts";
import { DEFAULT_SIMULATION } from "../../lib/search/simulation/simulated_file.ts";
import { assertNear } from "../support/assertions.ts";
import { startServer } from "../support/server.ts";
import { publicDataTest, publicFile, test } from "../support/tiers.ts";
import { mjdOf, secondsBetween } from "../../lib/observation/epoch.ts";

async function readAll(path) {
  const observation = await readObservation(path);
  using spectra = await observation.open();
  return { ...observation, values: await spectra.read(0, observation.numSamples) };
}

function sumsOf({ values, numChannels, numSamples }, factor) {
  const sums = new Float64Array(Math.floor(numSamples / factor) * numChannels);
  values.forEach((value, at) =>
    sums[Math.floor(at / numChannels / factor) * numChannels + at % numChannels] += value
  );
  return new Float32Array(sums);
}

async function assertCutAndSummed(server, input_file) {
  const whole = await readAll(server.home.path("data", input_file));
  const cut = await server.run("fb_truncate", { input_file, start_sample: 37, num_samples: 101 });
  const part = await readAll(cut.hostPath(cut.result.output_file));
  assert.deepEqual(
    part.values,
    whole.values.slice(37 * whole.numChannels, 138 * whole.numChannels),
  );
  assertNear(secondsBetween(whole.start, part.start), 37 * whole.sampleTimeS, 1e-6);
  const low = await server.run("downsample_filterbank", { input_file, factor: 7 });
  const summed = await readAll(low.hostPath(low.result.output_file));
  assert.deepEqual(summed.values, sumsOf(whole, 7), input_file);
  assert.equal(summed.sampleTimeS, 7 * whole.sampleTimeS);
  assert.equal(summed.topChannelMhz, whole.topChannelMhz);
  return { part, notes: low.result.notes.join() };
}

test("cutting and downsampling are exact at every bit depth and polarisation", async () => {
  await using server = await startServer();
  for (const bitsPerSample of [1, 2, 4, 8, 16, 32]) {
    const changes = { bitsPerSample, numSamples: bitsPerSample === 8 ? 40_003 : 1000 };
    const { part } = await assertCutAndSummed(server, await server.home.simulate("a.fil", changes));
    assert.equal(part.bitsPerSample, bitsPerSample);
  }
  const odd = { bitsPerSample: 2, numChannels: 5, numSamples: 1000 };
  await assertCutAndSummed(server, await server.home.simulate("odd.fil", odd));

  const changes = Object.entries({ nifs: 4, foff: 4, signed: 1, nsamples: 200 });
  const header = encodeSigprocHeader(new Map([...sigprocFields(DEFAULT_SIMULATION), ...changes]));
  const samples = new Uint8Array(200 * 4 * 64).map((_, at) => at * 37 % 251);
  const full = await server.home.write("full.fil", new Uint8Array([...header, ...samples]));
  const { part, notes } = await assertCutAndSummed(server, full);
  assert.deepEqual([part.numPolarisations, part.isAscending, part.warnings], [4, true, []]);
  assert.match(notes, /4 polarisations became total intensity.*band now descends/);

  const past = await server.run("fb_truncate", {
    input_file: full,
    start_sample: 150,
    num_samples: 99,
  });
  assert.equal(past.result.num_samples, 50);
  assert.match(past.warnings.join("|"), /^Synthetic data[^|]*\|The file ends after 50 of the 99/);
  const refusals = [
    ["fb_truncate", { start_sample: 200, num_samples: 1 }, /past the end/],
    ["downsample_filterbank", { factor: 201 }, /more than the 200 samples/],
    ["psrfits2fil", {}, /already a filterbank/],
  ];
  for (const [tool, args, cause] of refusals) {
    assert.match(await server.refusal(tool, { input_file: full, ...args }), cause);
  }
});

publicDataTest("real PSRFITS files convert without loss, or to 8 bits on request", async () => {
  await using server = await startServer();
  for (const name of ["small.fits", "parkes_4bit.sf", "test_4pol.fits"]) {
    const input_file = await server.home.copyPublic(`psrfits/${name}`);
    const fil = await server.run("psrfits2fil", { input_file });
    const before = await readAll(publicFile(`psrfits/${name}`));
    const after = await readAll(fil.hostPath(fil.result.fil_files[0]));
    assert.ok(after.values.every((value, at) => value === before.values[at]), name);
    assert.equal(mjdOf(after.start), mjdOf(before.start));
    for (const key of ["numSamples", "topChannelMhz", "channelWidthMhz"]) {
      assert.equal(after[key], before[key], key);
    }
  }
  const small = await server.run("psrfits2fil", { input_file: "small.fits", eight_bit: true });
  const [before, after] = await Promise.all(
    [publicFile("psrfits/small.fits"), small.hostPath("fil.fil")].map(readAll),
  );
  assert.equal(after.bitsPerSample, 8);
  const rises = ({ values, numChannels }, at) => Math.sign(values[at + numChannels] - values[at]);
  for (let at = 0; at < 5000; at++) assert.ok(rises(before, at) * rises(after, at) >= 0);
  assert.ok(new Set(after.values).size > 50);
});
