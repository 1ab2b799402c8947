import assert from "node:assert/strict";
import { searchByFolding } from "../../lib/signal/fast_folding/search.ts";
import { kernel, rowLength } from "../../lib/signal/fast_folding/transform.ts";
import { Workspace } from "../../lib/signal/kernels.ts";
import { Injector } from "../../lib/signal/simulation/injection.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { test } from "../support/tiers.ts";

const SHAPES = [[2, 16], [7, 33], [100, 21], [13, 250]];

function plainFolds(turns) {
  if (turns.length === 1) return turns;
  const half = turns.length >> 1;
  const [early, late] = [turns.slice(0, half), turns.slice(half)].map(plainFolds);
  return turns.map((_, drift) => {
    const driftOf = (part) => Math.round(1 / (turns.length - 1) * drift * (part.length - 1));
    const [one, other] = [early[driftOf(early)], late[driftOf(late)]];
    return one.map((value, bin) => value + other[(bin + drift - driftOf(late)) % one.length]);
  });
}

function plainBoxcar(row, width) {
  const sumAt = (start) => [...row, ...row].slice(start, start + width).reduce((a, b) => a + b);
  return Math.max(0, ...row.map((_, start) => sumAt(start)));
}

test("the folds, and their best boxcars, are those of plain loops", () => {
  for (const [turns, bins] of SHAPES) {
    using space = new Workspace();
    const [random, length] = [new Random(turns), rowLength(bins)];
    const [series, rows, scratch, work, best] = [turns, turns, turns, 2, 1].map((count) =>
      space.array(Int16Array, count * length + turns)
    );
    series.set(series.map(() => 100 * random.gaussian()));
    const cut = (values, step) =>
      Array.from({ length: turns }, (_, at) => [...values.subarray(at * step, at * step + bins)]);
    const expected = plainFolds(cut(series, bins));
    kernel.foldTurns(
      series.byteOffset,
      turns,
      bins,
      2 * length,
      rows.byteOffset,
      scratch.byteOffset,
    );
    assert.deepEqual(cut(rows, length), expected);

    const scales = space.hold(Int16Array.of(32767, 23000, 16000, 12000));
    const places = [work.byteOffset, best.byteOffset];
    kernel.bestBoxcars(rows.byteOffset, turns, bins, 2 * length, scales.byteOffset, 4, ...places);
    const heights = expected.map((row) =>
      Math.max(
        ...scales.map((scale, at) => Math.round(scale * plainBoxcar(row, 2 ** at) / 2 ** 15)),
      )
    );
    assert.deepEqual([...best.subarray(0, turns)], heights);
  }
});

const GRID = {
  numChannels: 1,
  topChannelMhz: 1400,
  channelWidthMhz: 1,
  sampleTimeS: 0.004,
  numSamples: 25_000,
};
const RANGE = { sampleTimeS: 0.004, minPeriodS: 0.2, maxPeriodS: 25 };
const KNEE_HZ = 1;

/** 100 s of red noise. Each S/N is that of an ideal filter in it. */
function seriesWith(seed, ...signals) {
  const random = new Random(seed);
  let drift = 1000;
  const series = new Float32Array(GRID.numSamples).map(() =>
    random.gaussian() + (drift += 2 * Math.PI * KNEE_HZ * GRID.sampleTimeS * random.gaussian())
  );
  const redness = (frequencyHz) => 1 + (KNEE_HZ / frequencyHz) ** 2;
  for (const one of signals) new Injector(GRID, { dm: 0, ...one }, [1], redness).addTo(series, 0);
  return series;
}

function assertPeriods(peaks, ...periodsS) {
  const found = peaks.filter(({ snr }) => snr > 7).map(({ periodS }) => periodS);
  const isAt = (periodS, at) => Math.abs(100 / periodS - 100 / periodsS[at]) < 0.05;
  assert.ok(found.length === periodsS.length && found.every(isAt), JSON.stringify(peaks));
}

test("a slow, narrow pulsar in red noise keeps most of the S/N of an ideal filter", () => {
  const snrs = [0.31, 1.13, 2.9, 5.3, 9.7, 19].map((periodS, seed) => {
    const series = seriesWith(seed, { periodS, widthS: 0.01 * periodS, snr: 12 });
    const peaks = searchByFolding(series, RANGE);
    assertPeriods(peaks, periodS);
    return peaks[0].snr;
  });
  const mean = snrs.reduce((a, b) => a + b) / snrs.length;
  assert.ok(mean > 10 && mean < 13, String(snrs));
});

test("a bright pulsar is one peak, at its own period, and hides no faint one", () => {
  const faint = { periodS: 3.37, widthS: 0.03, snr: 14 };
  for (const periodS of [0.0891, 1.777]) {
    const series = seriesWith(1, { periodS, widthS: 0.03 * periodS, snr: 100 }, faint);
    assertPeriods(searchByFolding(series, RANGE), periodS, faint.periodS);
  }
});

test("bursts, a hum, a zapped pulsar and a constant give no peak", () => {
  const bursts = [3, 21, 41, 61, 77].map((timeS) => ({ timeS, widthS: 0.02, snr: 30 }));
  const series = seriesWith(2, ...bursts)
    .map((value, at) => value + 0.3 * Math.sin(2 * Math.PI * 50 * at * GRID.sampleTimeS));
  assertPeriods(searchByFolding(series, RANGE));
  const zapped = Array.from({ length: 60 }, (_, at) => [2 * at + 1.95, 2 * at + 2.05]);
  const pulsar = seriesWith(3, { periodS: 0.5, widthS: 0.01, snr: 15 });
  assertPeriods(searchByFolding(pulsar, { ...RANGE, zapped }));
  assert.deepEqual(searchByFolding(new Float32Array(25_000).fill(3), RANGE), []);
});
