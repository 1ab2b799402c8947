import type { Inf } from "../../formats/presto/inf.ts";
import { summariseSpectrum } from "../../formats/presto/series_summary.ts";
import { box, Figure, type Plot, type PlotOptions } from "./figure.ts";
import { figures, type Range, timeText } from "./numbers.ts";
import { describeSeries } from "./series.ts";
import { BLUE, ORANGE, RED } from "./svg.ts";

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
