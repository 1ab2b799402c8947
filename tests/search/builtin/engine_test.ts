import assert from "node:assert/strict";
import { bestProfile, readPfd } from "../../../lib/formats/folds/pfd.ts";
import { readObservation } from "../../../lib/formats/raw/raw_data.ts";
import { writeFilterbank } from "../../../lib/formats/raw/sigproc_writer.ts";
import { roundsOf } from "../../../lib/search/engines/builtin/budget.ts";
import { splitPass } from "../../../lib/search/planning/dm_plan.ts";
import { builtinEngine } from "../../../lib/search/engines/builtin/engine.ts";
import {
  DEFAULT_SIMULATION,
  simulateCounts,
} from "../../../lib/search/simulation/simulated_file.ts";
import { assertNear } from "../../support/assertions.ts";
import { toFoldSpec } from "../../../lib/search/engines/builtin/fold_files.ts";
import { dopplerOf } from "../../../lib/search/engines/builtin/frame.ts";
import { makeHome } from "../../support/home.ts";
import { publicDataTest, publicFile, test } from "../../support/tiers.ts";
import { fileAt, LIMITS, METHODS, openEngine, PLAN, searchAll } from "./support.ts";

const SMALL = { ...DEFAULT_SIMULATION, numChannels: 32, sampleTimeS: 1e-3, numSamples: 12_345 };
const PULSAR = { periodS: 0.0913, dm: 200, snr: 25, widthS: 0.005 };

async function rawSource(path) {
  return { file: fileAt(path), observation: await readObservation(path) };
}

/** `edit(count, sample, channel)` changes the simulated counts; channel 0 is the top. */
async function simulated(home, changes, edit = (count) => count) {
  const observation = { ...SMALL, ...changes };
  const { numChannels } = observation;
  const next = simulateCounts(observation);
  const path = home.path("data", `${crypto.randomUUID()}.fil`);
  await writeFilterbank(
    path,
    observation,
    (first, count) =>
      next(count).map((value, at) =>
        edit(value, first + Math.floor(at / numChannels), at % numChannels)
      ),
  );
  return await rawSource(path);
}

test("a pulsar and a last-moment burst are found, downsampled or not, and the pulsar folds", async () => {
  await using home = await makeHome();
  const signals = [PULSAR, { timeS: 12.2, dm: 200, snr: 20, widthS: 0.008 }];
  const source = await simulated(home, { signals, numChannels: 67, channelWidthMhz: 2 });
  await using session = await openEngine(home.dir, source);
  for (const downsample of [1, 4]) {
    const hits = await searchAll(session, [{ dmLow: 0, dmStep: 50, numDms: 9, downsample }]);
    const [[hit], [pulse]] = [hits.periodic, hits.pulses];
    assert.deepEqual([hit.dm, pulse.dm], [200, 200]);
    assert.ok(Math.abs(hit.frequencyHz * PULSAR.periodS - 1) < 3e-4, `${hit.frequencyHz}`);
    assert.ok(Math.abs(pulse.timeS - 12.2) < 0.003 && pulse.sigma > 15, JSON.stringify(pulse));
  }
  const request = {
    ...{ dm: 200, frequencyHz: 1 / PULSAR.periodS, numBins: 32, startFraction: 0, endFraction: 1 },
    ...{ frequencyDerivativeHzS: 0, frequencySecondDerivativeHzS2: 0 },
  };
  const [right, none, wrong] = await session.fold([
    { ...request, name: "right" },
    { ...request, name: "none", endFraction: 0.001 },
    { ...request, name: "wrong", frequencyHz: 7.77 },
  ]);
  const chi2 = async ({ pfdPath }) => bestProfile(await readPfd(pfdPath)).reducedChi2;
  assert.ok(await chi2(right) > 14, `${await chi2(right)}`);
  assert.ok(await chi2(wrong) < 2.2, `${await chi2(wrong)}`);
  assert.match(none.failure, /fewer samples/);
});

test("a fold of an hour follows a pulsar that is steady at the barycentre", () => {
  const position = { raDeg: 180, decDeg: 0 };
  const source = { ...SMALL, position, frame: "topocentric", numSamples: 3_600_000 };
  const doppler = dopplerOf(source, "barycentric");
  const request = { frequencyHz: 700, frequencyDerivativeHzS: 0, startFraction: 0, endFraction: 1 };
  const { frequencyHz, frequencyDerivativeHzS: drift } = toFoldSpec(request, source, doppler);
  // Near transit the site's acceleration is 0.026 m/s^2, away from the source.
  assert.ok(Math.abs(drift / (-700 * 0.026 / 3e8) - 1) < 0.25, `${drift}`);
  for (const at of [0, 0.5, 1]) {
    const seenHz = 700 / doppler({ startFraction: at, endFraction: at });
    assert.ok(Math.abs(frequencyHz + drift * 3600 * at - seenHz) < 0.05 / 3600);
  }
});

test("zapped bands are blank, and each segment is searched alone", async () => {
  await using home = await makeHome();
  const source = await simulated(
    home,
    {},
    (count, sample) =>
      count + Math.sin(2 * Math.PI * 0.05 * sample) + (sample < 4000 ? Math.sin(sample) : 0),
  );
  const passes = [1, 3].map((numSegments) => ({ zmax: 0, wmax: 0, numHarmonics: 4, numSegments }));
  await using session = await openEngine(home.dir, source, {
    plan: { methods: { ...PLAN.methods, fourier: { ...PLAN.methods.fourier, passes } } },
    zapped: [{ frequencyHz: 50, widthHz: 4, isBarycentric: false }],
  });
  const { periodic } = await searchAll(session, [{ dmLow: 0, dmStep: 1, numDms: 1 }]);
  const strong = periodic.filter((hit) => hit.power > 40);
  assert.deepEqual(
    strong.map((hit) => [hit.frequencyHz.toFixed(0), hit.startFraction, hit.endFraction]),
    [["159", 0, 1 / 3], ["159", 0, 1]],
  );
});

test("dropouts and padding give no event", async () => {
  await using home = await makeHome();
  const isBlank = (sample) =>
    sample > 12_100 || (sample > 3300 && sample < 5200) || sample % 2777 < 5;
  const source = await simulated(
    home,
    { signals: [PULSAR] },
    (count, sample) => isBlank(sample) ? 0 : count,
  );
  await using session = await openEngine(home.dir, source);
  const hits = await searchAll(session, [{ dmLow: 0, dmStep: 200, numDms: 3, downsample: 2 }]);
  assert.deepEqual(hits.pulses, []);
  assert.ok(Math.abs(hits.periodic[0].frequencyHz * PULSAR.periodS - 1) < 3e-4);
});

test("constant data, a vanished file, a time limit and a cancel each end the search", async () => {
  await using home = await makeHome();
  const constant = await simulated(home, {}, () => 7);
  await assert.rejects(openEngine(home.dir, constant), /constant or masked in every channel/);

  const source = await simulated(home, {});
  const many = [{ dmLow: 0, dmStep: 1, numDms: 250 }];
  await using late = await openEngine(home.dir, source, {
    limits: { ...LIMITS, timeoutSeconds: 0 },
  });
  await assert.rejects(searchAll(late, many), { code: "TIME_LIMIT" });

  const controller = new AbortController();
  await using cancelled = await openEngine(home.dir, source, { signal: controller.signal });
  const hooks = { onDone: assert.fail, onProgress: () => controller.abort(new Error("cancelled")) };
  await assert.rejects(
    cancelled.searchDms([{ ...many[0], downsample: 1, methods: METHODS }], hooks),
    /cancelled/,
  );

  await Deno.remove(source.file.path);
  await assert.rejects(openEngine(home.dir, source), { code: "FILE_NOT_FOUND" });
});

test("an 8 GB file is planned within 2 GB, and read four times at most whatever the DMs", () => {
  const limits = { ...LIMITS, cpus: 8, memoryMb: 2048 };
  const passes = [{ zmax: 50, wmax: 0, numHarmonics: 8, numSegments: 1 }];
  const methods = { ...PLAN.methods, fourier: { ...PLAN.methods.fourier, passes } };
  for (const numChannels of [256, 1024, 4096]) {
    const band = { numChannels, channelWidthMhz: 200 / numChannels, sampleTimeS: 64e-6 };
    const source = { ...SMALL, ...band, numSamples: 2 ** 33 / numChannels };
    for (const numDms of [100, 1000, 5000]) {
      const pass = { dmLow: 0, dmStep: 0.1, numDms, downsample: 1, methods: METHODS };
      const most = builtinEngine.dmsPerBatch(source, { ...PLAN, methods }, pass, limits);
      const batches = splitPass(pass, most).map((part) => ({ ...pass, ...part }));
      const plan = { ...PLAN, methods, batches };
      const { memoryMb, diskBytes } = builtinEngine.estimate(source, plan, limits);
      assert.ok(memoryMb <= 2048, `${numChannels} channels: ${memoryMb}`);
      const { length } = roundsOf(source, plan, limits);
      assert.ok(length <= 4 && length * diskBytes >= 2 * numDms * source.numSamples, `${length}`);
    }
  }
});

publicDataTest("a real burst is the only event, also in a file that ends in zeros", async () => {
  await using home = await makeHome();
  for (const name of ["fil/28.fil", "psrfits/28.fits"]) {
    await using session = await openEngine(home.dir, await rawSource(publicFile(name)));
    const batches = [{ dmLow: 75.3, dmStep: 80, numDms: 8 }];
    const { pulses } = await searchAll(session, batches);
    assert.equal(pulses.length, 1, JSON.stringify(pulses));
    assertNear(pulses[0].timeS, 2.029, 0.002);
    assertNear(pulses[0].sigma, 16, 1.5);
  }
});
