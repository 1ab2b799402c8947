import assert from "node:assert/strict";
import { readMask } from "../../lib/formats/presto/mask.ts";
import { readRfiStats } from "../../lib/formats/presto/rfi_stats.ts";
import { readObservation } from "../../lib/formats/raw/raw_data.ts";
import { writeFilterbank } from "../../lib/formats/raw/sigproc_writer.ts";
import { Workspace } from "../../lib/runs/workspace.ts";
import { writeCleanCopy } from "../../lib/search/cleaning/clean.ts";
import { writeMaskFiles } from "../../lib/search/cleaning/mask_files.ts";
import { gapsOf, realShareOf, shareTaken } from "../../lib/search/cleaning/taken.ts";
import { countsFor, DEFAULT_SIMULATION } from "../../lib/search/simulation/simulated_file.ts";
import { Pool } from "../../lib/search/workers/pool.ts";
import { findFlatRuns } from "../../lib/signal/interference/blank_spectra.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { CLEAN_LEVEL, CLEAN_SIGMA } from "../../lib/signal/interference/spectra.ts";
import { Injector } from "../../lib/signal/simulation/injection.ts";
import { simulate } from "../../lib/signal/simulation/simulation.ts";
import { assertNear } from "../support/assertions.ts";
import { makeHome } from "../support/home.ts";
import { test } from "../support/tiers.ts";

const [WIDTH, LENGTH] = [64, 12_000];
const GRID = { ...DEFAULT_SIMULATION, numChannels: WIDTH, sampleTimeS: 1e-3, numSamples: LENGTH };
const NOISE = simulate(GRID)(LENGTH);
const PULSAR = { periodS: 0.0913, dm: 70, snr: 40, widthS: 0.005 };

function signalOf(signal) {
  const spectra = new Float32Array(NOISE.length);
  new Injector(GRID, signal, new Float32Array(WIDTH).fill(1)).addTo(spectra, 0);
  return spectra;
}

const patternOf = (valueAt) => NOISE.map((_, at) => valueAt(Math.floor(at / WIDTH), at % WIDTH));
const sumOf = (values) => values.reduce((sum, value) => sum + value, 0);

/** What the ideal filter for `pattern` gets from data of unit noise. */
function snrOf(pattern, data) {
  const mean = sumOf(pattern) / pattern.length;
  const filter = pattern.map((value) => value - mean);
  return sumOf(filter.map((value, at) => value * data[at])) /
    Math.sqrt(sumOf(filter.map((value) => value * value)));
}

/** Each step gets `clean`, which records noise and `patterns`, and gives them back in sigmas. */
async function withCleaner(context, steps) {
  await using home = await makeHome();
  using pool = new Pool(2, new AbortController().signal);
  async function clean(patterns, { bits = 32, record = (count) => count, ...wishes } = {}) {
    const { mean, sigma } = countsFor(bits);
    const counts = patternOf((sample, channel) => {
      const at = sample * WIDTH + channel;
      const sigmas = patterns.reduce((sum, pattern) => sum + pattern[at], NOISE[at]);
      return record(mean + sigma * sigmas, sample, channel);
    });
    const read = (first, count) => counts.subarray(first * WIDTH, (first + count) * WIDTH);
    await writeFilterbank(home.path("raw.fil"), { ...GRID, bitsPerSample: bits }, read);
    const raw = await readObservation(home.path("raw.fil"));
    const means = { files: new Workspace(home.dir), pool, report() {} };
    const cleaned = await writeCleanCopy(raw, means, wishes);
    using spectra = await cleaned.recording.open();
    const data = (await spectra.read(0, LENGTH)).map((one) => (one - CLEAN_LEVEL) / CLEAN_SIGMA);
    return { ...cleaned, data, raw: counts.map((count) => (count - mean) / sigma) };
  }
  for (const [name, step] of Object.entries(steps)) {
    await context.step(name, () => step(clean, home));
  }
}

test("the cleaner spares the sky", (context) =>
  withCleaner(context, {
    async "noise of any sample size comes out at one level, and keeps a pulsar"(clean) {
      const pulsar = signalOf(PULSAR);
      // What Gaussian noise keeps of a faint signal when it is rounded to so many bits.
      for (const [bits, kept] of [[1, 0.8], [2, 0.94], [4, 0.99], [8, 1], [16, 1], [32, 1]]) {
        const { data, taken } = await clean([pulsar], { bits });
        assert.equal(shareTaken(taken), 0, `${bits} bits`);
        assertNear(sumOf(data) / data.length, 0, 0.02);
        assertNear(sumOf(data.map((value) => value * value)) / data.length, 1, 0.03);
        assertNear(snrOf(pulsar, data), kept * snrOf(pulsar, pulsar), 2.5, `${bits} bits`);
      }
    },
    async "a pulsar outlasts a swing of the level that a byte cannot hold"(clean) {
      const pulsar = signalOf(PULSAR);
      const swing = patternOf((t) => 60 * Math.sin(t / 700));
      const [{ data, taken }, without] = [await clean([pulsar, swing]), await clean([swing])];
      const added = data.map((value, at) => value - without.data[at]);
      // Its sharpest turns pass for impulses, but nothing is lost that is not counted.
      assertNear(snrOf(pulsar, added) / snrOf(pulsar, pulsar), 1 - shareTaken(taken), 0.03);
      assert.ok(shareTaken(taken) < 0.2);
    },
    async "bright, nearby, slow and narrow-band sources keep their S/N"(clean) {
      for (
        const signal of [
          { ...PULSAR, snr: 1000 },
          { periodS: 0.714, dm: 3, snr: 80, widthS: 0.02 },
          { periodS: 1.9, dm: 30, snr: 60, widthS: 0.06 },
          { timeS: 5, dm: 300, snr: 200, widthS: 0.004 },
          { timeS: 5, dm: 20, snr: 60, widthS: 0.002 },
          { timeS: 5, dm: 8, snr: 16, widthS: 0.001 },
          { timeS: 5, dm: 300, snr: 80, widthS: 0.004, channels: [20, 32] },
        ]
      ) {
        const pattern = signalOf(signal);
        const { data, raw, taken } = await clean([pattern]);
        assert.equal(shareTaken(taken), 0, JSON.stringify(signal));
        assert.ok(snrOf(pattern, data) > 0.9 * snrOf(pattern, raw), JSON.stringify(signal));
      }
    },
  }));

const within = (value, from, to) => +(value >= from && value < to);
const SHORT_OUTBURST = patternOf((t, channel) =>
  3 * within(t, 4020, 4070) * within(channel, 9, 11)
);
const TONE = patternOf((t, channel) => channel === 40 ? 0.8 * Math.sin(t) : 0);
const IMPULSES = patternOf((t) => 2 * within(t, 1500, 1503) + 0.6 * within(t, 7250, 7290));
const STEP = patternOf((t) => 0.7 * within(t, 9030, LENGTH));

test("the cleaner takes what is not the sky", (context) =>
  withCleaner(context, {
    async "each mode takes its own kinds of interference, and little else"(clean) {
      const faults = [SHORT_OUTBURST, TONE, IMPULSES, STEP];
      const pulsar = signalOf(PULSAR);
      for (const [mode, numTaken] of [["auto", 4], ["mask", 2], ["off", 0]]) {
        const { data, taken } = await clean([pulsar, ...faults], { mode });
        // The edge of the step, since the baseline follows it in every mode.
        const edge = patternOf((t) => within(t, 9030, 9330) - within(t, 8730, 9030));
        const isLeft = [...faults.slice(0, 3), edge].map((fault) => snrOf(fault, data) > 8);
        assert.deepEqual(isLeft, faults.map((_, at) => at >= numTaken), mode);
        assert.ok(shareTaken(taken) < 0.04 && snrOf(pulsar, data) > 36, mode);
      }
    },
    async "dropouts and saturation become noise, and are counted"(clean) {
      const pulsar = signalOf(PULSAR);
      const record = (count, t) => t % 1000 < 30 ? 0 : within(t, 3000, 6000) ? 255 : count;
      const { data, taken, realShares } = await clean([pulsar], { bits: 8, record });
      assertNear(taken.dropout, 0.2725, 0.005);
      assertNear(realShareOf(realShares, 2 / 12, 4 / 12), 0.97 / 2, 0.01);
      assertNear(realShareOf(realShares, 11 / 12, 14 / 12), 0.97 / 3, 0.01);
      assert.match(gapsOf(taken)[0].what, /^27% of the data/);
      assert.ok(data.every((value) => Math.abs(value) < 6));
      assertNear(snrOf(pulsar, data), (1 - 0.2725) * snrOf(pulsar, pulsar), 3);
    },
    async "values that are absurd or no numbers are mended anywhere, in every mode"(clean) {
      const bad = new Map([[0, NaN], [5000, 3e38], [7000, -1e12], [9000, Infinity], [11_999, NaN]]);
      const record = (count, t, channel) =>
        channel === 7 ? NaN : channel ? count : bad.get(t) ?? count;
      for (const mode of ["auto", "off"]) {
        const { data, taken } = await clean([], { record, mode });
        assert.ok(data.every((value) => Math.abs(value) < 6), mode);
        assert.equal(taken.dead, 1 / WIDTH);
        assert.ok(taken.absurd > 0 && shareTaken(taken) < 1.1 / WIDTH, mode);
      }
    },
    async "the mask is written as rfifind's, and can be given in place of a new one"(clean, home) {
      const { foundMask, recording } = await clean([TONE, SHORT_OUTBURST]);
      const files = new Workspace(home.dir);
      await Deno.mkdir(files.artifactsDir);
      await writeMaskFiles(files, recording, foundMask);
      const mask = await readMask(files.artifactPath("search_rfifind.mask"));
      const stats = await readRfiStats(files.artifactPath("search_rfifind.stats"));
      // rfifind counts channels from the bottom.
      assert.deepEqual([[...mask.zappedChannels], [...mask.intervals[2]]], [[23], [23, 53, 54]]);
      assertNear(stats.means[0], countsFor(32).mean, 1);

      const elsewhere = patternOf((t, channel) => channel === 3 ? Math.sin(t) : 0);
      const { data, taken } = await clean([TONE, elsewhere], { mask, mode: "off" });
      assert.ok(snrOf(TONE, data) < 4 && snrOf(elsewhere, data) > 50);
      assertNear(taken.given, (1 + 2 / 6) / WIDTH, 0.001);
    },
  }));

test("a flat run is a dropout in a series of noise, but not between counts of photons", () => {
  const random = new Random(1);
  const noise = new Float32Array(4096).map(() => random.gaussian());
  assert.deepEqual(findFlatRuns(noise.slice().fill(0, 100, 163).fill(0, 1000)), [[1000, 4096]]);
  for (const least of [1, 2, 3]) assert.deepEqual(findFlatRuns(noise.map((x) => +(x > least))), []);
});
