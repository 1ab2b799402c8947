import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { encode } from "fast-png";
import { PDFDocument } from "pdf-lib";
import { bestProfile } from "../../lib/formats/folds/pfd.ts";
import { toPdf } from "../../lib/report/pdf/drawing.ts";
import { colourTable } from "../../lib/report/plots/colour_maps.ts";
import { toPlot } from "../../lib/report/plots/figure.ts";
import { FoldCurves } from "../../lib/report/plots/fold_curves.ts";
import * as plots from "../../lib/report/plots/index.ts";
import { measuredText, periodText } from "../../lib/report/plots/numbers.ts";
import { blankPicture, fromPng } from "../../lib/report/plots/picture.ts";
import { paint } from "../../lib/report/plots/raster.ts";
import { drawOver } from "../../lib/report/plots/render.ts";
import { toSvg } from "../../lib/report/plots/svg.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { median } from "../../lib/signal/statistics/robust.ts";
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
  assert.match(plot.summary, /Period \(topo\) 99\.990\d* ± 0\.00\d+ ms, DM 40\.0+ ± /);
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
  const drifting = { ...steady, topocentric: [0.25, -2e-6 / lengthS, 0] };
  const { summary } = await plots.drawFold(drifting, { measured: { period_error_sec: 4e-7 } });
  assert.match(
    summary,
    /\(topo\) 250.0000 ms at the start, Midway \(topo\) 249.9990 ± 0.0004 ms, DM/,
  );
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

test("digits go as far as the error gives them a meaning", () => {
  assert.deepEqual(
    [[70.6879, 0.91], [98.1146, 5], [119.7819, 1.4], [1234.5, 52], [3.14159265, null]].map((
      [value, error],
    ) => measuredText(value, error)),
    ["70.7 ± 0.9", "98 ± 5", "119.8 ± 1.4", "1230 ± 50", "3.14159"],
  );
  assert.equal(periodText(0.08910612, 6.7e-7), "89.1061 ± 0.0007 ms");
});

/** A 7 s pulsar of 1% duty at phase 0.3 and DM 0, under red noise, with radar in one subband. */
function slowFold() {
  const steady = simulatedFold();
  const [numParts, numSubbands, numBins, random] = [8, 16, 512, new Random(5)];
  const cells = new Float64Array(numParts * numSubbands);
  const sums = new Float64Array(cells.length * numBins);
  for (let part = 0; part < numParts; part++) {
    const waves = [1, 2, 3, 4].map((n) => [n, 8 * random.gaussian() / n, random.uniform()]);
    for (let at = 0; at < numSubbands * numBins; at++) {
      const [phase, subband] = [at % numBins / numBins, Math.floor(at / numBins)];
      const red = waves.reduce(
        (sum, [n, size, start]) => sum + size * Math.sin(2 * Math.PI * (n * phase + start)),
        0,
      );
      const pulse = Math.exp(-(((phase - 0.3) / 0.006) ** 2));
      const radar = subband === 5 && Math.abs(phase - 0.38) < 0.01 ? 5 : 0;
      sums[part * numSubbands * numBins + at] = red / 4 + 0.9 * pulse + radar / 8 +
        random.gaussian();
    }
  }
  const cube = {
    ...{
      numParts,
      numSubbands,
      numBins,
      sums,
      means: cells,
      frequencyHz: 1 / 7,
      frequencyDerivativeHzS: 0,
    },
    ...{
      counts: cells.map(() => numBins),
      variances: cells.map(() => 1),
      sampleTimeS: 7 / numBins,
    },
    subbandMhz: Float64Array.from({ length: numSubbands }, (_, at) => 1200 + 20 * at),
  };
  const best = { dm: 0, frequencyHz: 1 / 7, frequencyDerivativeHzS: 0 };
  return { ...steady, cube, best, topocentric: [7, 0, 0], dataFile: "raw-1.fil" };
}

const wordsIn = ({ drawing }) => drawing.shapes.map(({ words }) => words);

test("a slow pulsar under red noise stands out in every row of both panels", async () => {
  const plot = await plots.drawFold(slowFold(), { colourMap: "gray", dataName: "night/b5.fil" });
  const image = assertPng(plot.png);
  for (const [left, width] of [[80, 330], [500, 320]]) {
    const rows = Array.from({ length: 8 }, (_, at) => 305 + 63 * at);
    const level = (y, x) => image.data[3 * (y * image.width + x)];
    for (const y of rows) {
      const all = Array.from({ length: width }, (_, x) => level(y, left + x));
      assert.ok(
        Math.max(...all.slice(width / 2 - 5, width / 2 + 5)) > median(all) + 60,
        `row ${y}`,
      );
      assertNear(median(all), 80, 45, "the baseline");
    }
  }
  assert.ok(wordsIn(plot).includes("b5.fil"));
  assert.ok(!wordsIn(await plots.drawFold(slowFold())).includes("Data"));
});

test("interference does not take the colour scale", () => {
  const random = new Random(6);
  const rows = Array.from(
    { length: 50 },
    (_, row) => Array.from({ length: 50 }, () => random.gaussian() + (row < 5 ? 1e4 : 0)),
  );
  const rangeFor = (peak) =>
    paint({ width: 100, height: 100 }, { rows, peak }, colourTable()).range;
  assertNear(rangeFor()[0], -2, 0.4);
  assertNear(rangeFor()[1], 11, 2);
  assert.equal(rangeFor(30)[1], 30);
});

test("a picture as SVG looks like its PNG, and as PDF has its text as text", async () => {
  const plot = await plots.drawFold(simulatedFold(), { title: "<b>&Ω", isSynthetic: true });
  const { width, height } = plot.drawing;
  const [fromSvg, png] = [blankPicture(width, height), fromPng(plot.png)];
  await drawOver(fromSvg, toSvg(plot.drawing));
  const differing = png.data.filter((level, at) => Math.abs(level - fromSvg.data[at]) > 8);
  assertNear(differing.length / png.data.length, 0, 0.001);
  const [page, ...more] = (await PDFDocument.load(await toPdf(plot.drawing, "a"))).getPages();
  assert.deepEqual([page.getWidth(), page.getHeight(), more], [576, 403.2, []]);
  const { Font, XObject } = page.node.normalizedEntries();
  assert.deepEqual([Font.keys().length > 0, XObject.keys().length], [true, 2]);
});
