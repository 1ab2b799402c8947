import assert from "node:assert/strict";
import { formatInf, parseInf } from "../../lib/formats/presto/inf.ts";
import { cleanRecording } from "../../lib/search/cleaning/clean.ts";
import { shareTaken } from "../../lib/search/cleaning/taken.ts";
import { isPresto6OrLater } from "../../lib/presto/frame.ts";
import { readTasks } from "../../lib/runs/commands.ts";
import { ownCommands } from "../../lib/search/engines/presto/own_commands.ts";
import { prestoEngine } from "../../lib/search/engines/presto/engine.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { assertNear } from "../support/assertions.ts";
import { inPrestoRun, planOf, searchAll } from "../support/engine_session.ts";
import { makeHome } from "../support/home.ts";
import { prestoTest } from "../support/tiers.ts";

const LENGTH_S = 2 ** 17 * 256e-6;
const STEADY = { zmax: 0, wmax: 0, numHarmonics: 16, numSegments: 1 };
const SINGLE_PULSE = { thresholdSigma: 6, maxWidthS: 0.1 };
const periodic = (...passes) => ({ minHz: 0.1, maxHz: 1000, passes });
const dms = (name, dmLow, dmStep, numDms, downsample = 1) => ({
  name,
  dmLow,
  dmStep,
  numDms,
  downsample,
});

prestoTest("the engine finds and times what was injected, and leaves nothing", async () => {
  await using home = await makeHome();
  const pulsar = { periodS: 0.0371234, dm: 50, snr: 25, widthS: 0.002 };
  const burst = { timeS: LENGTH_S - 0.15, dm: 120, snr: 15, widthS: 0.001 };
  const wide = { timeS: 11, dm: 120, snr: 15, widthS: 0.06 };
  const name = await home.simulate("sky.fil", {
    position: { raDeg: 271.9, decDeg: -8.8 },
    signals: [pulsar, burst, wide],
    loudChannel: { channel: 10, gain: 5 },
    mains: { frequencyHz: 60, amplitude: 0.02 },
  });
  await inPrestoRun(home, async (run, open) => {
    const { capabilities } = await run.services.sandbox.ready();
    const canBarycentre = isPresto6OrLater(capabilities) || capabilities.programs.includes("tempo");
    const plan = planOf({
      frame: canBarycentre ? "barycentric" : "topocentric",
      batches: [dms("low", 0, 25, 3), dms("high", 119.875, 0.125, 2, 2)],
      methods: { fourier: periodic(STEADY), single_pulse: SINGLE_PULSE },
    });
    const zapped = [{ frequencyHz: 60, widthHz: 0.3, isBarycentric: false }];
    const { file, observation } = await open(name);
    const source = { file, observation: (await cleanRecording(run, observation)).recording };
    await using session = await prestoEngine.open({ run, source, plan, zapped });
    const found = await searchAll(session, plan);
    assert.deepEqual(found.failed, []);
    assertNear(found.secondsSearched, LENGTH_S, 1e-9);
    const [best] = found.periodic;
    assert.equal(best.dm, 50);
    assertNear(best.frequencyHz, 1 / pulsar.periodS, 0.005);
    assert.ok(!found.periodic.some((hit) => Math.abs(hit.frequencyHz - 60) < 0.1), "hum is zapped");
    const near = (timeS) => found.pulses.find((hit) => Math.abs(hit.timeS - timeS) < 0.05);
    assertNear(near(burst.timeS).timeS, burst.timeS, 0.0006, "topocentric time");
    assertNear(near(burst.timeS).sigma, 14, 3);
    assertNear(near(wide.timeS).sigma, 14, 3);
    assertNear(near(wide.timeS).widthS, 0.07, 0.035);
    assert.ok(found.pulses.every((hit) => Math.abs(hit.timeS - 11) < 0.3 || hit.timeS > 33.3));
    const tasks = await readTasks(run.files.runDir);
    const commandsOf = (dm, frequency_hz) =>
      ownCommands({ dm, frequency_hz, dm_curve: [], method: null }, tasks).map((argv) =>
        argv.join(" ")
      ).join("\n");
    assert.match(commandsOf(50, best.frequencyHz), /^prep[^]*\naccelsearch .*_DM50\.0+\D/);
    assert.match(commandsOf(120, null), /^prep[^]*pulses\.py .*_DM120\.0/);
    const left = await Array.fromAsync(Deno.readDir(run.files.scratchDir));
    assert.deepEqual(left.filter((entry) => entry.isDirectory), []);
  });
});

prestoTest("bright sources outlive cleaning, and slow ones the search range", async () => {
  await using home = await makeHome();
  const bright = { periodS: 0.0893, dm: 5, snr: 900, widthS: 0.004 };
  const slow = { periodS: 7.3, dm: 400, snr: 40, widthS: 0.3 };
  const flash = { timeS: 20.3, dm: 400, snr: 1000, widthS: 0.002 };
  const search = async (signal, changes) => {
    const name = await home.simulate("sky.fil", { signals: [signal] });
    return await inPrestoRun(home, async (run, open) => {
      const plan = planOf({ batches: [dms("one", signal.dm, 1, 1)], ...changes });
      const { file, observation } = await open(name);
      const { recording, taken } = await cleanRecording(run, observation);
      const job = { run, source: { file, observation: recording }, plan, zapped: [] };
      await using session = await prestoEngine.open(job);
      return { ...await searchAll(session, plan), masked: shareTaken(taken) };
    });
  };
  const pulsar = await search(bright, { methods: { fourier: periodic(STEADY) } });
  assert.ok(pulsar.masked < 0.1, `masked: ${pulsar.masked}`);
  assertNear(pulsar.periodic[0].frequencyHz, 1 / bright.periodS, 0.005);
  const { periodic: [slowest] } = await search(slow, { methods: { fourier: periodic(STEADY) } });
  assertNear(slowest.frequencyHz, 1 / slow.periodS, 0.005);
  const { pulses: [burst], masked } = await search(flash, {
    methods: { single_pulse: SINGLE_PULSE },
  });
  assert.equal(masked, 0);
  assertNear(burst.timeS, flash.timeS, 0.001);
  // It saturates 8 bits, and PRESTO counts some of it as noise.
  assert.ok(burst.sigma > 200, `S/N ${burst.sigma}`);
});

async function writeSeries(home, stem, samples) {
  const text = " Number of bins = 1\n Width of each time series bin = 0.001\n Telescope = GBT\n" +
    " Epoch of observation = 60000.5\n Type of observation = X-ray\n";
  const radio = { beamArcsec: 500, dm: 12, lowChannelMhz: 1300, bandwidthMhz: 200 };
  const inf = { ...parseInf(stem, text), numSamples: samples.length, band: "Radio" };
  inf.radio = { ...radio, numChannels: 100, channelWidthMhz: 2 };
  await home.write(`${stem}.inf`, formatInf(inf));
  return await home.write(`${stem}.dat`, new Uint8Array(samples.buffer));
}

prestoTest("a series of odd length is searched with jerk and in segments, and kept", async () => {
  await using home = await makeHome();
  const [count, random] = [40_001, new Random(3)];
  const [midS, hz, drift, jerk] = [count / 2000, 123.456, 10 / 40 ** 2, 40 / 40 ** 3];
  const turns = (s) => s * (hz + s * (drift / 2 + s * jerk / 6));
  const samples = new Float32Array(count).map((_, at) =>
    1000 + random.gaussian() + 0.15 * Math.sin(2 * Math.PI * turns(at / 1000 - midS))
  );
  const name = await writeSeries(home, "Séries 1", samples);
  await inPrestoRun(home, async (run, open) => {
    const jerky = { zmax: 20, wmax: 60, numHarmonics: 1, numSegments: 1 };
    const plan = planOf({
      batches: [dms("series", 12, 0, 1)],
      methods: { fourier: periodic(jerky, { ...jerky, wmax: 0, numSegments: 2 }) },
      keepIntermediates: true,
    });
    const job = { run, source: await open(name), plan, zapped: [] };
    await using session = await prestoEngine.open(job);
    const found = await searchAll(session, plan);
    assert.deepEqual(found.failed, []);
    const [best] = found.periodic;
    assert.equal(best.endFraction - best.startFraction, 1);
    assertNear(best.frequencyHz, hz, 0.5 / 40);
    assertNear(best.frequencyDerivativeHzS, drift, 2 / 40 ** 2);
    assertNear(best.frequencySecondDerivativeHzS2, jerk, 20 / 40 ** 3);
    const second = found.periodic.find((hit) => hit.startFraction === 0.5);
    assertNear(second.frequencyHz, hz + 10 * drift + 50 * jerk, 1 / 20);
    const kept = await Array.fromAsync(Deno.readDir(run.files.artifactsDir), (file) => file.name);
    assert.ok(kept.includes("search_p0s0_red_ACCEL_20_JERK_60"), kept.join());
  });
});

prestoTest("data with no noise give failed DMs, not an empty success", async () => {
  await using home = await makeHome();
  const name = await home.simulate("flat.fil", { numSamples: 20_000 });
  const bytes = await Deno.readFile(home.path("data", name));
  await home.write(name, bytes.fill(7, bytes.length - 20_000 * 64));
  await inPrestoRun(home, async (run, open) => {
    const plan = planOf({
      batches: [dms("all", 0, 10, 2)],
      methods: { fourier: periodic(STEADY) },
    });
    const job = { run, source: await open(name), plan, zapped: [] };
    await using session = await prestoEngine.open(job);
    const { failed } = await searchAll(session, plan);
    assert.deepEqual(failed.map(({ dm }) => dm), [0, 10]);
    assert.match(failed[0].why, /constant/);
  });
});
