// Files made after public reports and other programs' writers, with the values that they hold.
import assert from "node:assert/strict";
import { assertNear } from "../support/assertions.ts";
import { onlyStrong } from "../support/search_cases.ts";
import { startPrestoServer, startServer } from "../support/server.ts";
import { prestoPublicDataTest, publicDataTest } from "../support/tiers.ts";

const copyCase = (home, name) => home.copyPublic(`../cases/files/${name}`);

for (
  const [engine, declare, start] of [
    ["builtin", publicDataTest, startServer],
    ["presto", prestoPublicDataTest, startPrestoServer],
  ]
) {
  declare(`${engine}: files that other programs wrote give their signals`, async (t) => {
    await using server = await start();
    const search = async (name, args) =>
      await server.run("search", {
        engine,
        input_file: await copyCase(server.home, name),
        ...args,
      });
    for (
      const [name, warning] of [
        ["signed_key.fil", /read as unsigned/],
        ["signed_4bit.fits", null],
        ["row_end.fits", /end of each row/],
      ]
    ) {
      await t.step(name, async () => {
        const found = await search(name, { mode: "single_pulse", dm_low: 170, dm_high: 230 });
        const burst = onlyStrong(found);
        assertNear(burst.dm, 200, 8);
        assertNear(burst.time_sec, 3, 0.005);
        assertNear(burst.snr_or_sigma, 19, 4);
        if (warning) assert.match(found.warnings.join(), warning);
      });
    }
    const periodic = { mode: "periodic", zmax: 0, max_folds: 1 };
    await t.step("parkes_1bit.sf", async () => {
      const pulsar = onlyStrong(
        await search("parkes_1bit.sf", { ...periodic, dm_low: 147, dm_high: 153 }),
      );
      assertNear(pulsar.period_sec, 0.0213, 1e-5);
      assertNear(pulsar.dm, 150, 3);
    });
    await t.step("barycentred.tim", async () => {
      const found = await search("barycentred.tim", periodic);
      assert.equal(found.result.coverage.frame, "barycentric");
      assertNear(onlyStrong(found).period_sec, 0.123399, 3e-6);
    });
    await t.step("whole_band.dat", async () => {
      await copyCase(server.home, "whole_band.inf");
      const found = await search("whole_band.dat", periodic);
      assertNear(onlyStrong(found).period_sec, 0.1234, 1e-5);
      assert.match(found.warnings.join(), /taken as 4 MHz wide/);
    });
  });
}

publicDataTest("files that other programs wrote give their header values", async () => {
  await using server = await startServer();
  for (
    const [name, key, value] of [
      ["row_end.fits", "mjd_start", 59000.5],
      ["whole_band.inf", "high_channel_mhz", 1500],
      ["whole_band.dat", "high_channel_mhz", 1500],
      ["barycentred.tim", "frame", "barycentric"],
      ["events_DM50.00.singlepulse.gz", "pulse_count", 1],
    ]
  ) {
    const { fields } = await server.call("inspect_file", {
      file: await copyCase(server.home, name),
    });
    assert.equal(fields[key], value, name);
  }
});
