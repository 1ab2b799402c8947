import assert from "node:assert/strict";
import { assertNear } from "../support/assertions.ts";
import { simulatePartly } from "../support/partial_signal.ts";
import { viewOf } from "../support/pictures.ts";
import { pulseAt, writeSeries } from "../support/series.ts";
import { startPrestoServer } from "../support/server.ts";
import { prestoPublicDataTest, prestoTest } from "../support/tiers.ts";

async function searchSeries(server, series, options = {}) {
  const fft = await server.run("realfft", { input_file: series });
  const white = await server.run("rednoise", { input_file: fft.product(fft.result.fft_file) });
  const input_file = white.product(white.result.fft_file);
  return await server.run("accelsearch", { input_file, zmax: 0, ...options });
}

prestoPublicDataTest("a real series goes from realfft to a fold at 163.7 ms", async () => {
  await using server = await startPrestoServer();
  const series = await server.home.copyPublic("timeseries/GBT_J1807-0847.dat");
  await server.home.copyPublic("timeseries/GBT_J1807-0847.inf");
  const found = await searchSeries(server, series, { zmax: 5 });
  assertNear(found.result.top_candidates[0].period_ms, 163.7, 0.05);
  assert.equal(found.result.accel_file, "GBT_J1807-0847_red_ACCEL_6");
  const accel_file = found.product(found.result.accel_cand_file);
  const { result } = await server.run("prepfold", { input_file: series, accel_file });
  assertNear(result.period_s, 0.16371, 0.00005);
  assert.equal(result.dm, 112.3802);
  assert.ok(result.sigma > 50);
  assertNear(result.seconds_folded, 21.47, 0.01);
});

prestoPublicDataTest("tutorial.fil goes from rfifind to a fold at 0.25 s and DM 30", async () => {
  await using server = await startPrestoServer();
  const input_file = await server.home.copyPublic("fil/tutorial.fil");
  const header = await server.run("readfile", { input_file });
  assert.equal(header.result.num_channels, 64);
  assert.equal(header.result.raw_fields["Number of channels"], "64");
  const rfi = await server.run("rfifind", { input_file });
  assert.ok(rfi.result.pct_masked < 5);
  const mask_file = rfi.product(rfi.result.mask_file);
  const plan = { dm_low: 0, dm_step: 15, num_dms: 5, num_subbands: 16 };
  const series = await server.run("prepsubband", { input_file, mask_file, ...plan });
  assert.equal(series.result.frame, "topocentric");
  assert.match(series.warnings.join(), /Not barycentred: .*"Fake"/);
  const accel_files = [];
  for (const name of series.result.dat_files) {
    const found = await searchSeries(server, series.product(name));
    accel_files.push(found.product(found.result.accel_file));
  }
  const [best] = (await server.run("sifting", { accel_files })).result.surviving_candidates;
  assertNear(best.period_ms, 250, 0.2);
  const { accel_file, candidate_number } = best;
  const fold = await server.run("prepfold", {
    input_file,
    mask_file,
    accel_file,
    candidate_number,
  });
  assertNear(fold.result.period_s, 0.25, 0.0002);
  assertNear(fold.result.dm, 30, 5);
  assertNear(fold.result.seconds_folded, 60, 0.2);
});

prestoTest("rednoise takes a name of 16 letters, which aborts that of 5.0.1", async () => {
  await using server = await startPrestoServer();
  const series = { numSamples: 2 ** 15, signal: (timeS) => pulseAt(timeS / 0.1537, 0.04) };
  const found = await searchSeries(server, await writeSeries(server.home, "x".repeat(16), series));
  assert.equal(found.result.accel_file, `${"x".repeat(16)}_red_ACCEL_0`);
  assertNear(found.result.top_candidates[0].period_ms, 153.7, 0.5);
});

prestoTest("prepfold measures a pulsar with errors, and warns of one bright channel", async () => {
  await using server = await startPrestoServer();
  const pulsar = { periodS: 0.0713, dm: 60, snr: 25, widthS: 0.003 };
  const fold = async (signal, isKept) =>
    server.run("prepfold", {
      input_file: await simulatePartly(server.home, [signal], isKept),
      ...{ period_seconds: 0.07131, dm: 57, refine: true, barycenter: "off" },
    });
  const { result, result: { measured }, warnings, product } = await fold(pulsar, () => true);
  assert.equal(measured.verdict, "strong");
  assert.doesNotMatch(warnings.join(), /vetting/);
  assertNear(measured.period_sec, pulsar.periodS, 3 * measured.period_error_sec);
  assertNear(measured.dm, pulsar.dm, 3 * measured.dm_error);
  assertNear(result.epoch_mjd, 60000.25, 1e-8);
  assertNear(measured.epoch_mjd, 60000.25 + result.seconds_folded / 2 / 86400, 1e-6);
  const { text } = await viewOf(server, { file: product(result.pfd_file) });
  assertNear(Number(/DM ([\d.]+)/.exec(text)[1]), result.dm, 0.06);

  const narrow = await fold({ ...pulsar, snr: 300 }, (_, channel) => channel === 7);
  assert.ok(narrow.result.sigma > 5);
  assert.equal(narrow.result.measured.verdict, "interference");
  assert.match(narrow.warnings.join(), /fails vetting/);
});

prestoTest("sifting works with exactly one survivor and with none", async () => {
  await using server = await startPrestoServer();
  const signals = [{ periodS: 0.0371234, dm: 50, snr: 20, widthS: 0.009 }];
  const input_file = await server.home.simulate("one.fil", { signals });
  const plan = { dm_low: 40, dm_step: 10, num_dms: 3, num_subbands: 16 };
  const series = await server.run("prepsubband", { input_file, ...plan });
  const accel_files = [];
  for (const name of series.result.dat_files) {
    const found = await searchSeries(server, series.product(name), { sigma: 6 });
    accel_files.push(found.product(found.result.accel_file));
  }
  const one = (await server.run("sifting", { accel_files })).result;
  assert.equal(one.total_surviving, 1);
  assertNear(one.surviving_candidates[0].period_ms, 37.1234, 0.03);
  const nothing = await searchSeries(server, series.product(series.result.dat_files[0]), {
    sigma: 30,
  });
  assert.equal(nothing.result.cand_count, 0);
  for (
    const args of [{ accel_files, min_num_dms: 4 }, {
      accel_files: [nothing.product(nothing.result.accel_file)],
    }]
  ) {
    assert.deepEqual((await server.run("sifting", args)).result.surviving_candidates, []);
  }
});

for (const name of ["fil/28.fil", "psrfits/28.fits"]) {
  prestoPublicDataTest(`the burst in the short ${name} is not lost`, async () => {
    await using server = await startPrestoServer();
    const input_file = await server.home.copyPublic(name);
    const plan = { dm_low: 470, dm_step: 5, num_dms: 3, num_subbands: 336, barycenter: "off" };
    const series = await server.run("prepsubband", { input_file, ...plan });
    const input_files = series.result.dat_files.map(series.product);
    const [best] = (await server.run("single_pulse_search", { input_files })).result.top_pulses;
    assert.equal(best.dm, 475);
    assertNear(best.time_s, 2.029, 0.003);
    assertNear(best.snr, 16, 2.5);
  });
}

prestoTest("a burst in the last quarter second of an awkwardly named file comes back", async () => {
  await using server = await startPrestoServer();
  const signals = [{ timeS: 8.2, dm: 120, snr: 25, widthS: 0.002 }];
  const input_file = await server.home.simulate("é b.FIL", { signals, numSamples: 33_001 });
  const series = await server.run("prepdata", {
    input_file,
    dm: 120,
    output_prefix: "x".repeat(128),
  });
  assert.equal(series.result.sample_time_s, 256e-6);
  const input_files = [series.product(series.result.dat_file)];
  const [best] = (await server.run("single_pulse_search", { input_files })).result.top_pulses;
  assertNear(best.time_s, 8.2, 0.003);
  assertNear(best.snr, 23.5, 3.5);
});

prestoTest("ddplan gives DDplan.py's passes, with and without subbands", async () => {
  await using server = await startPrestoServer();
  const setup = {
    dm_low: 0,
    dm_high: 500,
    freq_mhz: 1406,
    bw_mhz: 256,
    num_channels: 64,
    sample_time_us: 256,
  };
  const { run_id, result } = await server.run("ddplan", setup);
  const { presto_version } = await server.call("get_run_manifest", { run_id });
  // 5.0.1's formula for smearing ends one pass a trial earlier.
  assert.equal(result.num_dms, presto_version.startsWith("5.0.") ? 279 : 280);
  const subbanded = (await server.run("ddplan", { ...setup, num_subbands: 16 })).result;
  assert.deepEqual(subbanded.passes[0], {
    low_dm: 0,
    dm_step: 0.5,
    dms_per_call: 12,
    num_calls: 13,
    downsamp: 1,
  });
  const input_file = await server.home.simulate("a b/c.fil", { numSamples: 9600 });
  const scripted = await server.run("ddplan", {
    dm_low: 0,
    dm_high: 100,
    input_file,
    num_subbands: 16,
    write_dedisp_script: true,
  });
  assert.match(
    await Deno.readTextFile(scripted.hostPath(scripted.result.dedisp_script)),
    /prepsubband/,
  );
});
