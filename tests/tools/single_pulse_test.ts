import assert from "node:assert/strict";
import { formatInf } from "../../lib/formats/presto/inf.ts";
import { readGroups } from "../../lib/formats/pulses/pulse_groups.ts";
import { formatSinglepulse } from "../../lib/formats/pulses/singlepulse.ts";
import { assertNear } from "../support/assertions.ts";
import { assertPng, viewOf } from "../support/pictures.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";
import { epochOf } from "../../lib/observation/epoch.ts";

const SAMPLE_S = 256e-6;
const INF = {
  ...{ name: "a", telescope: "GBT", instrument: "x", object: "x", position: null, observer: "x" },
  ...{ epochMjd: "60000.25", isBarycentred: false, numSamples: 16384, sampleTimeS: SAMPLE_S },
  ...{ onOffPairs: [], band: "Radio", otherBandLines: [], analyst: "x", notes: "" },
  radio: {
    beamArcsec: 1,
    dm: 0,
    lowChannelMhz: 1280,
    bandwidthMhz: 256,
    numChannels: 64,
    channelWidthMhz: 4,
  },
};

/** One pulse's events, from its sigma at each DM. */
function eventsAt(timeS, sigmas) {
  const sample = Math.round(timeS / SAMPLE_S);
  return Object.entries(sigmas)
    .map(([dm, sigma]) => ({ dm: Number(dm), sigma, timeS, sample, widthSamples: 14 }));
}

const EVENTS = [
  ...eventsAt(1, { 80: 10, 90: 15, 100: 20, 110: 15, 120: 10 }),
  ...eventsAt(2, { 0: 30, 10: 22, 20: 15 }),
  ...eventsAt(2.5, { 50: 5.2 }),
  ...eventsAt(3, { 180: 6, 190: 7, 200: 9 }),
  ...eventsAt(3.5, { 40: 5.5, 50: 7.5, 60: 5.5 }),
];

test("the native single-pulse tools", async (t) => {
  await using server = await startServer();
  const { home } = server;
  const signals = [{ timeS: 1, dm: 100, snr: 20, widthS: 0.004 }];
  const raw_file = await home.simulate("a.fil", { numSamples: 16384, signals });
  const singlepulse_files = [await home.write("a.singlepulse", formatSinglepulse(EVENTS))];
  const inf_file = await home.write("a.inf", formatInf(INF));
  const grouped = await server.run("rrattrap", { singlepulse_files, inf_file });
  const groups_file = grouped.product("groups.txt");

  await t.step("rrattrap tells bursts from edge peaks, interference and noise", async () => {
    const { top_groups, num_noise_groups } = grouped.result;
    assert.deepEqual(top_groups.map(({ rank, time_s }) => [rank, time_s]), [[6, 1], [4, 3.5], [
      0,
      3,
    ], [2, 2]]);
    assert.equal(num_noise_groups, 1);
    const [best] = await readGroups(grouped.hostPath("groups.txt"));
    assert.deepEqual(best.events.toSorted((a, b) => a.dm - b.dm), EVENTS.slice(0, 5));
    const strict = await server.run("rrattrap", { singlepulse_files, inf_file, min_group: 45 });
    assert.equal(strict.result.num_groups, 0);
    assert.match(strict.warnings.join(), /No group was found/);
    const later = await home.write("later.inf", formatInf({ ...INF, epochMjd: "60001.25" }));
    const mixed = await server.run("rrattrap", { singlepulse_files, inf_file: later });
    assert.match(mixed.warnings.join(), /differ in start time/);
    assert.deepEqual(grouped.warnings, []);
  });

  await t.step("make_spd measures each burst again, and plot_spd draws it", async () => {
    const cut = await server.run("make_spd", { raw_file, groups_file, singlepulse_files });
    const [real, ...invented] = cut.result.bursts;
    assertNear(real.time_s, 1, 0.001);
    assertNear(real.snr_in_raw_data, 19, 4);
    assert.deepEqual(invented.map((burst) => burst.snr_in_raw_data < 4), [true, true]);
    assert.match(cut.warnings.join(), /far fainter in the raw data/);
    const input_spd = cut.product(real.spd_file);
    const { fields } = await server.call("inspect_file", { file: input_spd });
    assert.partialDeepStrictEqual(fields, { dm: 100, rank: 6, snr: 20, pulse_count: 5 });
    const drawn = await server.run("plot_spd", { input_spd, just_waterfall: true });
    assertPng(await Deno.readFile(drawn.hostPath(drawn.result.png_file)));
    const file = await home.write("copy.spd", await Deno.readFile(cut.hostPath(real.spd_file)));
    assert.match((await viewOf(server, { file })).text, /^Synthetic/);
  });

  await t.step("make_spd refuses another observation, a cut list and a missing mask", async () => {
    const args = { raw_file, groups_file, singlepulse_files };
    const other = await home.simulate("b.fil", { numSamples: 64, start: epochOf(60001) });
    assert.match(await server.refusal("make_spd", { ...args, raw_file: other }), /MJD 60001/);
    assert.match(
      await server.refusal("make_spd", { ...args, apply_mask: true }),
      /without a mask_file/,
    );
    const lines = (await Deno.readTextFile(grouped.hostPath("groups.txt"))).split("\n");
    const cut = await home.write("cut.txt", lines.slice(0, 18).join("\n"));
    assert.match(await server.refusal("make_spd", { ...args, groups_file: cut }), /cut or damaged/);
  });

  await t.step("waterfaller shows the burst at its DM only", async () => {
    const args = { input_file: raw_file, start_s: 0.9, duration_s: 0.2, dm: 100 };
    const right = await server.run("waterfaller", { ...args, nsub: 16, downsamp: 4 });
    assert.partialDeepStrictEqual(right.result, {
      nsub: 16,
      downsamp: 4,
      output_file: "waterfall.png",
    });
    assertNear(right.result.peak_time_s, 1, 0.001);
    assertNear(right.result.peak_snr, 19, 4);
    assert.match(
      (await viewOf(server, { run_id: right.run_id })).text,
      /^Synthetic.*waterfall\.png/s,
    );
    assert.ok((await server.run("waterfaller", { ...args, dm: 900 })).result.peak_snr < 7);
    assert.match(await server.refusal("waterfaller", { ...args, start_s: 5 }), /data end at 4\.19/);
    assert.match(await server.refusal("waterfaller", { ...args, downsamp: 9999 }), /under 8 bins/);
    assert.match(await server.refusal("waterfaller", { ...args, colour_map: "x" }), /viridis/);
  });
});
