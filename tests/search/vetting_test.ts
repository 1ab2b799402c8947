import assert from "node:assert/strict";
import { Random } from "../../lib/signal/statistics/random.ts";
import { assertNear } from "../support/assertions.ts";
import { SHORT, simulatePartly } from "../support/partial_signal.ts";
import { onlyStrong, strongOf } from "../support/search_cases.ts";
import { pulseAt, writeSeries } from "../support/series.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";
import { judgeDispersion } from "../../lib/candidates/periodic/fold_tests.ts";

test("vetting keeps real signals and names what is wrong with the others", async (t) => {
  await using server = await startServer();
  const search = (input_file, args) =>
    server.run("search", { input_file, engine: "builtin", dm_high: 150, zmax: 0, ...args });
  const searchFor = async (signals, changes, args) =>
    search(await server.home.simulate("a.fil", { ...SHORT, signals, ...changes }), args);
  const best = ({ result }, type) =>
    result.candidates.filter((c) => c.candidate_type === type).sort((a, b) =>
      b.snr_or_sigma - a.snr_or_sigma
    )[0];

  await t.step("an undispersed periodic signal and pulse are interference", async () => {
    const found = await searchFor([{ periodS: 0.0871, dm: 0, snr: 30, widthS: 0.005 }, {
      timeS: 4,
      dm: 0,
      snr: 25,
      widthS: 0.004,
    }]);
    assert.deepEqual(strongOf(found), []);
    assert.equal(best(found, "periodic").verdict, "interference");
    assert.match(best(found, "periodic").reasons[0], /strongest at zero DM/);
  });

  await t.step("they are so also when the range asked for leaves out DM 0", async () => {
    const signals = [{ periodS: 0.31, dm: 0, snr: 60, widthS: 0.02 }, {
      timeS: 4,
      dm: 0,
      snr: 60,
      widthS: 0.02,
    }];
    const found = await searchFor(signals, {}, { dm_low: 20 });
    assert.deepEqual(strongOf(found), []);
    assert.equal(found.result.coverage.dm_low, 20);
  });

  await t.step("a slow pulsar at a low DM, nearly as bright at zero, is strong", async () => {
    const pulsar = onlyStrong(
      await searchFor([{ periodS: 0.714, dm: 12, snr: 60, widthS: 0.012 }]),
    );
    assertNear(pulsar.period_sec, 0.714, 5e-4);
    assertNear(pulsar.dm, 12, 3);
  });

  await t.step("a dispersed pulsar at the mains frequency is strong", async () => {
    const pulsar = onlyStrong(await searchFor([{ periodS: 0.02, dm: 30, snr: 25, widthS: 0.002 }]));
    assert.match(pulsar.reasons.join(), /near the 50 Hz mains, but dispersed/);
  });

  await t.step(
    "in a dedispersed series it is weak, since nothing can tell it from hum",
    async () => {
      const signal = (timeS) => pulseAt(300.2 * timeS, 0.3);
      const input_file = await writeSeries(server.home, "series", { signal });
      const { result } = await server.run("search", { input_file, engine: "builtin", zmax: 0 });
      assert.equal(result.candidates[0].verdict, "weak");
      assert.match(result.candidates[0].reasons[0], /mains, and a time series cannot show/);
    },
  );

  await t.step("a very bright, narrow pulsar is one candidate, at its fundamental", async () => {
    const found = await searchFor([{ periodS: 0.4123, dm: 35, snr: 200, widthS: 0.002 }]);
    assertNear(onlyStrong(found).period_sec, 0.4123, 1e-4);
    assert.match(onlyStrong(found).reasons.join(), /of its single pulses/);
  });

  await t.step("two pulsars in a 3/2 ratio at different DMs are two", async () => {
    const found = await searchFor([{ periodS: 0.06, dm: 20, snr: 30, widthS: 0.003 }, {
      periodS: 0.09,
      dm: 120,
      snr: 22,
      widthS: 0.004,
    }]);
    assert.deepEqual(strongOf(found).map((c) => Math.round(c.period_sec * 1000)), [60, 90]);
  });

  await t.step("red noise gives nothing strong", async () => {
    for (const seed of [1, 2, 3]) {
      assert.deepEqual(strongOf(await searchFor([], { redNoiseKneeHz: 10, seed })), []);
    }
  });

  await t.step("a signal in two channels is not strong", async () => {
    const signals = [{ periodS: 0.0713, dm: 60, snr: 70, widthS: 0.003 }, {
      timeS: 9,
      dm: 60,
      snr: 200,
      widthS: 0.003,
    }];
    const found = await search(
      await simulatePartly(server.home, signals, (_, channel) => channel === 4 || channel === 20),
    );
    assert.deepEqual(strongOf(found), []);
  });

  await t.step("a signal in a tenth of the time is not strong, and says so", async () => {
    const signals = [{ periodS: 0.0313, dm: 60, snr: 140, widthS: 0.003 }];
    const found = await search(
      await simulatePartly(server.home, signals, (timeS) => timeS > 5 && timeS < 6.7),
      { mode: "periodic" },
    );
    assert.deepEqual(strongOf(found), []);
    assert.match(best(found, "periodic").reasons[0], /only part of the time/);
  });

  await t.step("2,000 bursts at random times are no pulsar", async () => {
    const random = new Random(1);
    const signals = Array.from({ length: 2000 }, () => (
      { timeS: 16 * random.uniform(), dm: 60, snr: 12, widthS: 0.001 }
    ));
    const found = await searchFor(signals, {}, { mode: "periodic", dm_low: 50, dm_high: 70 });
    assert.deepEqual(strongOf(found), []);
  });

  await t.step("three bursts of an RRAT are not a pulsar at a multiple of its period", async () => {
    const signals = [0, 8, 12].map((turns) => (
      { timeS: 1.3 + 1.01 * turns, dm: 60, snr: 20, widthS: 0.001 }
    ));
    const found = strongOf(await searchFor(signals, {}, { dm_low: 50, dm_high: 70 }));
    assert.deepEqual(found.map((c) => c.candidate_type), Array(3).fill("single_pulse"));
  });

  const COARSE = { numSamples: 2 ** 14, sampleTimeS: 1e-3 };

  await t.step("slow interference does not swallow a pulsar near its harmonic", async () => {
    const radar = { periodS: 1.003, dm: 0, snr: 80, widthS: 0.01 };
    const pulsar = { periodS: 0.0768, dm: 100, snr: 20, widthS: 0.004 };
    const found = await searchFor([radar, pulsar], COARSE, { mode: "periodic" });
    assertNear(onlyStrong(found).period_sec, pulsar.periodS, 1e-4);
  });

  await t.step("nor does brighter interference at its very frequency", async () => {
    for (
      const [interference, periodS] of [
        [{ periodS: 1.003, snr: 80, widthS: 0.01 }, 0.077136],
        [{ periodS: 0.02, snr: 100, widthS: 0.008 }, 0.019999],
      ]
    ) {
      const pulsar = { periodS, dm: 100, snr: 20, widthS: 0.003 };
      const args = { mode: "periodic", dm_low: 90, dm_high: 110 };
      const found = onlyStrong(await searchFor([{ ...interference, dm: 0 }, pulsar], {}, args));
      assertNear(found.period_sec, periodS, 1e-5);
      assertNear(found.dm, pulsar.dm, 2);
    }
  });

  await t.step("what subtracting bright interference leaves is no pulsar", async () => {
    const signals = [{ periodS: 0.0123, dm: 0, snr: 600, widthS: 0.001 }];
    const band = { numSamples: 2 ** 14, numChannels: 64, channelWidthMhz: 4, bitsPerSample: 32 };
    assert.deepEqual(strongOf(await searchFor(signals, band, { mode: "periodic" })), []);
  });

  await t.step("nor are the sidebands of interference whose spectrum changes", async () => {
    const signals = [{ periodS: 0.0327, dm: 0, snr: 500, widthS: 0.003 }];
    for (
      const gainAt of [
        (timeS, channel) => 0.5 + 0.5 * Math.sin(timeS + 0.25 * channel),
        (timeS, channel) => Math.exp(-(((channel - 16 - 12 * Math.sin(timeS / 3)) / 6) ** 2)),
      ]
    ) {
      const file = await simulatePartly(server.home, signals, gainAt);
      const found = await search(file, { mode: "periodic" });
      assert.deepEqual(strongOf(found), []);
      assert.match(JSON.stringify(found.result.candidates), /of its sweep: it may be a sideband/);
    }
  });

  await t.step("a pulsar with an interpulse has its whole period", async () => {
    const main = { periodS: 0.2, dm: 50, snr: 32, widthS: 0.006, phase: 0.2 };
    const signals = [main, { ...main, snr: 20, phase: 0.7 }];
    const found = await searchFor(signals, COARSE, { mode: "periodic", dm_high: 80 });
    assertNear(onlyStrong(found).period_sec, 0.2, 1e-4);
  });

  await t.step("so has one whose interpulse differs only a little", async () => {
    const main = { periodS: 0.9, dm: 50, snr: 100, widthS: 0.027, phase: 0.2 };
    const periodWith = async (changes) => {
      const signals = [main, { ...main, phase: 0.7, ...changes }];
      return onlyStrong(await searchFor(signals, COARSE, { mode: "periodic", dm_high: 60 }))
        .period_sec;
    };
    for (const changes of [{ snr: 88 }, { widthS: 0.033 }, { phase: 0.69 }]) {
      assertNear(await periodWith(changes), 0.9, 1e-3);
    }
    assertNear(await periodWith({}), 0.45, 1e-3);
  });

  await t.step("hundreds of harmonics are no candidates, and take no pulsar's fold", async () => {
    const bright = { periodS: 1.31, dm: 35, snr: 500, widthS: 0.002 };
    const faint = { periodS: 0.01234, dm: 70, snr: 13, widthS: 0.001 };
    const { result } = await searchFor([bright, faint], {}, { mode: "periodic", dm_high: 80 });
    assert.deepEqual(
      result.candidates.map((c) => [c.verdict, Number(c.period_sec.toPrecision(4))]),
      [["strong", bright.periodS], ["strong", faint.periodS]],
    );
  });
});

test("a very bright fold that gains next to nothing over DM 0 is weak", () => {
  const measured = { dm: 1.7, dmError: 0.5, snr: 147.9, cellSnr: 147.9 };
  assert.equal(judgeDispersion({ ...measured, snrAtZeroDm: 147.8 }).allows, "weak");
  assert.equal(judgeDispersion({ ...measured, snrAtZeroDm: 146 }).allows, "strong");
});
