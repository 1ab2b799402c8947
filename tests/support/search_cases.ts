// What a search must find, on either engine.
import assert from "node:assert/strict";
import { SPEED_OF_LIGHT_M_S } from "../../lib/signal/constants.ts";
import { assertNear } from "./assertions.ts";
import { pulseAt, SERIES_INF, writeSeries } from "./series.ts";
import { NEEDS_PUBLIC_DATA, testWith } from "./tiers.ts";

export const INTERFERENCE = {
  loudChannel: { channel: 10, gain: 6 },
  mains: { frequencyHz: 60, amplitude: 0.05 },
};
const SHORT = { numSamples: 2 ** 16, numChannels: 32, channelWidthMhz: 8 };

export function strongOf({ result }, type) {
  return result.candidates.filter((c) =>
    c.verdict === "strong" && (!type || c.candidate_type === type)
  );
}

export function onlyStrong(envelope, type) {
  const strong = strongOf(envelope, type);
  assert.equal(strong.length, 1, JSON.stringify(envelope.result.candidates.slice(0, 6), null, 1));
  return strong[0];
}

export function declareSearchCases({ engine, needs, start, noiseSeeds }) {
  const searchTest = (name, more, body) =>
    testWith({ ...needs, ...more }, `${engine}: ${name}`, async () => {
      await using server = await start();
      await body((args) => server.run("search", { engine, ...args }), server.home, server);
    });

  for (const name of ["fil/28.fil", "psrfits/28.fits"]) {
    searchTest(`${name} gives FRB 180417 alone`, NEEDS_PUBLIC_DATA, async (search, home) => {
      const found = await search({
        input_file: await home.copyPublic(name),
        dm_low: 400,
        dm_high: 550,
      });
      const burst = onlyStrong(found);
      assertNear(burst.dm, 475, 6);
      assertNear(burst.time_sec, 2.029, 0.002);
      assertNear(burst.snr_or_sigma, 16, 2);
    });
  }

  searchTest(
    "tutorial.fil gives 0.25 s at DM 30 alone",
    NEEDS_PUBLIC_DATA,
    async (search, home) => {
      const found = await search({
        input_file: await home.copyPublic("fil/tutorial.fil"),
        dm_high: 60,
      });
      const pulsar = onlyStrong(found);
      assertNear(pulsar.period_sec, 0.25, 1e-4);
      assertNear(pulsar.dm, 30, 5);
    },
  );

  searchTest("a real time series gives 163.7 ms alone", NEEDS_PUBLIC_DATA, async (search, home) => {
    await home.copyPublic("timeseries/GBT_J1807-0847.inf");
    const found = await search({
      input_file: await home.copyPublic("timeseries/GBT_J1807-0847.dat"),
    });
    const pulsar = onlyStrong(found);
    assertNear(pulsar.period_sec, 0.16371, 3e-5);
    if (engine === "presto") assert.match(pulsar.known_source, /1807-0847|1804-08/);
    else assert.match(found.warnings.join(), /No pulsar catalogue was checked/);
  });

  searchTest(
    "a SIGPROC series is searched at its own DM",
    NEEDS_PUBLIC_DATA,
    async (search, home) => {
      const input_file = await home.copyPublic("timeseries/GBT_J1807-0847.tim");
      const pulsar = onlyStrong(await search({ input_file, zmax: 0, max_folds: 2 }));
      assertNear(pulsar.period_sec, 0.16371, 3e-5);
      assertNear(pulsar.dm, 112.38, 0.01);
    },
  );

  searchTest(
    "in a time series, a step and sparse counts are no bursts",
    {},
    async (search, home) => {
      const strongTimes = async (name, change) => {
        const input_file = await writeSeries(home, name, { numSamples: 2 ** 14, signal: () => 0 });
        const samples = new Float32Array(
          (await Deno.readFile(home.path("data", input_file))).buffer,
        );
        const sorted = samples.toSorted();
        const [level, noise] = [sorted[2 ** 13], sorted[13784] - sorted[2 ** 13]];
        const changed = samples.map((value, at) => change((value - level) / noise, at));
        await home.write(input_file, new Uint8Array(changed.buffer));
        const found = await search({ input_file, mode: "single_pulse" });
        return strongOf(found).map((c) => Math.round(c.time_sec / SERIES_INF.sampleTimeS / 100));
      };
      const stepAndBurst = (value, at) => value + 6 * (at > 9100) + 7 * (Math.abs(at - 4000) < 3);
      assert.deepEqual(await strongTimes("step", stepAndBurst), [40]);
      const ofCounts = strongTimes("counts", (value) => Number(value > 2.5));
      if (engine === "presto") await assert.rejects(ofCounts, /stretches with no noise/);
      else assert.deepEqual(await ofCounts, []);
    },
  );

  searchTest("a dropout in a time series is named, and is no burst", {}, async (search, home) => {
    const signal = (timeS) => pulseAt(timeS / 0.1537, 0.04);
    const radio = { ...SERIES_INF.radio, dm: 56.7123454 };
    const input_file = await writeSeries(home, "cut", { numSamples: 2 ** 14, signal, radio });
    const bytes = await Deno.readFile(home.path("data", input_file));
    await home.write(input_file, bytes.fill(0, 4 * 6000, 4 * 10096));
    const found = await search({ input_file, zmax: 0, max_folds: 2 });
    assertNear(onlyStrong(found).period_sec, 0.1537, 1e-4);
    assert.equal(found.result.coverage.pct_masked, 25);
    assert.equal(found.result.coverage.num_dms, 1);
  });

  searchTest(
    "a pulsar and a late burst are found under interference",
    {},
    async (search, home, server) => {
      const pulsar = { periodS: 0.0537, dm: 42, snr: 20, widthS: 0.003 };
      const burst = { timeS: 16.3, dm: 75, snr: 12, widthS: 0.004 };
      const input_file = await home.simulate("both.fil", {
        ...SHORT,
        ...INTERFERENCE,
        signals: [pulsar, burst],
      });
      const par =
        "PSRJ J1234+5645\nRAJ 12:34:00\nDECJ 56:45:00\nF0 9.31099\nDM 42.5\nPEPOCH 60000\n";
      const found = await search({
        input_file,
        dm_high: 100,
        par_files: [await home.write("a.par", par)],
      });
      const [periodic, pulse] = [onlyStrong(found, "periodic"), onlyStrong(found, "single_pulse")];
      assertNear(periodic.period_sec, pulsar.periodS, 2e-5);
      assertNear(periodic.dm, pulsar.dm, 2);
      assertNear(periodic.snr_or_sigma, pulsar.snr, 4);
      assert.equal(periodic.acceleration_m_s2, 0);
      assert.equal(periodic.known_source, "J1234+5645");
      assert.match(periodic.reasons.join(), /harmonic 2/);
      assertNear(pulse.time_sec, burst.timeS, 0.004);
      assertNear(pulse.dm, burst.dm, 6);
      assertNear(found.result.coverage.seconds_searched, 16.777, 0.001);
      assertNear(found.result.coverage.pct_masked, 100 / 32, 3);
      assert.equal(found.result.engine, engine);
      const { candidates } = await server.call("list_candidates", {
        run_id: found.run_id,
        verdict: "interference",
      });
      assert.match(candidates[0].reasons[0], /60 Hz mains/);
    },
  );

  searchTest(
    "a 5 ms pulsar that drifts 20 bins is found, with its acceleration",
    {},
    async (search, home) => {
      const grid = { numChannels: 16, numSamples: 2 ** 17, sampleTimeS: 256e-6 };
      const [periodS, lengthS] = [0.005, grid.numSamples * grid.sampleTimeS];
      const perBin = SPEED_OF_LIGHT_M_S * periodS / lengthS ** 2;
      const signals = [{ periodS, accelerationMS2: 20 * perBin, dm: 30, snr: 25, widthS: 0.0008 }];
      const input_file = await home.simulate("binary.fil", { ...grid, signals });
      const pulsar = onlyStrong(await search({ input_file, dm_low: 24, dm_high: 36 }));
      assertNear(pulsar.acceleration_m_s2, 20 * perBin, perBin, "acceleration");
      assertNear(pulsar.frequency_hz, 1 / periodS, 1 / lengthS, "the frequency at the middle");
      assertNear(pulsar.dm, 30, 2);
    },
  );

  searchTest(
    "a pulsar keeps what the good data of a faulty file hold",
    {},
    async (search, home) => {
      const [numChannels, numSamples] = [32, 12_000];
      const grid = { ...SHORT, numSamples, sampleTimeS: 1e-3, bitsPerSample: 32 };
      const signals = [{ periodS: 0.0891, dm: 71, snr: 30, widthS: 0.005 }];
      const input_file = await home.simulate("faulty.fil", { ...grid, signals });
      const bytes = await Deno.readFile(home.path("data", input_file));
      const values = new Float32Array(bytes.slice(-4 * numChannels * numSamples).buffer);
      values.fill(1000, 0, values.length / 2);
      [values[values.length - 9], values[values.length - 90_000]] = [NaN, 3e38];
      bytes.set(new Uint8Array(values.buffer), bytes.length - values.byteLength);
      await home.write(input_file, bytes);
      const found = await search({ input_file, dm_low: 60, dm_high: 80, zmax: 0, max_folds: 1 });
      assertNear(onlyStrong(found).snr_or_sigma, 30 * Math.SQRT1_2, 3);
      assert.match(found.warnings.join(), /Cleaning took 50%.*saturation/);
    },
  );

  searchTest(
    `${noiseSeeds} seeds of noise and interference give nothing strong`,
    {},
    async (search, home) => {
      for (let seed = 101; seed < 101 + noiseSeeds; seed++) {
        const input_file = await home.simulate("noise.fil", { ...SHORT, ...INTERFERENCE, seed });
        assert.deepEqual(strongOf(await search({ input_file, dm_high: 100 })), [], `seed ${seed}`);
      }
    },
  );

  searchTest(
    "a stopped search resumes to the candidates of an unbroken one",
    {},
    async (search, home, server) => {
      const signals = [{ periodS: 0.0213, dm: 150, snr: 18, widthS: 0.003 }, {
        timeS: 3,
        dm: 9,
        snr: 15,
        widthS: 0.001,
      }];
      const args = {
        input_file: await home.simulate("a.fil", { ...SHORT, signals }),
        dm_high: 200,
        zmax: 0,
      };
      const unbroken = await search(args);
      const { run_id } = await server.call("search", { engine, ...args, background: true });
      const firstBatch = home.path("runs", run_id, "checkpoint", "dms-0001.json");
      while (!await Deno.stat(firstBatch).catch(() => null)) {
        assert.equal(
          (await server.call("wait_for_run", { run_id, timeout_s: 0.01 })).status,
          "RUNNING",
        );
      }
      assert.equal((await server.call("cancel_run", { run_id })).error_code, "CANCELLED");
      assert.match(
        await server.refusal("list_candidates", { run_id }),
        /^NO_CANDIDATES: .*resume_run_id/,
      );

      // What is damaged is made again.
      await Deno.writeTextFile(firstBatch, '{"version":3,"value":{}}');
      await Deno.writeTextFile(firstBatch.replace("dms-0001", "plan"), '{"version":1,"value":{}}');
      await Deno.writeTextFile(
        home.path("runs", run_id, "artifacts", "search_rfifind.mask"),
        "cut",
      );
      const original = await Deno.readFile(home.path("data", "a.fil"));
      await home.write("a.fil", original.with(5000, original[5000] ^ 1));
      assert.match(
        await server.refusal("search", { resume_run_id: run_id }),
        /^INPUT_CHANGED: "a.fil"/,
      );
      await home.write("a.fil", original);

      assert.match(
        await server.refusal("search", { resume_run_id: run_id, dry_run: true }),
        /^INVALID_ARGUMENT: .*dry run/,
      );
      const resumed = await server.run("search", { resume_run_id: run_id, dm_high: 300, zmax: 0 });
      assert.match(resumed.warnings.join(), /ignores dm_high\./);
      assert.match(resumed.warnings.join(), /checkpoints were damaged were done again/);
      assert.equal(resumed.run_id, run_id);
      assert.equal(strongOf(resumed).length, 2);
      assert.deepEqual(resumed.result.candidates, unbroken.result.candidates);
      assert.deepEqual(resumed.result.coverage, unbroken.result.coverage);
    },
  );
}
