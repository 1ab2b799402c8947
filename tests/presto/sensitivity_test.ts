import assert from "node:assert/strict";
import { readJson } from "../../lib/files.ts";
import { startPrestoServer } from "../support/server.ts";
import { prestoTest } from "../support/tiers.ts";

prestoTest("PRESTO recovers the bright injections and not the faint ones", async () => {
  await using server = await startPrestoServer();
  const grid = { numChannels: 16, channelWidthMhz: 10, sampleTimeS: 0.001, numSamples: 2 ** 15 };
  const input_file = await server.home.simulate("noise.fil", grid);
  const { run_id } = await server.run("search", { input_file, zmax: 0, dry_run: true });
  const args = {
    run_id,
    periods_s: [0.2],
    burst_widths_s: [0.005],
    dms: [100],
    trials: 4,
    snrs: [2, 20],
  };
  const measured = await server.run("measure_sensitivity", args);
  const injections = await readJson(measured.hostPath("injections.json"));
  assert.deepEqual(injections.map(({ verdict }) => verdict === "strong"), [
    false,
    true,
    false,
    true,
  ]);
  assert.equal(measured.result.bursts[0].recovered, 2);
  const manifest = await server.call("get_run_manifest", { run_id: measured.run_id });
  assert.deepEqual(manifest.parent_runs, [run_id]);
  assert.ok(manifest.presto_version);
});
