import { type Inf, realSamples } from "../../formats/presto/inf.ts";
import { readFloats } from "../../formats/presto/series.ts";
import { summariseSpectrum, summariseStretches } from "../../formats/presto/series_summary.ts";
import { box, Figure, type Plot, type PlotOptions } from "./figure.ts";
import { DM_UNIT, figures, type Range, rangeOf, timeText } from "./numbers.ts";
import { BLUE, ORANGE, PALE_BLUE, RED } from "./svg.ts";

const COLUMNS = 1000;

function describeSeries(inf: Inf): string {
  const dm = inf.radio ? `, DM ${figures(inf.radio.dm, 7)} ${DM_UNIT}` : "";
  const frame = inf.isBarycentred ? "barycentric" : "topocentric";
  return `${inf.object}${dm}, ${inf.numSamples} samples of ${
    timeText(inf.sampleTimeS, 6)
  }, ${frame}`;
}

/** All of a .dat but its padding, or the part between two times. */
export async function drawSeries(
  path: string,
  inf: Inf,
  options: PlotOptions & { windowS?: Range } = {},
): Promise<Plot> {
  const { sampleTimeS } = inf;
  const [first, end] = (options.windowS ?? [0, Infinity])
    .map((timeS) => Math.max(0, Math.min(realSamples(inf), Math.round(timeS / sampleTimeS))));
  const step = Math.max(1, Math.ceil((end - first) / COLUMNS));
  const edges = Array.from(
    { length: Math.ceil((end - first) / step) + 1 },
    (_, at) => Math.min(end, first + at * step),
  );
  const columns = await summariseStretches(edges, (from, count) => readFloats(path, from, count));
  const timesS = columns.map((column) => (column.first + (column.count - 1) / 2) * sampleTimeS);
  const [lows, means, highs] = (["low", "mean", "high"] as const)
    .map((key) => columns.map((column) => column[key]));
  const figure = new Figure(560, "Time series", { subtitle: describeSeries(inf), ...options });
  figure.panel(
    box(120, 95, 1050, 400),
    { range: rangeOf(timesS, 0), label: "Time (s)" },
    { range: rangeOf([...lows, ...highs]), label: "Intensity (arbitrary units)" },
  ).envelope(timesS, lows, highs, PALE_BLUE).line(timesS, means, { colour: BLUE, width: 1.2 })
    .caption(step > 1 ? `Line: mean of ${step} samples. Shading: their range` : "");
  const peak = columns[highs.indexOf(Math.max(...highs))];
  const told = peak ? ` The highest sample is at ${figures(peak.highAt * sampleTimeS, 7)} s.` : "";
  return await figure.finish(`Time series of ${describeSeries(inf)}.${told}`);
}

export async function drawSpectrum(
  path: string,
  inf: Inf,
  options: PlotOptions = {},
): Promise<Plot> {
  const numBins = Math.max(2, Math.floor(inf.numSamples / 2));
  const lengthS = inf.numSamples * inf.sampleTimeS;
  const { stretches, whitePower, peaks } = await summariseSpectrum(path, numBins);
  const frequenciesHz = stretches.map(({ highAt }) => highAt / lengthS);
  const highs = stretches.map(({ high }) => high / whitePower);
  const range: Range = [0.1, 4 * Math.max(10, ...highs)];
  const figure = new Figure(620, "Power spectrum", { subtitle: describeSeries(inf), ...options });
  const panel = figure.panel(
    box(120, 95, 1050, 460),
    { range: [1 / lengthS, numBins / lengthS], label: "Frequency (Hz)", isLog: true },
    { range, label: "Power (white noise = 1)", isLog: true },
  ).line(frequenciesHz, stretches.map(({ mean }) => mean / whitePower), {
    colour: ORANGE,
    width: 1,
  })
    .line(frequenciesHz, highs, { colour: BLUE, width: 1.1 }).markY(1)
    .caption("Blue: the highest power at each point. Orange: the mean");
  const named = peaks.map(({ high, highAt }, at) => {
    const [x, y] = [highAt / lengthS, high / whitePower];
    panel.dots([{ x, y, radius: 3, colour: RED }]);
    if (at === 0) panel.annotate(x, y, `${figures(x)} Hz (${timeText(1 / x)})`);
    return `${figures(x, 5)} Hz (power ${figures(y, 3)})`;
  });
  const told = named.length ? `Highest peaks: ${named.join(", ")}.` : "No single bin stands out.";
  return await figure.finish(`Power spectrum of ${describeSeries(inf)}. ${told}`);
}
