import assert from "node:assert/strict";
import { pulseAt, SERIES_INF, writeSpectrum } from "../support/series.ts";
import { startPrestoServer } from "../support/server.ts";
import { prestoTest } from "../support/tiers.ts";

prestoTest("sifting joins a pulsar's hits in series of unlike lengths", async () => {
  await using server = await startPrestoServer();
  const accel_files = [];
  for (const [dm, numSamples] of [[50, 16_384], [52, 16_800]]) {
    const input_file = await writeSpectrum(server, `pass_DM${dm}`, {
      ...{ numSamples, seed: dm, radio: { ...SERIES_INF.radio, dm } },
      signal: (seconds) => 0.8 * pulseAt(seconds * 26.94, 0.25),
    });
    const found = await server.run("accelsearch", { input_file, zmax: 0, sigma: 6 });
    accel_files.push(found.product(found.result.accel_file));
  }
  const { surviving_candidates } = (await server.run("sifting", { accel_files })).result;
  assert.deepEqual(
    surviving_candidates.map(({ frequency_hz, num_hits }) => [Math.round(frequency_hz), num_hits]),
    [[27, 2]],
  );
});

prestoTest("sifting says what it drops for its period alone", async () => {
  await using server = await startPrestoServer();
  const input_file = await writeSpectrum(server, "fast", {
    ...{ numSamples: 16_384, sampleTimeS: 1e-4 },
    signal: (seconds) => Math.sin(2 * Math.PI * 2500 * seconds),
  });
  const found = await server.run("accelsearch", { input_file, zmax: 0, numharm: 1 });
  const accel_files = [found.product(found.result.accel_file)];
  const { result, warnings } = await server.run("sifting", { accel_files, min_num_dms: 1 });
  assert.equal(result.total_surviving, 0);
  assert.match(warnings.join(), /dropped for periods outside .* the best has 0\.000(4|39)/);
});

prestoTest("prepsubband warns of subbands too wide for its range of DMs", async () => {
  await using server = await startPrestoServer();
  const input_file = await server.home.simulate("a.fil", { numSamples: 4800 });
  const plan = { input_file, dm_low: 0, dm_step: 1, num_dms: 40, barycenter: "off" };
  for (const [num_subbands, isWarned] of [[1, true], [16, false]]) {
    const { warnings } = await server.run("prepsubband", { ...plan, num_subbands });
    assert.equal(/smeared by/.test(warnings.join()), isWarned);
  }
});
