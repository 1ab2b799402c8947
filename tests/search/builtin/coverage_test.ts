import assert from "node:assert/strict";
import { writeSeries } from "../../support/series.ts";
import { startServer } from "../../support/server.ts";
import { test } from "../../support/tiers.ts";

test("coverage names dropouts, and trials with more hits than are kept", async () => {
  await using server = await startServer();
  async function gaps(input_file, args) {
    const { result } = await server.run("search", { input_file, engine: "builtin", ...args });
    return JSON.stringify(result.coverage.not_searched);
  }
  const grid = { numChannels: 16, channelWidthMhz: 16, sampleTimeS: 1e-3, numSamples: 9000 };
  const clean = await server.home.simulate("clean.fil", grid);
  assert.doesNotMatch(await gaps(clean, { dm_high: 20 }), /dropouts|strongest/);

  const bytes = await Deno.readFile(server.home.path("data", clean));
  bytes.fill(0, -16 * 7000, -16 * 6500).fill(0, -16 * 1200, -16 * 100);
  const holed = await gaps(await server.home.write("holed.fil", bytes), { dm_high: 20 });
  assert.match(holed, /"18% of the data[^}]*dropouts/);

  const spikes = (seconds) => Math.floor(1000 * seconds) % 150 === 0 ? 20 : 0;
  assert.match(
    await gaps(await writeSeries(server.home, "spikes", { signal: spikes }), { max_folds: 0 }),
    /fainter signals in 1 trial\(s\) from DM 50 to 50[^}]*300 strongest pulses/,
  );
  const tonesHz = Array.from({ length: 150 }, (_, at) => 260 + at ** 1.5 / 8);
  const signal = (seconds) =>
    tonesHz.slice(20).reduce((sum, hz) => sum + 0.2 * Math.sin(2 * Math.PI * hz * seconds), 0);
  assert.match(
    await gaps(await writeSeries(server.home, "tones", { signal }), { max_folds: 0 }),
    /100 strongest peaks/,
  );
});
