import assert from "node:assert/strict";
import { assertNear } from "../support/assertions.ts";
import { assertPng, viewOf } from "../support/pictures.ts";
import { startPrestoServer } from "../support/server.ts";
import { prestoPublicDataTest, prestoTest } from "../support/tiers.ts";

const BURSTS = [
  { timeS: 3.2, dm: 120, snr: 25, widthS: 0.004 },
  { timeS: 9.7, dm: 60, snr: 14, widthS: 0.002 },
];
const UNDISPERSED = { timeS: 6, dm: 0, snr: 30, widthS: 0.003 };

prestoTest("bursts are grouped, cut out and drawn, and interference is set aside", async () => {
  await using server = await startPrestoServer();
  const raw_file = await server.home.simulate("bursts.fil", {
    numSamples: 48_000,
    signals: [...BURSTS, UNDISPERSED],
  });
  const plan = { dm_low: 0, dm_step: 10, num_dms: 18, num_subbands: 64 };
  const series = await server.run("prepsubband", { input_file: raw_file, ...plan });
  const dat_files = series.result.dat_files.map(series.product);
  const found = await server.run("single_pulse_search", { input_files: dat_files, threshold: 6 });
  assert.doesNotMatch(found.warnings.join(), /Widths over/);
  const singlepulse_files = found.result.singlepulse_files.map(found.product);
  const inf_file = found.product(found.result.inf_files[0]);

  const grouped = await server.run("rrattrap", { singlepulse_files, inf_file });
  const ranks = grouped.result.top_groups.map(({ rank, dm }) => [rank, dm]);
  assert.deepEqual(ranks.filter(([rank]) => rank !== 2), [[6, 120], [6, 60]]);

  const groups_file = grouped.product(grouped.result.groups_file);
  const cut = await server.run("make_spd", { raw_file, groups_file, singlepulse_files });
  assert.equal(cut.result.spd_files.length, 2);
  for (const [at, burst] of cut.result.bursts.entries()) {
    assertNear(burst.time_s, BURSTS[at].timeS, 0.001, "time");
    assertNear(burst.snr_in_raw_data, BURSTS[at].snr, 4, "S/N");
  }
  const input_spd = cut.product(cut.result.spd_files[0]);
  const drawn = await server.run("plot_spd", { input_spd, singlepulse_files });
  assertPng(await Deno.readFile(drawn.hostPath(drawn.result.png_file)));
  assertNear(Number(/peaks at DM ([\d.]+\d)/.exec(drawn.result.notes.join())[1]), 120, 4, "DM");

  const whole = await server.run("single_pulse_diagnostic", {
    ...{ dat_files, inf_file, raw_file },
    ...{ threshold: 6, max_spd_plots: 1, max_width_s: 0.5 },
  });
  assert.match(whole.warnings.join(), /Widths over 0.0768 s/);
  assert.doesNotMatch(whole.warnings.join(), /differ in start time/);
  assert.deepEqual(
    whole.result.stages.map(({ stage, status }) => `${stage} ${status}`),
    ["single_pulse_search", "rrattrap", "make_spd", "plot_spd"].map((name) => `${name} SUCCESS`),
  );
  assert.deepEqual(whole.result.bursts, cut.result.bursts);
  assert.equal(whole.result.plot_pngs.length, 1);
  assert.match((await viewOf(server, { file: whole.result.spd_files[1] })).text, /DM 60 /);

  const runsBefore = await server.call("list_runs");
  const converted = await viewOf(server, { file: found.product(found.result.ps_file) });
  assert.match(converted.text, /first page/);
  assert.deepEqual(await server.call("list_runs"), runsBefore);

  const short = await server.home.simulate("short.fil", { numSamples: 4800 });
  const failed = await server.call("single_pulse_diagnostic", {
    ...{ dat_files: dat_files.slice(11, 14), inf_file, raw_file: short },
    background: false,
  });
  assert.equal(failed.status, "FAILED");
  assert.match(failed.error, /beyond the end of "short.fil"/);
  assert.deepEqual(failed.result.stages.map(({ status }) => status), [
    "SUCCESS",
    "SUCCESS",
    "FAILED",
  ]);
});

prestoPublicDataTest("the burst of 28.fits is grouped and drawn at DM 475", async () => {
  await using server = await startPrestoServer();
  const raw_file = await server.home.copyPublic("psrfits/28.fits");
  const plan = { dm_low: 445, dm_step: 5, num_dms: 13, num_subbands: 336 };
  const series = await server.run("prepsubband", { input_file: raw_file, ...plan });
  const dat_files = series.result.dat_files.map(series.product);
  const inf_file = dat_files[0].replace(/dat$/, "inf");
  const { result } = await server.run("single_pulse_diagnostic", { dat_files, inf_file, raw_file });
  const [burst] = result.bursts;
  assert.deepEqual([burst.rank, burst.dm], [6, 475]);
  assertNear(burst.time_s, 2.0289, 0.002);
  assert.ok(burst.snr_in_raw_data > 13);
});
