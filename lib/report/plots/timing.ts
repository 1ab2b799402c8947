import { type Par, spinPeriodAtS } from "../../formats/timing/par.ts";
import type { MeasuredPeriod } from "../../formats/timing/periods.ts";
import type { ResidualRow } from "../../formats/timing/residuals.ts";
import { SECONDS_PER_DAY } from "../../signal/constants.ts";
import { observedPeriodS, orbitStateAt, phaseFromNode } from "../../signal/motion/orbit.ts";
import type { OrbitOutcome } from "../../timing/orbit/outcome.ts";
import { box, Figure, type Plot, type PlotOptions } from "./figure.ts";
import {
  type Fact,
  figures,
  FREQUENCY_LABEL,
  measuredText,
  periodText,
  plural,
  type Range,
  rangeOf,
  spread,
  tellFacts,
  timeText,
  timeUnit,
} from "./numbers.ts";
import type { Axis, Panel } from "./panel.ts";
import { BLUE, GREEN, MUTED, ORANGE, RED } from "./svg.ts";

const STRETCH_COLOURS = [BLUE, ORANGE, GREEN];
const PHASE_AXIS: Axis = { range: [0, 1], label: "Orbital phase from the ascending node" };

interface Point {
  y: number;
  error: number;
  colour: string;
}

/** The upper of two panels, or the lower. Points beyond `y` are drawn at its edge. */
function errorPanel(
  figure: Figure,
  row: number,
  x: Axis,
  y: Axis,
  xs: number[],
  points: Point[],
): Panel {
  const panel = figure.panel(box(100, 80 + 315 * row, 730, 250), x, y);
  points.forEach(({ y, error, colour }, at) =>
    panel.line([xs[at], xs[at]], [y - error, y + error], { colour, width: 1 })
  );
  return panel.dots(points.map(({ y, colour }, at) => ({ x: xs[at], y, colour, radius: 3 })));
}

function spanOf(points: Point[]): Range {
  return rangeOf(points.flatMap(({ y, error }) => [y - error, y + error]));
}

export function drawResiduals(
  rows: ResidualRow[],
  fit: { connected: boolean; rms_us: number; reduced_chi2: number | null },
  options: PlotOptions,
): Promise<Plot> {
  const figure = new Figure(715, "Timing residuals", options);
  const { name, perSecond } = timeUnit(1e-6 * Math.max(fit.rms_us, rows[0].error_us));
  const inTurn = [...new Set(rows.map(({ stretch }) => stretch).filter(Boolean))];
  const points = rows.map(({ residual_us, error_us, stretch }) => ({
    y: 1e-6 * residual_us * perSecond,
    error: 1e-6 * error_us * perSecond,
    colour: stretch ? STRETCH_COLOURS[inTurn.indexOf(stretch) % STRETCH_COLOURS.length] : RED,
  }));
  const used = points.filter((_, at) => rows[at].stretch);
  const y = { range: spanOf(used), label: `Residual (${name})` };
  const [mjds, frequencies] = [rows.map((row) => row.mjd), rows.map((row) => row.frequency_mhz)];
  errorPanel(figure, 0, { range: rangeOf(mjds), label: "MJD" }, y, mjds, points).markY(0);
  const [x, xs]: [Axis, number[]] = rows[0].orbital_phase === null
    ? [{ range: rangeOf(frequencies), label: FREQUENCY_LABEL }, frequencies]
    : [PHASE_AXIS, rows.map((row) => row.orbital_phase!)];
  errorPanel(figure, 1, x, y, xs, points).markY(0);
  const facts: Fact[] = [
    ["Phase", fit.connected ? "connected" : "NOT connected"],
    ["Arrival times", String(used.length)],
    ["Weighted rms", timeText(1e-6 * fit.rms_us, 3)],
    ["Reduced χ²", fit.reduced_chi2 === null ? "none" : figures(fit.reduced_chi2, 3)],
  ];
  if (inTurn.length > 1) facts.push(["Jumps", `${inTurn.length - 1}, where colours change`]);
  if (used.length < rows.length) facts.push(["Outliers", `${rows.length - used.length} (red)`]);
  figure.facts(box(860, 80, 330, 500), facts);
  return figure.finish(`Timing residuals after the fit: ${tellFacts(facts)}.`);
}

/** Measured periods against an ephemeris: over its orbit, and what is left over time. */
export function drawPeriods(
  periods: MeasuredPeriod[],
  par: Par,
  { solutions: [errors], num_solutions: numSolutions }: OrbitOutcome,
  options: PlotOptions,
): Promise<Plot> {
  const figure = new Figure(715, `Periods of ${par.name}`, options);
  const { orbit, periodS } = par;
  const predictedS = (mjd: number): number =>
    observedPeriodS(spinPeriodAtS(par, mjd), orbit ? orbitStateAt(orbit, mjd).velocityKmS : 0);
  const mjds = periods.map(({ mjd }) => mjd);
  const dates = { range: rangeOf(mjds), label: "MJD" };
  const { name, perSecond } = timeUnit(
    Math.max(...periods.map((one) => Math.abs(one.periodS - periodS) + one.errorS)),
  );
  const points = periods.map((one) => ({
    y: (one.periodS - periodS) * perSecond,
    error: one.errorS * perSecond,
    colour: BLUE,
  }));
  const orbitDays = orbit ? orbit.periodS / SECONDS_PER_DAY : 0;
  const nodeMjd = orbit && mjds[0] - phaseFromNode(orbit, mjds[0]) * orbitDays;
  const curve = spread(nodeMjd ? [nodeMjd, nodeMjd + orbitDays] : dates.range, 360)
    .map((mjd) => (predictedS(mjd) - periodS) * perSecond);
  const [x, xs] = orbit
    ? [PHASE_AXIS, mjds.map((mjd) => phaseFromNode(orbit, mjd))]
    : [dates, mjds];
  const y = {
    range: rangeOf([...curve, ...spanOf(points)]),
    label: `Observed − spin period (${name})`,
  };
  errorPanel(figure, 0, x, y, xs, points).line(spread(x.range, curve.length), curve, {
    colour: MUTED,
  });
  const left = periods.map((one) => ({
    y: (one.periodS - predictedS(one.mjd)) / one.errorS,
    error: 1,
    colour: BLUE,
  }));
  errorPanel(figure, 1, dates, { range: spanOf(left), label: "Residual (σ)" }, mjds, left).markY(0);
  const facts: Fact[] = [["Spin period", periodText(periodS, errors.period_error_s)]];
  if (orbit) {
    facts.push(
      ["Orbital period", `${measuredText(orbitDays, errors.pb_error_days)} d`],
      ["a sin i", `${measuredText(orbit.semiMajorAxisLtS, errors.a1_error_lt_s)} lt-s`],
      ["Eccentricity", measuredText(orbit.eccentricity, errors.eccentricity_error, 3)],
      ["Aliases", numSolutions > 1 ? `${numSolutions - 1} fit as well` : "none"],
    );
  } else facts.push(["Orbit", "none shows"]);
  figure.facts(box(860, 80, 330, 500), facts);
  return figure.finish(
    `${plural(periods.length, "period")} and their best fit: ${tellFacts(facts)}.`,
  );
}
