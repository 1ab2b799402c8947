import { CodedError, invalidArgument } from "../../errors.ts";
import type { Mask } from "../../formats/presto/mask.ts";
import { durationS } from "../../observation/observation.ts";
import { channelsMaskedIn } from "../../formats/pulses/spd_cut.ts";
import { bestBoxcar, sumRows } from "../../signal/pulses/burst.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import { cutWaterfall, type Waterfall } from "../../signal/pulses/waterfall.ts";
import { box, Figure, type Plot, type PlotOptions } from "./figure.ts";
import {
  DM_UNIT,
  edgesOf,
  figures,
  FREQUENCY_LABEL,
  type Range,
  rangeOf,
  timeText,
} from "./numbers.ts";
import type { Axis, Panel } from "./panel.ts";
import type { Raster } from "./raster.ts";
import type { Box } from "./svg.ts";
import type { Recording } from "../../formats/recording.ts";

const MAX_BINS = 450;
/** The noise is measured within the window, which takes some bins. */
const LEAST_BINS = 8;
const DEFAULT_SUBBANDS = 64;
// Bounds the memory of a cut, which holds every channel at its own time resolution.
const MAX_CUT_VALUES = 2 ** 24;

export interface WaterfallWindow {
  /** At the top of the band. */
  startS: number;
  durationS: number;
  dm: number;
  mask?: Mask;
  numSubbands?: number;
  /** By default, as few as let the window fit the picture. */
  samplesPerBin?: number;
}

export function binTimesS({ rows, startS, binS }: Waterfall): number[] {
  return Array.from(rows[0], (_, bin) => startS + bin * binS);
}

/** Zeros, which stand for masked data or none, are shown as blank. */
export function waterfallPanel(
  figure: Figure,
  place: Box,
  x: Axis,
  { rows, subbandMhz }: Waterfall,
  view: Pick<Raster, "maxRows" | "peak"> = {},
): Panel {
  const cells = rows.toReversed().map((row) => row.map((value) => value || NaN));
  const y = { range: edgesOf(subbandMhz), label: FREQUENCY_LABEL };
  return figure.image(place, x, y, { rows: cells, ...view });
}

export function seriesPanel(
  figure: Figure,
  place: Box,
  range: Range,
  xs: number[],
  series: Float32Array,
): Panel {
  return figure.panel(place, { range }, { range: rangeOf(series), label: "Intensity (σ)" })
    .line(xs, series, { isStepped: series.length <= MAX_BINS, width: 1.3 });
}

/** The best boxcar anywhere in the band's sum. */
export function findPeak({ rows, startS, binS }: Waterfall): { timeS: number; snr: number } {
  const { length } = rows[0];
  const { snr, firstBin, widthBins } = bestBoxcar(
    sumRows(rows),
    length / 2,
    length,
    Math.ceil(length / 16),
  );
  return { timeS: startS + (firstBin + (widthBins - 1) / 2) * binS, snr };
}

export function requireWindowInside(
  data: Pick<Recording, "numSamples" | "sampleTimeS">,
  startS: number,
  lengthS: number,
): void {
  const [endS, leastS] = [durationS(data), LEAST_BINS * data.sampleTimeS];
  if (leastS > endS) {
    const problem = `the data make under ${LEAST_BINS} bins of ${timeText(data.sampleTimeS)}`;
    throw invalidArgument(problem, "Give a longer file, or downsample less.");
  }
  if (startS + leastS > endS) {
    const problem = `the window starts at ${startS} s, and the data end at ${figures(endS, 6)} s`;
    throw invalidArgument(problem, "Give a time in seconds from the start of the file.");
  }
  if (lengthS >= leastS) return;
  const problem = `a window of ${figures(lengthS)} s holds under ${LEAST_BINS} samples`;
  throw invalidArgument(problem, `Ask for at least ${figures(leastS * 1.01, 3)} s.`);
}

export function drawWaterfall(waterfall: Waterfall, options: PlotOptions = {}): Promise<Plot> {
  const { rows, dm, binS, startS } = waterfall;
  const numBins = rows[0].length;
  const grid = `DM ${figures(dm, 6)} ${DM_UNIT}, ${rows.length} subbands, bins of ${
    timeText(binS)
  }`;
  const figure = new Figure(820, "Waterfall", { subtitle: grid, ...options });
  const timesS = binTimesS(waterfall);
  const range: Range = [startS - binS / 2, startS + (numBins - 0.5) * binS];
  const series = sumRows(rows);
  seriesPanel(figure, box(90, 80, 1080, 160), range, timesS, series);
  const x = { range, label: "Time at the top of the band (s)" };
  waterfallPanel(figure, box(90, 255, 1080, 505), x, waterfall);
  const peak = findPeak(waterfall);
  return figure.finish(
    `Waterfall from ${figures(Math.max(0, range[0]), 6)} to ${figures(range[1], 6)} s, ${grid}. ` +
      `The band's sum peaks at ${figures(peak.timeS, 7)} s with S/N ${peak.snr.toFixed(1)}.`,
  );
}

export async function cutWindow(
  observation: Recording,
  window: WaterfallWindow,
  signal?: AbortSignal,
): Promise<Waterfall> {
  const { startS, dm, mask, numSubbands = DEFAULT_SUBBANDS } = window;
  const lengthS = Math.min(window.durationS, durationS(observation) - startS);
  const samples = Math.max(1, Math.round(lengthS / observation.sampleTimeS));
  const maxBins = Math.min(
    window.samplesPerBin ? 16 * MAX_BINS : MAX_BINS,
    MAX_CUT_VALUES / observation.numChannels,
  );
  const samplesPerBin = Math.max(window.samplesPerBin ?? 1, Math.ceil(samples / maxBins));
  const maskedChannels = mask &&
    channelsMaskedIn(mask, startS, startS + lengthS + sweepS(observation, dm));
  const numBins = Math.max(1, Math.floor(samples / samplesPerBin));
  using spectra = await observation.open();
  function read(first: number, count: number): Promise<Float32Array> {
    signal?.throwIfAborted();
    return spectra.read(first, count);
  }
  const request = { startS, numBins, samplesPerBin, dm, numSubbands, maskedChannels };
  const waterfall = await cutWaterfall(observation, read, request);
  if (waterfall.rows.some((row) => row.some(Boolean))) return waterfall;
  throw new CodedError(
    "NO_DATA",
    `there is nothing to show in the ${numBins} bins from ${startS} s: all are masked or constant`,
    "Try another time, a longer window, less downsampling, or no mask.",
  );
}
