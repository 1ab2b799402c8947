import assert from "node:assert/strict";
import { fastFolding } from "../../lib/search/methods/fast_folding/method.ts";
import { trialDms } from "../../lib/search/planning/dm_plan.ts";
import { channelSmearS, sweepS } from "../../lib/signal/dedispersion/dispersion.ts";
import { assertNear } from "../support/assertions.ts";
import { startPrestoServer, startServer } from "../support/server.ts";
import { prestoTest, test } from "../support/tiers.ts";

const GRID = { numChannels: 16, channelWidthMhz: 20, sampleTimeS: 0.008, numSamples: 19_200 };

test("the fast-folding trials leave no DM out, and are few", () => {
  for (const topChannelMhz of [200, 1500]) {
    const band = { topChannelMhz, numChannels: 1024, channelWidthMhz: topChannelMhz / 4096 };
    const observation = { ...band, sampleTimeS: 64e-6, numSamples: 2 ** 23 };
    const range = { low: 7, high: 1000 };
    const dms = fastFolding.dmPasses({ minPeriodS: 0.2 }, observation, range).flatMap(trialDms);
    for (let dm = range.low; dm <= range.high; dm += 1.37) {
      const offS = sweepS(band, Math.min(...dms.map((trial) => Math.abs(trial - dm))));
      assert.ok(offS < Math.max(0.007, 1.1 * channelSmearS(band, 512, dm)), `${dm}: ${offS} s`);
    }
    assert.ok(dms.length < (topChannelMhz > 1000 ? 120 : 2500), String(dms.length));
  }
});

async function findsSlowPulsars(server, engine) {
  const pulsars = [
    { periodS: 2.713, widthS: 0.016, dm: 80, snr: 14 },
    { periodS: 23.54, widthS: 0.04, dm: 140, snr: 16 },
  ];
  const sky = { ...GRID, signals: pulsars, redNoiseKneeHz: 0.3 };
  const input_file = await server.home.simulate("slow.fil", sky);
  const args = { input_file, engine, mode: "periodic", dm_low: 60, dm_high: 160, zmax: 0 };
  const { result } = await server.run("search", { ...args, max_folds: 0 });
  const best = result.candidates.slice(0, 2).sort((a, b) => a.period_sec - b.period_sec);
  for (const [at, { periodS, snr }] of pulsars.entries()) {
    assert.equal(best[at].method, "fast_folding");
    assertNear(best[at].period_sec, periodS, 5e-4 * periodS);
    assertNear(best[at].snr_or_sigma, 0.9 * snr, 0.2 * snr);
  }
  assert.match(
    JSON.stringify(result.coverage.not_searched),
    /periods over 38.4 s.*narrow pulses at periods under 0.256 s/,
  );
}

test("slow, narrow pulsars are found by fast folding", async () => {
  await using server = await startServer();
  await findsSlowPulsars(server, "builtin");
});

prestoTest("fast folding runs beside PRESTO", async () => {
  await using server = await startPrestoServer();
  await findsSlowPulsars(server, "presto");
});
