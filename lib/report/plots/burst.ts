import type { Spd } from "../../formats/pulses/spd.ts";
import { snrAgainstDm, sumRows } from "../../signal/pulses/burst.ts";
import { dispersionDelayS } from "../../signal/dedispersion/dispersion.ts";
import type { Waterfall } from "../../signal/pulses/waterfall.ts";
import { meanOf } from "../../signal/statistics/robust.ts";
import { box, dataFact, Figure, markIfSynthetic, type Plot, type PlotOptions } from "./figure.ts";
import { running } from "./fold_profiles.ts";
import {
  DM_LABEL,
  DM_UNIT,
  edgesOf,
  type Fact,
  factsOf,
  figures,
  measuredText,
  rangeOf,
  spread,
  tellFacts,
  timeText,
  timeUnit,
} from "./numbers.ts";
import { type Box, ORANGE } from "./svg.ts";
import { binTimesS, seriesPanel, waterfallPanel } from "./waterfall.ts";

const SHOWN_BINS = 128;
const CURVE_POINTS = 61;
const MAX_EVENT_DOTS = 400;
/** Leaves colours for the parts of the band where it is brightest. */
const CLIP_ABOVE_BURST = 1.5;

function around(waterfall: Waterfall, timeS: number): Waterfall {
  const { rows, startS, binS } = waterfall;
  const wanted = Math.round((timeS - startS) / binS - SHOWN_BINS / 2);
  const first = Math.max(0, Math.min(wanted, rows[0].length - SHOWN_BINS));
  const shown = rows.map((row) => row.subarray(first, first + SHOWN_BINS));
  return { ...waterfall, rows: shown, startS: startS + first * binS };
}

/** With the subbands outside the burst's own part of the band left blank. */
function ownPart(waterfall: Waterfall, { bandMhz }: Spd): Waterfall {
  const [lowMhz, highMhz] = bandMhz ?? [0, Infinity];
  const rows = waterfall.rows.map((row, at) =>
    waterfall.subbandMhz[at] >= lowMhz && waterfall.subbandMhz[at] <= highMhz
      ? row
      : new Float32Array(row.length)
  );
  return { ...waterfall, rows };
}

/** A faint burst shows only in cells large enough to hold a fair share of it. */
function visibleCells(
  { rows, binS }: Waterfall,
  { widthS }: Spd,
  snr: number,
): { rows: Float32Array[]; maxRows: number } {
  const maxRows = 2 ** Math.max(3, Math.floor(Math.log2(snr ** 2 / 9)));
  if (maxRows >= rows.length) return { rows, maxRows };
  const smoothed = rows.map((row) => {
    const means = running(row, widthS / binS / row.length, meanOf);
    return row.map((value, at) => value && means[at]);
  });
  return { rows: smoothed, maxRows };
}

/** As far in DM as keeps the smeared burst inside the cut-out. The burst's own DM comes first. */
function dmCurve(spd: Spd): { dm: number; snr: number }[] {
  const { dm } = spd, dedispersed = ownPart(spd.dedispersed, spd);
  const { subbandMhz, binS, rows } = dedispersed;
  const perDmS = dispersionDelayS(1, subbandMhz.at(-1)!, subbandMhz[0]);
  const reach = perDmS > 0 ? Math.min(0.3 * rows[0].length, 100) * binS / perDmS : 0;
  const dms = [dm, ...spread([Math.max(0, dm - reach), dm + reach], CURVE_POINTS)];
  return snrAgainstDm(dedispersed, { topChannelMhz: subbandMhz[0] }, spd, dms)
    .map(({ dm, snr }) => ({ dm, snr: Math.max(0, snr) }));
}

function dmPanel(
  figure: Figure,
  place: Box,
  spd: Spd,
  points: { dm: number; snr: number }[],
): void {
  const sorted = points.toSorted((a, b) => a.dm - b.dm);
  const [dms, snrs] = [sorted.map((point) => point.dm), sorted.map((point) => point.snr)];
  const range = rangeOf(dms, 0);
  const events = spd.events.filter(({ dm }) => dm >= range[0] && dm <= range[1])
    .sort((a, b) => b.sigma - a.sigma).slice(0, MAX_EVENT_DOTS);
  const top = 1.08 * Math.max(1, ...snrs, events[0]?.sigma ?? 0);
  figure.panel(place, { range, label: DM_LABEL }, { range: [0, top], label: "S/N" })
    .dots(events.map(({ dm, sigma }) => ({ x: dm, y: sigma, radius: 2.5, colour: ORANGE })))
    .line(dms, snrs).markX(spd.dm)
    .caption(events.length ? "Line: these data. Dots: search events" : "");
}

/** The guide runs beside the sweep, so as not to hide it. */
function sweepPanel(figure: Figure, place: Box, { swept, dm, timeS }: Spd, maxRows: number): void {
  const range = edgesOf(binTimesS(swept));
  const guideS = swept.subbandMhz.map((mhz) =>
    timeS + dispersionDelayS(dm, mhz, swept.subbandMhz[0]) - 0.05 * (range[1] - range[0])
  );
  waterfallPanel(figure, place, { range, label: "Time (s)" }, swept, {
    maxRows: Math.max(16, maxRows),
  })
    .line(guideS, swept.subbandMhz, { colour: "#fff", width: 1.2, isDashed: true })
    .caption("As received; dashes lead the sweep");
}

function burstFacts(spd: Spd, snr: number, options: PlotOptions): Fact[] {
  return factsOf([
    ["DM", `${measuredText(spd.dm, options.measured?.dm_error)} ${DM_UNIT}`],
    ["Time", `${spd.timeS.toFixed(4)} s`],
    ["Width", timeText(spd.widthS, 2)],
    ["S/N", snr.toFixed(1)],
    spd.bandMhz !== null &&
    ["Band", `${spd.bandMhz.map((mhz) => mhz.toFixed(0)).join(" to ")} MHz`],
    spd.rank !== null && ["Group rank", `${spd.rank} of 6`],
    ["Start (MJD)", spd.startMjd.toFixed(6)],
    ["Telescope", spd.telescope],
    dataFact(spd.dataFile, options),
  ]);
}

export function drawBurst(
  spd: Spd,
  options: PlotOptions & { justWaterfall?: boolean } = {},
): Promise<Plot> {
  const marked = markIfSynthetic(options, spd.sourceName);
  const figure = new Figure(840, `Burst at ${spd.timeS.toFixed(3)} s`, marked);
  const curve = dmCurve(spd);
  const snr = spd.sigma ?? curve[0].snr;
  const shown = around(spd.dedispersed, spd.timeS);
  const { name, perSecond } = timeUnit(shown.binS * SHOWN_BINS / 2);
  const offsets = binTimesS(shown).map((timeS) => (timeS - spd.timeS) * perSecond);
  const range = edgesOf(offsets);
  const label = `Time from ${spd.timeS.toFixed(4)} s at the top of the band (${name})`;
  const { rows, maxRows } = visibleCells(shown, spd, snr);
  const middle = offsets.findLastIndex((offset) => offset <= 0);
  const own = ownPart({ ...shown, rows }, spd).rows;
  const heights = [middle, middle + 1].map((at) =>
    meanOf(own.map((row) => row[at]).filter(Boolean))
  );
  const peak = CLIP_ABOVE_BURST * Math.max(0, ...heights.filter(Boolean));
  seriesPanel(figure, box(90, 80, 640, 180), range, offsets, sumRows(ownPart(shown, spd).rows));
  waterfallPanel(figure, box(90, 275, 640, 505), { range, label }, { ...shown, rows }, {
    maxRows,
    peak,
  });
  const facts = burstFacts(spd, snr, options);
  figure.facts(box(770, 80, 415, 210), facts);
  if (!options.justWaterfall) dmPanel(figure, box(830, 315, 345, 170), spd, curve);
  const top = options.justWaterfall ? 315 : 570;
  sweepPanel(figure, box(830, top, 345, 780 - top), spd, maxRows);
  const best = curve.reduce((top, point) => point.snr > top.snr ? point : top);
  return figure.finish(
    `Burst: ${tellFacts(facts.slice(0, 4))}; ` +
      `S/N peaks at DM ${figures(best.dm)}. Panels: time series, dedispersed waterfall, ` +
      `${options.justWaterfall ? "" : "S/N against DM, "}the sweep as received.`,
  );
}
