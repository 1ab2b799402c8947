import assert from "node:assert/strict";
import { foldNarrowRange } from "../../lib/signal/fast_folding/narrow_search.ts";
import { simulate } from "../../lib/signal/simulation/simulation.ts";
import { burst, pulsar, writeSearch } from "../report/support.ts";
import { assertNear } from "../support/assertions.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";

test("a narrow range is folded at the frequency and drift of a pulsar, with its S/N", () => {
  const grid = { numChannels: 1, topChannelMhz: 1400, channelWidthMhz: 1, sampleTimeS: 2e-4 };
  const source = { periodS: 1 / 100.237, widthS: 1e-3, dm: 0, snr: 30, accelerationMS2: 6000 };
  const series = simulate({ ...grid, numSamples: 1e5, seed: 1, signals: [source] })(1e5);
  const driftsHzS = [-0.004, -0.002, 0, 0.002, 0.004];
  const [best] = foldNarrowRange(series, {
    ...grid,
    ...source,
    minHz: 100,
    maxHz: 100.5,
    driftsHzS,
  })
    .sort((a, b) => b.snr - a.snr);
  assertNear(best.frequencyHz, 100.237, 0.003);
  assert.equal(best.driftHzS, 0.002);
  assertNear(best.snr, 27, 3);
});

test("confirm_candidate says yes or no, and what it confirms joins the source", async () => {
  await using server = await startServer();
  const { home } = server;
  const observe = (day, signals, changes = {}) =>
    home.simulate(`${day}.fil`, {
      ...{ numSamples: 2 ** 14, numChannels: 16, channelWidthMhz: 16, sampleTimeS: 5e-4 },
      ...{ start: { day: 60_000 + day, fraction: 0 }, seed: day, signals, ...changes },
    });
  const first = await observe(0, []);
  const run_id = await writeSearch(home, first, [
    pulsar(1, { verdict: "weak", snr_or_sigma: 7 }),
    burst(1, { dm: 200 }),
    pulsar(2, { verdict: "weak", period_sec: 1, width_sec: 0.02 }),
  ]);
  const args = (input_file, candidate_id = "per-0001") => ({ run_id, candidate_id, input_file });
  const confirm = async (...given) =>
    (await server.run("confirm_candidate", args(...given))).result;

  // An orbit has moved the period by a thousandth.
  const again = await observe(1, [
    { periodS: 0.03716, dm: 50, widthS: 0.002, snr: 9 },
    { timeS: 4, dm: 200, widthS: 0.003, snr: 14 },
  ]);
  const yes = await confirm(again);
  assert.equal(yes.confirmed, true);
  assertNear(yes.candidate.period_sec, 0.03716, 2e-5);
  assert.ok(yes.false_alarm_probability < 1e-6);
  assertNear((await confirm(again, "sp-0001")).candidate.time_sec, 4, 0.005);

  const no = await confirm(await observe(2, []));
  assert.deepEqual([no.confirmed, no.snr_needed], [false, 5.7]);
  assert.ok(no.false_alarm_probability > 0.01);
  assert.match(no.summary, /^Not confirmed: S\/N 5\.7 would have been/);
  assert.equal((await confirm("2.fil", "per-0002")).snr_needed, 8, "too few turns for less");
  const hum = await confirm(await observe(3, [{ periodS: 0.03712, dm: 0, widthS: 0.01, snr: 40 }]));
  assert.equal(hum.confirmed, false);

  const { sources } = await server.call("list_sources", { verdict: "strong" });
  assert.deepEqual(
    sources.map((one) => [one.source_id, one.kind, one.detections.length]).sort(),
    [[`${run_id}:per-0001`, "periodic", 2], [`${run_id}:sp-0001`, "repeating", 2]],
  );
  assert.match(sources.find(({ kind }) => kind === "periodic").next_step, /presto_fit_orbit/);

  const elsewhere = await observe(4, [], { position: { raDeg: 10, decDeg: 10 }, numSamples: 64 });
  assert.match(await server.refusal("confirm_candidate", args(first)), /no independent test/);
  assert.match(await server.refusal("confirm_candidate", args(elsewhere)), /cannot show there/);
  const realFile = await observe(5, [], { sourceName: "field", numSamples: 64 });
  const ofRealSky = { ...args(again), run_id: await writeSearch(home, realFile, [pulsar(1)]) };
  assert.match(await server.refusal("confirm_candidate", ofRealSky), /cannot confirm a real/);
});
