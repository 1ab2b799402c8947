import assert from "node:assert/strict";
import { readJson } from "../../lib/files.ts";
import { readPfd } from "../../lib/formats/folds/pfd.ts";
import { assertNear } from "../support/assertions.ts";
import { onlyStrong } from "../support/search_cases.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";

const HALF_HOUR_NEAR_TRANSIT = {
  ...{ position: { raDeg: 168, decDeg: 0 }, sampleTimeS: 1e-3, numSamples: 1_800_000 },
  ...{ numChannels: 4, channelWidthMhz: 4 },
};
/** Of the telescope along the line of sight then, from tempo2's Roemer delays. */
const SITE_ACCELERATION_M_S2 = -0.0325;

test("the Earth's acceleration is no part of a barycentric candidate's", async () => {
  await using server = await startServer();
  async function search(ownMS2, zmax) {
    const pulsar = { periodS: 0.00731, dm: 30, snr: 1000, widthS: 0.0015 };
    const signals = [{ ...pulsar, accelerationMS2: SITE_ACCELERATION_M_S2 + ownMS2 }];
    const input_file = await server.home.simulate("a.fil", { ...HALF_HOUR_NEAR_TRANSIT, signals });
    const narrow = { mode: "periodic", dm_low: 30, dm_high: 30, max_period_s: 0.01, max_folds: 1 };
    const found = await server.run("search", { input_file, engine: "builtin", zmax, ...narrow });
    const { candidates: [{ evidence_file }] } = await readJson(found.hostPath("candidates.json"));
    return { ...onlyStrong(found), pfd: await readPfd(found.hostPath(evidence_file)) };
  }

  const isolated = await search(0, 2);
  assert.ok(isolated.acceleration_error_m_s2 < 0.005, `${isolated.acceleration_error_m_s2}`);
  assert.equal(isolated.acceleration_m_s2, 0);
  assertNear(isolated.pfd.barycentric[1], 0, 1e-20);

  const binary = await search(0.05, 2);
  assertNear(binary.acceleration_m_s2, 0.05, 3 * binary.acceleration_error_m_s2);
  const [startS, derivative] = binary.pfd.barycentric;
  assertNear(startS + 900 * derivative, binary.period_sec, 0.1 * binary.period_error_sec);

  const unsearched = await search(0, 0);
  assert.equal(unsearched.acceleration_m_s2, null);
  assertNear(unsearched.period_sec, isolated.period_sec, isolated.period_error_sec);
  assertNear(unsearched.pfd.barycentric[1], 0, 1e-20);
});

test("a header that puts the field below the horizon is warned of", async () => {
  await using server = await startServer();
  // At Green Bank, 38 degrees north, nothing south of -52 degrees ever rises.
  for (const [decDeg, isBelow] of [[-55, true], [-45, false]]) {
    const position = { raDeg: 168, decDeg };
    const input_file = await server.home.simulate("a.fil", { position, numSamples: 2 ** 12 });
    const args = { input_file, engine: "builtin", dry_run: true };
    assert.equal(/below the horizon/.test((await server.run("search", args)).warnings), isBelow);
  }
});
