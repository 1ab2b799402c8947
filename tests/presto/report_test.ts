import assert from "node:assert/strict";
import { readBundle } from "../report/support.ts";
import { assertNear } from "../support/assertions.ts";
import { startPrestoServer } from "../support/server.ts";
import { prestoTest } from "../support/tiers.ts";

prestoTest("a chain of real runs is reported and logged as one workflow", async () => {
  await using server = await startPrestoServer();
  const signals = [
    { periodS: 0.0371234, dm: 50, snr: 25, widthS: 0.004 },
    { timeS: 4, dm: 50, snr: 15, widthS: 0.003 },
  ];
  const input_file = await server.home.simulate("one.fil", { signals, numSamples: 2 ** 16 });
  const run_ids = [];
  async function run(tool, args) {
    const done = await server.run(tool, { ...args, workflow_run_id: "20260101T000000Z-CHAINS" });
    run_ids.push(done.run_id);
    return done;
  }
  await run("rfifind", { input_file });
  const plan = { dm_low: 45, dm_step: 5, num_dms: 2, num_subbands: 16 };
  const series = await run("prepsubband", { input_file, ...plan });
  const input_files = series.result.dat_files.map(series.product);
  await run("single_pulse_search", { input_files, threshold: 7 });
  const accel_files = [];
  for (const name of input_files) {
    const fft = await run("realfft", { input_file: name });
    const options = { zmax: 0, sigma: 6 };
    const found = await run("accelsearch", {
      input_file: fft.product(fft.result.fft_file),
      ...options,
    });
    accel_files.push(found.product(found.result.accel_file));
  }
  const survivors = (await run("sifting", { accel_files })).result.surviving_candidates;
  const { accel_file, candidate_number } = survivors.find(({ period_ms }) => period_ms < 100);
  await run("prepfold", { input_file, accel_file, candidate_number });

  const result = await server.call("generate_modern_report_bundle", {
    run_ids,
    input_file,
    wants_report: true,
  });
  assert.deepEqual([result.status, result.warnings], ["success", []]);
  const { summary, rows, text } = await readBundle(result);
  assert.equal(summary.dm_trials, 2);
  assert.equal(summary.observation.central_freq_mhz, 1406);
  assert.equal(summary.rfi_summary.available, true);
  assert.equal(summary.candidate_counts.folded, 1);
  assert.equal(summary.candidate_counts.periodic, survivors.length);
  assert.ok(rows.every((row) => row.input_file === "one.fil"));
  const [fold] = rows.filter((row) => row.candidate_type === "folded");
  assertNear(Number(fold.period_sec), 0.0371234, 1e-5);
  assert.equal(fold.visual_artifact_path, "visuals/fold-0001.png");
  const bursts = rows.filter((row) => row.time_sec && !row.duplicate_of);
  assert.equal(bursts.length, 1);
  assertNear(Number(bursts[0].time_sec), 4, 0.02);
  assert.match(bursts[0].waterfall_png_path, /^waterfalls\/sp-/);
  const page = await text("report.html");
  const manifest = await server.call("get_run_manifest", { run_id: run_ids[0] });
  assert.ok(page.includes("rfifind -blocks") && page.includes(manifest.image_id ?? ""));

  const folder = server.home.path("logs/runs/20260101T000000Z-CHAINS");
  const commands = await Deno.readTextFile(`${folder}/presto_commands.jsonl`);
  const [first] = commands.trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual([first.command_name, first.return_code], ["rfifind", 0]);
  assert.match(await Deno.readTextFile(`${folder}/${first.stdout_path}`), /RFI instances/);
  assert.match(await Deno.readTextFile(`${folder}/artifacts.jsonl`), /rfi_rfifind\.mask/);
});
