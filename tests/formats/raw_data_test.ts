import assert from "node:assert/strict";
import { writePsrfitsPadding } from "../../lib/formats/raw/psrfits_padding.ts";
import { joinObservations, readObservation } from "../../lib/formats/raw/raw_data.ts";
import { channelDelayS } from "../../lib/signal/dedispersion/dispersion.ts";
import { clippedMoments } from "../../lib/signal/statistics/robust.ts";
import { assertNear } from "../support/assertions.ts";
import { FILE_FORMS } from "../support/file_forms.ts";
import { makeHome } from "../support/home.ts";
import { publicDataTest, publicFile, test } from "../support/tiers.ts";
import { secondsBetween } from "../../lib/observation/epoch.ts";

const formNamed = (name) => FILE_FORMS.find((form) => form.name === name);
const readJoined = async (paths) => joinObservations(await Promise.all(paths.map(readObservation)));

async function readSamples(observation, first = 0, count = observation.numSamples) {
  using spectra = await observation.open();
  return await spectra.read(first, count);
}

for (const { name, header, isCopied, write } of FILE_FORMS) {
  test(`the same header and samples come back: ${name}`, async () => {
    await using home = await makeHome();
    const { files, samples, spans } = await write(home);
    const observation = await readJoined(files.map((file) => home.path("data", file)));
    const { position, start, seed: _, ...exact } = header;
    for (const [key, value] of Object.entries(exact)) assert.equal(observation[key], value, key);
    assertNear(secondsBetween(observation.start, start), 0, 1e-6);
    assertNear(observation.position.decDeg, position.decDeg, 1e-6);
    assert.equal(observation.prestoFaults.length > 0, isCopied, observation.prestoFaults.join());
    const width = header.numChannels;
    // The odd start is inside a byte, a row and a file.
    for (const [first, end] of [...spans, [1023, 2051]]) {
      const read = await readSamples(observation, first, end - first);
      const wrong = read.findIndex((value, at) => value !== samples[first * width + at]);
      assert.equal(wrong, -1, `${read[wrong]} in place of ${samples[first * width + wrong]}`);
    }
    if (spans.length < 2 || spans[0][1] === spans[1][0]) return;
    const filler = clippedMoments(await readSamples(observation, spans[0][1], 1024));
    assertNear(filler.mean, 127.5, 1);
    assertNear(filler.sigma, 12, 1);
    assert.match(observation.warnings.join(), /filled in/);
  });
}

test("PSRFITS padding follows its file, with each channel's level and noise", async () => {
  await using home = await makeHome();
  for (const name of ["PSRFITS IQUV", "PSRFITS 2-bit", "PSRFITS 16-bit AABB"]) {
    const { files: [file], samples } = await formNamed(name).write(home);
    const paths = [home.path("data", file), home.path("padding.fits")];
    await writePsrfitsPadding(...paths, 3);
    const joined = await readJoined(paths);
    assert.deepEqual([joined.numSamples, joined.prestoFaults], [16384 + 3 * 512, []]);
    const padding = await readSamples(joined, 16384, 3 * 512);
    for (const channel of [0, 5, 31]) {
      const [real, added] = [samples, padding]
        .map((values) => clippedMoments(values.filter((_, at) => at % 32 === channel)));
      assertNear(added.mean, real.mean, 0.2 * real.sigma);
      assertNear(added.sigma, real.sigma, 0.15 * real.sigma);
    }
  }
});

test("files that are not one whole observation are refused by cause", async () => {
  await using home = await makeHome();
  const pathsOf = async (name) =>
    (await formNamed(name).write(home)).files.map((file) => home.path("data", file));
  const [[late, early], [other], [fits]] = await Promise.all(
    ["two files", "16-bit", "PSRFITS IQUV"].map(pathsOf),
  );
  await assert.rejects(readJoined([early, early]), /NOT_ONE_OBSERVATION.*overlaps/);
  await assert.rejects(readJoined([late, other]), /NOT_ONE_OBSERVATION.*differs/);
  await Deno.truncate(fits, 100_000);
  await assert.rejects(readObservation(fits), /is cut: it holds 1 of 32 rows/);
  await Deno.truncate(early, 100);
  await assert.rejects(readObservation(early), /inside its SIGPROC header/);
});

publicDataTest("public files give the header values that their sources state", async () => {
  const stated = {
    "fil/28.fil": { numChannels: 336, topChannelMhz: 1465, numSamples: 5120, telescope: "GMRT" },
    "fil/fake.fil": { topChannelMhz: 1431, isAscending: true, numSamples: 512 },
    "fil/parkes_1bit.fil": { bitsPerSample: 1, numChannels: 832, numSamples: 4096 },
    "fil/parkes_2bit.fil": { bitsPerSample: 2, channelWidthMhz: 4, telescope: "Parkes" },
    "fil/small.fil": { numSamples: 10 },
    "fil/tutorial.fil": { numSamples: 187520, sampleTimeS: 320e-6, position: null },
    "timeseries/GBT_J1807-0847.tim": { numChannels: 1, numSamples: 131130, bitsPerSample: 32 },
    "psrfits/28.fits": { numSamples: 5523, blockSamples: 789, topChannelMhz: 1465 },
    "psrfits/parkes_4bit.sf": { numChannels: 416, numPolarisations: 4, numSamples: 4096 },
    "psrfits/small.fits": { numSamples: 789 },
    "psrfits/test_4pol.fits": { numChannels: 512, numPolarisations: 4, numSamples: 200 },
  };
  for (const [name, values] of Object.entries(stated)) {
    const observation = await readObservation(publicFile(name));
    for (const key in values) assert.equal(observation[key], values[key], `${name} ${key}`);
    assert.ok(new Set(await readSamples(observation, 0, 10)).size > 1, `${name} holds data`);
  }
  const parts = await readJoined([2, 1].map((part) => publicFile(`fil/parkes_8bit_${part}.fil`)));
  assert.deepEqual([parts.numSamples, parts.prestoFaults], [8192, []]);
  const refused = (name, cause) => assert.rejects(readObservation(publicFile(name)), cause);
  await refused("fil/test_16bit.fil", /no samples/);
  await refused("psrfits/empty.fits", /no samples/);
  await refused("psrfits_fold/B1855+09.L-wide.PUPPI.11y.x.sum.sm", /fold-mode/);
});

publicDataTest("FRB 180417 is at its stated time in both of its files", async () => {
  for (const name of ["fil/28.fil", "psrfits/28.fits"]) {
    const observation = await readObservation(publicFile(name));
    const { numChannels, sampleTimeS } = observation;
    const samples = await readSamples(observation);
    const series = new Float64Array(4000);
    for (let channel = 0; channel < numChannels; channel++) {
      const delay = Math.round(channelDelayS(observation, channel, 475.284) / sampleTimeS);
      series.forEach((_, at) => series[at] += samples[(at + delay) * numChannels + channel]);
    }
    assertNear(series.indexOf(Math.max(...series)) * sampleTimeS, 2.02888, 0.002, name);
  }
});
