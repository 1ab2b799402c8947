import assert from "node:assert/strict";
import { writeFilterbank } from "../../lib/formats/raw/sigproc_writer.ts";
import { DEFAULT_SIMULATION, simulateCounts } from "../../lib/search/simulation/simulated_file.ts";
import { assertNear } from "../support/assertions.ts";
import { onlyStrong, strongOf } from "../support/search_cases.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";

const SHORT = {
  ...DEFAULT_SIMULATION,
  numSamples: 2 ** 15,
  sampleTimeS: 512e-6,
  numChannels: 32,
  channelWidthMhz: 8,
};

/** Noise, with `signals` only where `isKept(timeS, channel)`. */
async function simulatePartly(home, signals, isKept) {
  const [quiet, loud] = [simulateCounts(SHORT), simulateCounts({ ...SHORT, signals })];
  await writeFilterbank(home.path("data", "part.fil"), SHORT, (first, count) => {
    const withSignal = loud(count);
    return quiet(count).map((value, at) =>
      isKept((first + Math.floor(at / 32)) * SHORT.sampleTimeS, at % 32) ? withSignal[at] : value
    );
  });
  return "part.fil";
}

test("vetting keeps real bursts and names what is wrong with the others", async (t) => {
  await using server = await startServer();
  const search = (input_file, args) =>
    server.run("search", { input_file, engine: "builtin", dm_high: 150, zmax: 0, ...args });
  const searchFor = async (signals, changes, args) =>
    search(await server.home.simulate("a.fil", { ...SHORT, signals, ...changes }), args);
  const COARSE = { numSamples: 2 ** 14, sampleTimeS: 1e-3 };

  await t.step("a very bright burst is one candidate and no pulsar", async () => {
    const burst = onlyStrong(await searchFor([{ timeS: 7, dm: 80, snr: 150, widthS: 0.01 }]));
    assertNear(burst.time_sec, 7, 0.003);
    assertNear(burst.dm, 80, 3);
  });

  await t.step(
    "a burst is not taken for a pulse of a pulsar that cannot have made it",
    async () => {
      for (
        const [pulsar, burst] of [
          [{ periodS: 0.05, dm: 20, snr: 150, widthS: 0.003 }, { dm: 140, widthS: 0.006 }],
          [{ periodS: 0.21, dm: 50, snr: 20, widthS: 0.004 }, { dm: 48, widthS: 0.004 }],
        ]
      ) {
        const found = await searchFor([pulsar, { ...burst, timeS: 7.1, snr: 15 }], COARSE);
        assertNear(onlyStrong(found, "single_pulse").time_sec, 7.1, 0.005);
      }
    },
  );

  await t.step("a faint burst is its own, across or beside a bright pulse", async () => {
    const bright = { timeS: 3, dm: 100, snr: 100, widthS: 0.003 };
    const faint = [{ timeS: 2.97, dm: 200 }, { timeS: 3.05, dm: 100 }, { timeS: 5.97, dm: 120 }];
    const signals = [
      ...[bright, { ...bright, timeS: 6, dm: 0 }],
      ...faint.map((burst) => ({ ...burst, snr: 16, widthS: 0.003 })),
    ];
    const args = { mode: "single_pulse", dm_high: 250 };
    const found = strongOf(await searchFor(signals, { numSamples: 2 ** 14 }, args))
      .sort((a, b) => a.time_sec - b.time_sec);
    assert.equal(found.length, 4);
    faint.toSpliced(1, 0, bright).forEach(({ timeS, dm }, at) => {
      assertNear(found[at].time_sec, timeS, 0.003);
      assertNear(found[at].dm, dm, 5);
    });
  });

  await t.step("a burst that sweeps through an eighth of the band is no interference", async () => {
    const signals = [{ timeS: 9, dm: 140, snr: 90, widthS: 0.002 }];
    const file = await simulatePartly(server.home, signals, (_, at) => at >= 12 && at < 16);
    const { result } = await search(file, { mode: "single_pulse", dm_step: 10 });
    assert.equal(result.candidates.length, 1);
    assert.equal(result.candidates[0].verdict, "weak");
    assert.match(result.candidates[0].reasons.join(), /^confined to 1408 to 1440 MHz.*,dispersed/);
    assert.match(JSON.stringify(result.coverage.not_searched), /dm_step is 10.*wider than 0.1 s/);
  });

  await t.step("a burst too faint for the whole band is found in its own fifth", async () => {
    const signals = [{ timeS: 9, dm: 120, snr: 12, widthS: 0.004, channels: [14, 19] }];
    const burst = onlyStrong(await searchFor(signals, COARSE, { mode: "single_pulse" }));
    assert.equal(burst.method, "band_limited");
    assertNear(burst.dm, 120, 3 * burst.dm_error);
    [1376, 1424].forEach((mhz, at) => assertNear(burst.band_mhz[at], mhz, 8));
  });

  await t.step("an undispersed pulse in a quarter of the band is not strong", async () => {
    const signals = [3, 6, 9, 12].map((timeS) => ({ timeS, dm: 0, snr: 45, widthS: 0.008 }));
    const file = await simulatePartly(server.home, signals, (_, at) => at < 8);
    assert.deepEqual(strongOf(await search(file, { mode: "single_pulse" })), []);
  });
});
