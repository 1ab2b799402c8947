import assert from "node:assert/strict";
import { readBestprof } from "../../lib/formats/folds/bestprof.ts";
import { readInf } from "../../lib/formats/presto/inf.ts";
import { epochOf } from "../../lib/observation/epoch.ts";
import { assertNear } from "../support/assertions.ts";
import { onlyStrong } from "../support/search_cases.ts";
import { startPrestoServer, startServer } from "../support/server.ts";
import { prestoTest, test } from "../support/tiers.ts";

const [PERIOD_S, DM] = [0.0537, 42];
const BAND = { numChannels: 16, channelWidthMhz: 16 };
const SERIES = { numChannels: 1, channelWidthMhz: 1, dedispersedDm: DM, bitsPerSample: 32 };

// On this day, barycentring once more would shorten the period by 3.2 microseconds.
const simulate = (home, name, form) =>
  home.simulate(name, {
    ...{ numSamples: 2 ** 16, sampleTimeS: 1e-3, start: epochOf(60090.25), frame: "barycentric" },
    ...{ ...form, signals: [{ periodS: PERIOD_S, dm: DM, snr: 80, widthS: 0.002 }] },
  });

async function checkSearch(server, engine, input_file) {
  const range = { dm_low: DM, dm_high: DM, zmax: 0, max_folds: 1 };
  const found = await server.run("search", { engine, input_file, mode: "periodic", ...range });
  assert.equal(found.result.coverage.frame, "barycentric");
  assertNear(onlyStrong(found).period_sec, PERIOD_S, 5e-7);
}

test("a barycentred SIGPROC series is searched as one", async () => {
  await using server = await startServer();
  const file = await simulate(server.home, "a.tim", SERIES);
  const { fields } = await server.call("inspect_file", { file });
  assert.deepEqual([fields.frame, fields.dm], ["barycentric", DM]);
  await checkSearch(server, "builtin", file);
});

for (const [name, form] of [["a.tim", SERIES], ["a.fil", BAND]]) {
  prestoTest(`PRESTO's search does not barycentre ${name} again`, async () => {
    await using server = await startPrestoServer();
    await checkSearch(server, "presto", await simulate(server.home, name, form));
  });

  prestoTest(`folds and series of a barycentred ${name} give the same arrival time`, async () => {
    await using server = await startPrestoServer();
    const input_file = await simulate(server.home, name, form);
    const prep = await server.run("prepdata", { input_file, dm: DM });
    assert.ok((await readInf(prep.hostPath(prep.result.inf_file))).isBarycentred);
    const phases = [];
    for (const input of [input_file, prep.product(prep.result.dat_file)]) {
      const fold = await server.run("prepfold", {
        input_file: input,
        period_seconds: PERIOD_S,
        dm: DM,
      });
      const { topocentric, barycentric } = await readBestprof(
        fold.hostPath(fold.result.bestprof_file),
      );
      assert.deepEqual([fold.result.frame, topocentric], ["barycentric", null]);
      assertNear(barycentric.periodS, PERIOD_S, 1e-12);
      const timed = await server.run("get_toas", {
        pfd_file: fold.product(fold.result.pfd_file),
        gaussian_width: 0.05,
      });
      const [, mhz, mjd, , site] = (await Deno.readTextFile(timed.hostPath(timed.result.tim_file)))
        .trim().split("\n").at(-1).trim().split(/\s+/);
      assert.equal(site, "@");
      const delayS = +mhz > 0 ? 4148.808 * DM / mhz ** 2 : 0;
      phases.push(((mjd - 60090.25) * 86400 - delayS) / PERIOD_S);
    }
    const turns = phases[0] - phases[1];
    assertNear(turns - Math.round(turns), 0, 0.015);
  });
}
