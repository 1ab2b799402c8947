import assert from "node:assert/strict";
import { assertNear } from "../support/assertions.ts";
import { startPrestoServer } from "../support/server.ts";
import { prestoTest } from "../support/tiers.ts";

prestoTest("search_folder joins the days of a pulsar that PRESTO found", async () => {
  await using server = await startPrestoServer();
  for (const day of [60_000, 60_010]) {
    await server.home.simulate(`days/${day}.fil`, {
      ...{ numSamples: 2 ** 13, numChannels: 16, channelWidthMhz: 16, seed: day },
      start: { day, fraction: 0 },
      signals: [{ periodS: 0.05, dm: 30, snr: 30, widthS: 0.004 }],
    });
  }
  const { result } = await server.run("search_folder", { folder: "days", dm_low: 27, dm_high: 33 });
  const strong = result.sources.filter(({ verdict }) => verdict === "strong");
  assert.deepEqual([result.failed, strong.map(({ detections }) => detections.length)], [[], [2]]);
  assertNear(strong[0].period_sec, 0.05, 2e-4);
});
