import assert from "node:assert/strict";
import { readBirds } from "../../lib/formats/presto/birds.ts";
import { assertNear } from "../support/assertions.ts";
import {
  asSavedOnWindows,
  powerNear,
  SERIES_INF,
  SERIES_VELOCITY,
  writeSpectrum,
} from "../support/series.ts";
import { startPrestoServer } from "../support/server.ts";
import { prestoTest } from "../support/tiers.ts";

const tones = (frequenciesHz, amplitude) => (timeS) =>
  frequenciesHz.reduce((sum, hz) => sum + amplitude * Math.sin(2 * Math.PI * hz * timeS), 0);

prestoTest("a list of birds becomes a zaplist whose tones, and no others, are gone", async () => {
  await using server = await startPrestoServer();
  // 2 Hz lies where zapbirds does nothing; the next two are PSR J1807-0847's.
  const zapped = [2, 6.1077, 12.2154, 60, 120];
  const input_fft = await writeSpectrum(server, "hum", { signal: tones([...zapped, 37], 0.2) });
  const text = "# Mains\n60.0 0.5 2 1 0\n2D0 0.5 # a pump\npsr J1807-0847 2\n900 1\n";
  const input_file = await server.home.write("site.birds", asSavedOnWindows(text));
  assert.match(await server.refusal("makezaplist", { input_file }), /^SIDE_FILE_MISSING/);
  const list = await server.run("makezaplist", { input_file, inf_file: "hum.inf" });
  const { bands } = await readBirds(list.hostPath(list.result.zaplist_file));
  assert.deepEqual(bands.map((band) => Number(band.frequencyHz.toFixed(4))), [...zapped, 900]);

  const zaplist_file = list.product(list.result.zaplist_file);
  const clean = await server.run("zapbirds", { input_fft, zaplist_file });
  assert.equal(clean.result.num_zaps, 5);
  const [before, after] = [server.home.path("runs", input_fft), clean.hostPath("hum.fft")];
  for (const hz of zapped) {
    assert.ok(await powerNear(before, hz) > 200, `${hz} Hz is in the input`);
    assert.ok(await powerNear(after, hz) < 3, `${hz} Hz is gone`);
  }
  assert.equal(await powerNear(after, 37), await powerNear(before, 37));

  const birds_file = await server.home.write("typo.birds", "P J9999+9999 2\n");
  const typo = server.run("simple_zapbirds", { fft_file: input_fft, birds_file });
  await assert.rejects(typo, /UNKNOWN_PULSAR.*J9999/);
});

prestoTest("interference is zapped where barycentring has moved it", async () => {
  await using server = await startPrestoServer();
  const inf = { ...SERIES_INF, numSamples: 2 ** 20, isBarycentred: true };
  // It moves by 24 bins, and the birdie is 6 wide.
  const shiftedHz = 400 * (1 + SERIES_VELOCITY);
  const fft_file = await writeSpectrum(server, "bary", {
    ...inf,
    signal: tones([shiftedHz], 0.03),
  });
  const birds_file = await server.home.write("a.birds", "400 0.006\n");
  assert.ok(await powerNear(server.home.path("runs", fft_file), shiftedHz, inf) > 80);
  const clean = await server.run("simple_zapbirds", { fft_file, birds_file });
  assert.ok(await powerNear(clean.hostPath(clean.result.zapped_fft_files[0]), shiftedHz, inf) < 3);
  assertNear(clean.result.pct_zapped, 0.002, 0.001);
});

prestoTest("a loud channel is named, in MHz too, from rfifind to an ignorechan list", async () => {
  await using server = await startPrestoServer();
  const changes = { numSamples: 48_000, loudChannel: { channel: 10, gain: 6 } };
  const whole = await server.home.simulate("loud.fil", changes);
  const cut = await server.run("fb_truncate", { input_file: whole, num_samples: 43_200 });
  const rfi = await server.run("rfifind", { input_file: cut.product("trunc.fil"), time: 0.6 });
  const stats = await server.run("rfifind_stats", {
    stats_file: rfi.product(rfi.result.stats_file),
  });
  assert.deepEqual(stats.result.bad_channels, [53]);
  assert.deepEqual(stats.result.bad_bands_mhz, [{ low: 1492, high: 1492 }]);
  assert.deepEqual(stats.result.bad_intervals, []);
  const weights = [stats.product(stats.result.weights_file), rfi.product(rfi.result.mask_file)];
  for (const weights_file of weights) {
    const list = await server.run("weights_to_ignorechan", { weights_file });
    assert.deepEqual(list.result.ignore_channels, [53]);
    assert.equal(await Deno.readTextFile(list.hostPath(list.result.ignorechan_file)), "53\n");
  }
});
