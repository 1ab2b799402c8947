import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { encode } from "fast-png";
import { bestProfile } from "../../lib/formats/folds/pfd.ts";
import { colourTable } from "../../lib/report/plots/colour_maps.ts";
import { toPlot } from "../../lib/report/plots/figure.ts";
import { FoldCurves } from "../../lib/report/plots/fold_curves.ts";
import * as plots from "../../lib/report/plots/index.ts";
import { fromPng } from "../../lib/report/plots/picture.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { assertNear } from "../support/assertions.ts";
import { simulatedFold } from "../support/folds.ts";
import { assertPng } from "../support/pictures.ts";
import { test } from "../support/tiers.ts";

/** The column of the brightest pixel in one row of a grey panel. */
function brightestX({ data, width }, y, left, right) {
  const levels = Array.from({ length: right - left }, (_, x) => data[3 * (y * width + left + x)]);
  return left + levels.indexOf(Math.max(...levels));
}

test("a fold is drawn upright in time and in frequency, at its phase", async () => {
  const plot = await plots.drawFold(simulatedFold(), { colourMap: "gray" });
  const image = assertPng(plot.png);
  for (const y of [290, 520, 765]) {
    assertNear(brightestX(image, y, 80, 245), 80 + 0.3 * 165, 6, "phase against time");
    assertNear(brightestX(image, y, 500, 660), 500 + 0.3 * 160, 6, "phase against frequency");
  }
  assert.match(plot.summary, /Period \(topo\) 99\.990001 ms, DM 40 /);
  assert.equal(assertPng(plot.thumbnail()).width, 480);
});

test("a fold's curves peak at its DM and period", () => {
  const { cube, best } = simulatedFold();
  const curves = new FoldCurves(cube, best);
  const peakOf = ({ xs, snrs }) => xs[snrs.indexOf(Math.max(...snrs))];
  assert.equal(peakOf(curves.byDm()), 40);
  assertNear(peakOf(curves.byPeriod()), 0, 1e-9);
  assertNear(curves.byTime().snrs.at(-1), curves.pulse.snr, 1e-6);
});

test("a drifting fold gives its period at the start and midway, as a search does", async () => {
  const steady = simulatedFold();
  assert.doesNotMatch((await plots.drawFold(steady)).summary, /Midway|at the start/);
  const lengthS = bestProfile(steady).lengthS;
  const { summary } = await plots.drawFold({ ...steady, topocentric: [0.25, -2e-6 / lengthS, 0] });
  assert.match(summary, /Period \(topo\) 250 ms at the start, Midway \(topo\) 249.999 ms, DM/);
});

test("synthetic data are marked in the picture and in its summary", async () => {
  const [real, marked] = await Promise.all(
    [false, true].map((isSynthetic) => plots.drawProfile([0, 1, 5, 1], [], { isSynthetic })),
  );
  const badge = ({ png }) => [...assertPng(png).data.subarray(3 * (16 * 1200 + 1010)).slice(0, 3)];
  assert.deepEqual([badge(real), badge(marked)], [[255, 255, 255], [0xd5, 0x5e, 0]]);
  assert.match(marked.summary, /^Synthetic data/);
});

test("a copied ACCEL table is marked by the source that it names", async () => {
  const path = fileURLToPath(new URL("../fixtures/report/sub_DM50.00_ACCEL_0", import.meta.url));
  assert.match((await plots.drawAccelFiles([{ path }], {})).summary, /^Synthetic data/);
});

test("any title is drawn as text, and empty, flat or huge data are drawn too", async () => {
  const title = `</text><image href="x"/>&\u0000\ud800${"é".repeat(500)}`;
  assertPng((await plots.drawProfile([2, 2, 2], [["a<b", title]], { title })).png);
  assert.match((await plots.drawOverview([])).summary, /0 periodic candidates\. No single pulses/);
  const random = new Random(2);
  const events = Array.from(
    { length: 150_000 },
    (_, at) => ({ timeS: at / 100, dm: at % 997, sigma: 6 + Math.abs(random.gaussian()) }),
  );
  const crowded = await plots.drawEvents([...events, { timeS: 12, dm: 34, sigma: 56 }]);
  assertPng(crowded.png);
  assert.match(
    crowded.summary,
    /150,001 pulse events; the strongest has 56 sigma at DM 34 and 12 s/,
  );
});

test("a picture that does not compress is shrunk to under 1 MB", () => {
  const random = new Random(3);
  const data = new Uint8Array(3 * 900 * 600).map(() => 1e4 * random.gaussian());
  assert.ok(assertPng(toPlot({ width: 900, height: 600, data }, "").png).width < 900);
});

test("grey, indexed and transparent PNGs are decoded onto white", () => {
  const decoded = (image) => [...fromPng(encode({ width: 2, height: 1, ...image })).data];
  const blackWhite = [0, 0, 0, 255, 255, 255];
  assert.deepEqual(decoded({ channels: 1, depth: 16, data: Uint16Array.of(0, 65535) }), blackWhite);
  assert.deepEqual(decoded({ channels: 2, data: Uint8Array.of(0, 255, 0, 0) }), blackWhite);
  const palette = [[255, 255, 255], [0, 0, 0]];
  assert.deepEqual(decoded({ channels: 1, palette, data: Uint8Array.of(1, 0) }), blackWhite);
});

test("colour maps go by matplotlib's names", () => {
  assert.deepEqual([...colourTable().slice(0, 3)], [0x44, 0x01, 0x54]);
  assert.deepEqual(colourTable("GRAY_r"), colourTable("gist_yarg"));
  assert.throws(() => plots.requireColourMap("constructor"), /INVALID_ARGUMENT.*viridis/);
});
