import { type Mask, maskedFraction } from "../../formats/presto/mask.ts";
import { channelMedians, type RfiStats } from "../../formats/presto/rfi_stats.ts";
import { box, Figure, type Plot, type PlotOptions } from "./figure.ts";
import { figures, FREQUENCY_LABEL, type Range, rangeOf, timeText } from "./numbers.ts";
import type { Axis } from "./panel.ts";
import { RED } from "./svg.ts";

const [LEFT, WIDTH] = [110, 940];
const [MAX_ROWS, MAX_COLUMNS] = [160, WIDTH / 2];

/** Per cell of the picture, the percentage masked. */
function maskedCells({ intervals, numChannels }: Mask): Float32Array[] {
  const [numRows, numColumns] = [
    Math.min(intervals.length, MAX_ROWS),
    Math.min(numChannels, MAX_COLUMNS),
  ];
  const columnOf = (channel: number): number => Math.floor(channel * numColumns / numChannels);
  const perColumn = new Float32Array(numColumns);
  for (let channel = 0; channel < numChannels; channel++) perColumn[columnOf(channel)]++;
  const groups = Map.groupBy(intervals, (_, at) => Math.floor(at * numRows / intervals.length));
  return [...groups.values()].map((group) => {
    const row = new Float32Array(numColumns);
    for (const channels of group) {
      if (channels === "all") perColumn.forEach((count, at) => row[at] += count);
      else for (const channel of channels) row[columnOf(channel)]++;
    }
    return row.map((count, at) => 100 * count / perColumn[at] / group.length);
  });
}

function bandpassPanels(
  figure: Figure,
  top: number,
  x: Axis,
  stats: RfiStats,
  zapped: Iterable<number>,
): void {
  const step = (x.range[1] - x.range[0]) / stats.numChannels;
  const xs = Array.from({ length: stats.numChannels }, (_, at) => x.range[0] + (at + 0.5) * step);
  const curves = { "Bandpass (counts)": stats.means, "Noise (counts)": stats.deviations };
  for (const [at, [label, values]] of Object.entries(curves).entries()) {
    const medians = channelMedians(stats, values);
    const y = { range: rangeOf(medians, 0.1), label };
    figure.panel(box(LEFT, top + 165 * at, WIDTH, 150), at ? x : { range: x.range }, y)
      .line(xs, medians, { isStepped: true, width: 1.3 })
      .dots(Array.from(zapped, (at) => ({ x: xs[at], y: medians[at], radius: 2.5, colour: RED })));
  }
}

export function drawMask(
  mask: Mask,
  stats: RfiStats | null,
  options: PlotOptions = {},
): Promise<Plot> {
  const { numChannels, intervals, intervalS, channelWidthMhz, zappedChannels } = mask;
  const percent = options.percentMasked ??
    100 * maskedFraction(mask, intervals.length * mask.intervalSamples);
  const told =
    `${figures(percent, 2)}% of ${intervals.length} intervals of ${timeText(intervalS)} ` +
    `by ${numChannels} channels is masked; channels masked throughout: ${zappedChannels.length}`;
  const hasStats = stats?.numChannels === numChannels;
  const subtitle = told + (hasStats && zappedChannels.length ? " (red dots)" : "");
  const figure = new Figure(hasStats ? 840 : 520, "Interference mask", { subtitle, ...options });
  const lowMhz = mask.lowChannelMhz - channelWidthMhz / 2;
  const range: Range = [lowMhz, lowMhz + numChannels * channelWidthMhz];
  const x = { range, label: FREQUENCY_LABEL };
  figure.image(
    box(LEFT, 80, WIDTH, 370),
    hasStats ? { range } : x,
    { range: [0, intervals.length * intervalS], label: "Time (s)" },
    { rows: maskedCells(mask), range: [0, 100] },
    "Masked (%)",
  );
  if (hasStats) bandpassPanels(figure, 465, x, stats, zappedChannels);
  return figure.finish(`Interference mask${hasStats ? " and bandpass" : ""}: ${told}.`);
}

/** For statistics without their mask, which alone holds the frequencies. */
export function drawBandpass(stats: RfiStats, options: PlotOptions = {}): Promise<Plot> {
  const figure = new Figure(460, "Bandpass", options);
  const x: Axis = {
    range: [-0.5, stats.numChannels - 0.5],
    label: "Channel (0 is the lowest frequency)",
  };
  bandpassPanels(figure, 80, x, stats, []);
  return figure.finish(
    `Bandpass and noise of ${stats.numChannels} channels, as medians over time.`,
  );
}
