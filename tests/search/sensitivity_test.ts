import assert from "node:assert/strict";
import { readJson } from "../../lib/files.ts";
import { sha256OfFile } from "../../lib/hashing.ts";
import { batchesNear, CopyContents } from "../../lib/search/sensitivity/injections.ts";
import { RecoveryModel } from "../../lib/search/sensitivity/recovery_model.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { assertNear } from "../support/assertions.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";

test("adaptive trials find a known threshold, near the first guess or far from it", () => {
  const random = new Random(1);
  for (const needed of [8, 45]) {
    const model = new RecoveryModel();
    for (let trial = 0; trial < 40; trial++) {
      const snr = model.nextSnr(trial % 2 ? 0.9 : 0.5);
      model.add(snr, snr * (1 + 0.1 * random.gaussian()) > needed);
    }
    for (const [share, truth] of [[0.5, needed], [0.9, needed / (1 - 0.1282)]]) {
      const { value, low, high } = model.threshold(share);
      assertNear(value, truth, 0.15 * truth);
      assert.ok(low < truth && truth < high, `${truth} is outside ${low} to ${high}`);
    }
  }
});

test("trials that all end alike give a bound and no value", () => {
  const [missed, found] = [new RecoveryModel(), new RecoveryModel()];
  for (let trial = 0; trial < 10; trial++) {
    missed.add(20, false);
    found.add(20, true);
  }
  const [above, below] = [missed.threshold(0.5), found.threshold(0.5)];
  assert.deepEqual([above.value, above.high, below.value, below.low], [null, null, null, null]);
  assert.ok(above.low > 20 && below.high < 20);
});

test("a copy is searched at each grid's own nearest trials, and at zero", () => {
  const batches = [
    { name: "a", dmLow: 0, dmStep: 1, numDms: 50, downsample: 1, methods: ["fourier"] },
    { name: "b", dmLow: 50, dmStep: 2, numDms: 25, downsample: 2, methods: ["fourier"] },
    { name: "c", dmLow: 0, dmStep: 20, numDms: 6, downsample: 8, methods: ["fast_folding"] },
  ];
  const near = batchesNear(batches, [49.4], "x");
  assert.deepEqual(near.map(({ dmLow, numDms, downsample }) => [dmLow, numDms, downsample]), [
    [0, 1, 1],
    [48, 2, 1],
    [50, 1, 2],
    [0, 4, 8],
  ]);
});

test("pulsars that share a copy are too far apart for accelsearch to drop one", () => {
  const observation = { numSamples: 2 ** 15, sampleTimeS: 0.001 };
  const plan = {
    methods: { fourier: { minHz: 1, maxHz: 500 } },
    batches: [{ dmLow: 0, dmStep: 1, numDms: 101 }],
    dmRange: { low: 0, high: 100 },
  };
  const copy = new CopyContents(observation, plan, new Random(1), {
    frequenciesHz: [],
    timesS: [],
  });
  const target = { periodS: 0.1, dm: 20, dutyCycle: 0.05, accelerationMS2: 0 };
  for (let at = 0; at < 6; at++) copy.add(target, 12);
  const bins = copy.pulsars.map(({ periodS }) => 32.768 / periodS).sort((a, b) => a - b);
  assert.ok(bins.length > 1 && bins.slice(1).every((bin, at) => bin - bins[at] > 15), `${bins}`);
});

test("measure_sensitivity covers bursts, scattering and acceleration", async () => {
  await using server = await startServer();
  const grid = { numChannels: 16, channelWidthMhz: 10, sampleTimeS: 0.001, numSamples: 2 ** 14 };
  const input_file = await server.home.simulate("noise.fil", grid);
  const search = { input_file, engine: "builtin", dm_high: 100, zmax: 0, dry_run: true };
  const { run_id } = await server.run("search", search);
  const measure = (args) =>
    server.run("measure_sensitivity", { run_id, dms: [60], trials: 4, sefd_jy: 20, ...args });

  const sources = { periods_s: [0.03], burst_widths_s: [0.005], snrs: [3, 16] };
  const [plain, scattered] = [
    await measure(sources),
    await measure({ ...sources, scattering_s: 0.01 }),
  ];
  for (const { result: { points, bursts } } of [plain, scattered]) {
    assert.deepEqual([...points, ...bursts].map(({ recovered }) => recovered), [2, 2]);
  }
  const trials = await readJson(plain.hostPath(plain.result.burst_injections_file));
  assert.deepEqual(trials.map(({ verdict }) => verdict === "strong"), [false, true, false, true]);
  // The radiometer equation, for a Gaussian pulse whose matched boxcar is 1.5 FWHM wide.
  const jyMsPerSnr = 20_000 * Math.sqrt(1.505 * Math.hypot(0.005, 0.0013) / (2 * 160e6));
  const [cheap, dear] = [plain, scattered].map(({ result: { bursts: [point] } }) =>
    point.fluence_50_jy_ms.value / point.snr_50.value
  );
  assertNear(cheap, jyMsPerSnr, 0.04 * jyMsPerSnr);
  assert.ok(dear > 1.6 * cheap, `${dear} against ${cheap}`);

  // It drifts by 9 bins, which a search with zmax 0 cannot follow.
  const { result } = await measure({ periods_s: [0.01], acceleration_m_s2: 1e5, snrs: [10] });
  assert.deepEqual([result.points[0].recovered, result.bursts], [0, []]);
  assert.match(result.method, /accelerated by ±100000 m/);
});

test("measure_sensitivity follows the search's settings and leaves the data alone", async () => {
  await using server = await startServer();
  const grid = { numChannels: 16, channelWidthMhz: 10, sampleTimeS: 0.001, numSamples: 2 ** 16 };
  const input_file = await server.home.simulate("noise.fil", grid);
  const path = server.home.path("data", input_file);
  const before = await sha256OfFile(path);
  const search = (more) => server.run("search", { input_file, engine: "builtin", ...more });
  const { run_id } = await search({ mode: "periodic", dm_high: 100 });
  const args = { periods_s: [0.1, 0.002], dms: [60], trials: 24, sefd_jy: 20 };
  const measured = await server.run("measure_sensitivity", { run_id, ...args });
  const [{ snr_50, snr_90, flux_50_mjy, injected }, tooFast] = measured.result.points;
  assert.deepEqual([injected, tooFast.injected, tooFast.snr_50.value], [24, 0, null]);
  assert.match(measured.warnings.join(), /0.002 s at DM 60 was not measured/);
  assert.ok(6.5 < snr_50.value && snr_50.value < snr_90.value && snr_50.value < 11, snr_50.value);
  // The radiometer equation, for a Gaussian pulse whose matched boxcar is 1.5 FWHM wide.
  const duty = 1.505 * Math.hypot(0.05, 0.013);
  const mjyPerSnr = 20_000 / Math.sqrt(2 * 160e6 * 65.536) * Math.sqrt(duty / (1 - duty));
  assertNear(flux_50_mjy.value / snr_50.value, mjyPerSnr, 0.04 * mjyPerSnr);
  assert.equal((await readJson(measured.hostPath("injections.json"))).length, 24);
  assert.equal(await sha256OfFile(path), before);

  // Fast folding begins at longer periods, and would find this pulsar at twice its own.
  const oneHarmonic = await search({ numharm: 1, max_period_s: 0.15, dry_run: true });
  const worse = await server.run("measure_sensitivity", { run_id: oneHarmonic.run_id, ...args });
  assert.ok(worse.result.points[0].snr_50.value > 1.3 * snr_50.value);

  const refusal = (given) => server.refusal("measure_sensitivity", { run_id, ...given });
  assert.match(await refusal({ dms: [500] }), /covers DM 0 to 100/);
  assert.match(await refusal({ run_id: measured.run_id }), /is a run of measure_sensitivity/);
  await server.home.simulate("noise.fil", { ...grid, seed: 2 });
  assert.match(await refusal({}), /^INPUT_CHANGED/);
});
