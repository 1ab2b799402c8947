import assert from "node:assert/strict";
import { assertNear } from "../support/assertions.ts";
import { onlyStrong } from "../support/search_cases.ts";
import { startPrestoServer } from "../support/server.ts";
import { onPath, prestoTest } from "../support/tiers.ts";
import { epochOf } from "../../lib/observation/epoch.ts";

prestoTest("a search reports the barycentric period, or says that TEMPO is lacking", async () => {
  await using server = await startPrestoServer();
  const input_file = await server.home.simulate("a.fil", {
    ...{ numSamples: 2 ** 16, sampleTimeS: 1e-3, numChannels: 16, channelWidthMhz: 16 },
    // On this day the telescope recedes from the source at 5.95e-5 of the speed of light.
    start: epochOf(60090.25),
    signals: [{ periodS: 0.0537, dm: 42, snr: 60, widthS: 0.002 }],
  });
  const range = { dm_low: 42, dm_high: 42, zmax: 0, max_folds: 1 };
  const found = await server.run("search", { input_file, mode: "periodic", ...range });
  const { presto_version } = await server.call("get_run_manifest", { run_id: found.run_id });
  const lacksTempo = presto_version.startsWith("5.") && /needs TEMPO/.test(found.warnings.join());
  assert.ok(!(lacksTempo && Deno.env.has("TEMPO") && await onPath("tempo")), "TEMPO is here");
  assert.equal(found.result.coverage.frame, lacksTempo ? "topocentric" : "barycentric");
  assertNear(onlyStrong(found).period_sec, 0.0537 * (lacksTempo ? 1 : 1 - 5.95e-5), 5e-7);
});
