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
