import type { Candidate } from "../../candidates/candidate.ts";
import { RANK, type RankedGroup } from "../../formats/pulses/pulse_groups.ts";
import { box, Figure, type Plot, type PlotOptions } from "./figure.ts";
import { DM_LABEL, figures, plural, type Range, rangeOf, timeText } from "./numbers.ts";
import type { Axis, Dot } from "./panel.ts";
import { BLUE, type Box, GREEN, MUTED, PALE_BLUE, RED } from "./svg.ts";

const MAX_DOTS = 4000;
const NAMED_POINTS = 5;
/** As in the report's page, where green is strong and orange is interference. */
const VERDICT_COLOURS = { strong: GREEN, weak: BLUE, interference: RED };
const VERDICT_KEY = "Green: strong. Blue: weak. Orange: interference";
const RANK_KEY = "Green: rank 5 or 6. Orange: interference. Blue: other ranks";

interface Point {
  dm: number;
  sigma: number;
  verdict?: Candidate["verdict"];
  /** Written beside the strongest points. */
  name?: string;
}
export type PulsePoint = Point & { timeS: number };
export type PeriodPoint = Point & { periodS: number };

/** What was searched, and every event that was seen. */
export interface Backdrop {
  lengthS?: number;
  dmRange?: Range;
  events?: PulsePoint[];
  /** What the colours mean, if not a search's verdicts. */
  colourKey?: string;
}

/** Of points that would cover each other only the strongest is kept, so that none is lost from sight. */
function thin<P extends Point>(sorted: P[], place: (point: P) => Range): P[] {
  const places = sorted.map(place);
  const ranges = [0, 1].map((axis) => rangeOf(places.map((both) => both[axis]), 0));
  let kept = sorted;
  for (let cells = 400; kept.length > MAX_DOTS; cells = Math.floor(cells / 1.4)) {
    const taken = new Set<number>();
    const cell = (at: number, axis: number): number =>
      Math.floor(
        cells * (places[at][axis] - ranges[axis][0]) / (ranges[axis][1] - ranges[axis][0]),
      );
    kept = sorted.filter((_, at) => taken.size < taken.add(cell(at, 0) * 1000 + cell(at, 1)).size);
  }
  return kept;
}

function toDot(point: Point, x: number, y: number, radius: number): Dot {
  return { x, y, radius, colour: VERDICT_COLOURS[point.verdict ?? "weak"] };
}

function backdropDots(events: PulsePoint[]): Dot[] {
  return thin(events.toSorted((a, b) => b.sigma - a.sigma), ({ timeS, dm }) => [timeS, dm])
    .map(({ timeS, dm }) => ({ x: timeS, y: dm, radius: 1, colour: PALE_BLUE }));
}

function significancePanel(
  figure: Figure,
  place: Box,
  sorted: Point[],
  sigmas: Axis,
  dms: Range,
): void {
  const shown = thin(sorted, (point) => [point.sigma, point.dm]);
  figure.panel(place, sigmas, { range: dms })
    .dots(shown.map((point) => toDot(point, point.sigma, point.dm, 2)).reverse());
}

/** Points that share one DM are drawn against their significance in its place. */
function scatter<P extends Point>(
  figure: Figure,
  top: number,
  points: P[],
  x: Axis,
  xOf: (point: P) => number,
  { dmRange, events = [], colourKey = VERDICT_KEY }: Backdrop,
): void {
  const sorted = points.toSorted((a, b) => b.sigma - a.sigma);
  const [faintest, brightest] = [sorted.at(-1)?.sigma ?? 0, sorted[0]?.sigma ?? 1];
  const sigmas = { range: rangeOf([faintest, brightest], 0.1), label: "Significance (σ)" };
  const dms = {
    range: rangeOf([...dmRange ?? [], ...sorted.map((point) => point.dm)], 0.08),
    label: DM_LABEL,
  };
  const isOneDm = !dmRange && points.length > 1 &&
    points.every((point) => point.dm === points[0].dm);
  const yOf = (point: P): number => isOneDm ? point.sigma : point.dm;
  const radius = (point: P): number =>
    (points.length > 200 ? 1 : 4) +
    9 * (point.sigma - faintest) / Math.max(10, brightest - faintest);
  const shown = thin(sorted, (point) => [x.isLog ? Math.log(xOf(point)) : xOf(point), yOf(point)]);
  const key = [
    isOneDm ? `All at DM ${points[0].dm}` : "Larger is more significant",
    points.some((point) => point.verdict) && colourKey,
    events.length > 0 && "Pale: all events",
  ].filter(Boolean).join(". ");
  const main = figure.panel(box(90, top, isOneDm ? 1080 : 830, 460), x, isOneDm ? sigmas : dms)
    .dots(backdropDots(events))
    .dots(shown.map((point) => toDot(point, xOf(point), yOf(point), radius(point))).reverse(), 0.3)
    .caption(key);
  for (const point of sorted.filter(({ name }) => name).slice(0, NAMED_POINTS)) {
    main.annotate(xOf(point), yOf(point), point.name!);
  }
  if (!isOneDm) significancePanel(figure, box(935, top, 240, 460), sorted, sigmas, dms.range);
  if (points.length === 0) figure.write(480, top + 230, "None", { size: 21, colour: MUTED });
}

function strongest<P extends Point>(points: P[], where: (point: P) => string): string {
  if (points.length === 0) return ".";
  const best = points.reduce((top, point) => point.sigma > top.sigma ? point : top);
  const place = `DM ${figures(best.dm, 6)} and ${where(best)}`;
  const caveat = best.verdict === "interference" ? ", and is marked as interference" : "";
  return `; the strongest has ${figures(best.sigma)} sigma at ${place}${caveat}.`;
}

function addPulses(figure: Figure, top: number, pulses: PulsePoint[], backdrop: Backdrop): string {
  const { lengthS } = backdrop;
  const timesS = pulses.map((pulse) => pulse.timeS);
  const range = lengthS ? rangeOf([0, lengthS, ...timesS], 0) : rangeOf(timesS);
  scatter(figure, top, pulses, { range, label: "Time (s)" }, (pulse) => pulse.timeS, backdrop);
  const noun = backdrop.dmRange ? "pulse candidate" : "pulse event";
  return `DM against time of ${plural(pulses.length, noun)}` +
    strongest(pulses, (pulse) => `${figures(pulse.timeS, 7)} s`);
}

function addPeriods(figure: Figure, top: number, points: PeriodPoint[], dmRange?: Range): string {
  const [low, high] = rangeOf(points.map((point) => Math.log10(1000 * point.periodS)), 0);
  const x = { range: [10 ** low / 2, 10 ** high * 2] as Range, label: "Period (ms)", isLog: true };
  scatter(figure, top, points, x, (point) => 1000 * point.periodS, { dmRange });
  return `Period against DM of ${plural(points.length, "periodic candidate")}` +
    strongest(points, (point) => timeText(point.periodS, 7));
}

export function drawEvents(
  pulses: PulsePoint[],
  options: PlotOptions & Backdrop = {},
): Promise<Plot> {
  const figure = new Figure(620, "Single-pulse events", options);
  return figure.finish(addPulses(figure, 95, pulses, options));
}

export function drawGroups(
  groups: RankedGroup[],
  options: PlotOptions & Backdrop = {},
): Promise<Plot> {
  const points = groups.flatMap(({ rank, events }) => {
    const verdict = rank === RANK.interference ? "interference" : rank >= 5 ? "strong" : "weak";
    return events.map((event): PulsePoint => ({ ...event, verdict }));
  });
  return drawEvents(points, {
    subtitle: plural(groups.length, "group"),
    colourKey: RANK_KEY,
    ...options,
  });
}

export function drawPeriodsAndDms(points: PeriodPoint[], options: PlotOptions = {}): Promise<Plot> {
  const figure = new Figure(620, "Periodic candidates", options);
  return figure.finish(addPeriods(figure, 95, points));
}

/** All the candidates of a search: period against DM, and DM against time. */
export function drawOverview(
  candidates: Candidate[],
  options: PlotOptions & Backdrop = {},
): Promise<Plot> {
  const point = ({ dm, snr_or_sigma, verdict, candidate_id }: Candidate): Point => (
    { dm, sigma: snr_or_sigma, verdict, name: verdict === "strong" ? candidate_id : undefined }
  );
  const periods = candidates.flatMap((one) =>
    one.period_sec ? { ...point(one), periodS: one.period_sec } : []
  );
  const pulses = candidates.flatMap((one) =>
    one.period_sec || one.time_sec === null ? [] : { ...point(one), timeS: one.time_sec }
  );
  const hasBoth = periods.length > 0 && pulses.length > 0;
  const figure = new Figure(hasBoth ? 1165 : 620, "Candidates", options);
  const told = [
    periods.length > 0 || pulses.length === 0
      ? addPeriods(figure, 95, periods, options.dmRange)
      : "No periodic candidates.",
    pulses.length > 0
      ? addPulses(figure, hasBoth ? 640 : 95, pulses, options)
      : "No single pulses.",
  ];
  return figure.finish(told.join(" "));
}
