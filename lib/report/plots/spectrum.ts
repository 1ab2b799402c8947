import type { Inf } from "../../formats/inf.ts";
import { readFloats } from "../../formats/series.ts";
import { median } from "../../signal/significance.ts";
import { box, Figure, type Plot, type PlotOptions } from "./figure.ts";
import { figures, type Range, spread, timeText } from "./numbers.ts";
import { type Column, describeSeries, summariseColumns } from "./series.ts";
import { BLUE, ORANGE, RED } from "./svg.ts";

const COLUMNS = 1000;
const NAMED_PEAKS = 4;
const NEIGHBOURS = 12;

async function readPowers(path: string, first: number, count: number): Promise<Float32Array> {
  const parts = await readFloats(path, 2 * first, 2 * count);
  return new Float32Array(count).map((_, at) => parts[2 * at] ** 2 + parts[2 * at + 1] ** 2);
}

/** Columns that stand further above their neighbours than noise in this many bins would. */
function findPeaks(columns: Column[], numBins: number): Column[] {
  const standsOut = (column: Column, at: number): boolean => {
    const near = columns.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS + 1);
    return near.every((other) => other.high <= column.high) &&
      column.high > 2 * Math.log(100 * numBins) * median(near.map((other) => other.mean));
  };
  return columns.filter(standsOut).sort((a, b) => b.high - a.high).slice(0, NAMED_PEAKS);
}

export async function drawSpectrum(
  path: string,
  inf: Inf,
  options: PlotOptions = {},
): Promise<Plot> {
  const numBins = Math.max(2, Math.floor(inf.numSamples / 2));
  const lengthS = inf.numSamples * inf.sampleTimeS;
  // Bin 0 holds the mean, not a power.
  const edges = [...new Set(spread([0, 1], COLUMNS + 1).map((at) => Math.round(numBins ** at)))];
  const columns = await summariseColumns(edges, (first, count) => readPowers(path, first, count));
  const white = median(columns.slice(-COLUMNS / 5).map((column) => column.mean)) || 1;
  const frequenciesHz = columns.map((column) => column.highAt / lengthS);
  const highs = columns.map((column) => column.high / white);
  const range: Range = [0.1, 4 * Math.max(10, ...highs)];
  const figure = new Figure(620, "Power spectrum", { subtitle: describeSeries(inf), ...options });
  const panel = figure.panel(
    box(120, 95, 1050, 460),
    { range: [1 / lengthS, numBins / lengthS], label: "Frequency (Hz)", isLog: true },
    { range, label: "Power (white noise = 1)", isLog: true },
  ).line(frequenciesHz, columns.map((column) => column.mean / white), { colour: ORANGE, width: 1 })
    .line(frequenciesHz, highs, { colour: BLUE, width: 1.1 }).markY(1)
    .caption("Blue: the highest power at each point. Orange: the mean");
  const peaks = findPeaks(columns, numBins).map(({ high, highAt }, at) => {
    const [x, y] = [highAt / lengthS, high / white];
    panel.dots([{ x, y, radius: 3, colour: RED }]);
    if (at === 0) panel.annotate(x, y, `${figures(x, 5)} Hz (${timeText(1 / x, 5)})`);
    return `${figures(x, 5)} Hz (power ${figures(y, 3)})`;
  });
  const told = peaks.length ? `Highest peaks: ${peaks.join(", ")}.` : "No single bin stands out.";
  return await figure.finish(`Power spectrum of ${describeSeries(inf)}. ${told}`);
}
