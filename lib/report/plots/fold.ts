import { type BestProfile, bestProfile, foldDm, type Pfd } from "../../formats/folds/pfd.ts";
import { tidySexagesimal } from "../../observation/sky.ts";
import { SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import { box, dataFact, Figure, type Plot, type PlotOptions } from "./figure.ts";
import { type Curve, FoldCurves } from "./fold_curves.ts";
import {
  DM_UNIT,
  type Fact,
  factsOf,
  figures,
  FREQUENCY_LABEL,
  measuredText,
  periodText,
  rangeOf,
  tellFacts,
  timeText,
} from "./numbers.ts";
import type { Axis } from "./panel.ts";
import { PHASE_AXIS, profilePanel } from "./profile.ts";
import type { Box } from "./svg.ts";

const ROUNDING_SHARE = 1e-9;

/** A .pfd holds the period at the start, and a search gives that at the middle. */
function periodFacts(pfd: Pfd, lengthS: number, errorS: number): Fact[] {
  const frames = [
    ...pfd.isBarycentric ? [] : [{ name: "topo", spin: pfd.topocentric }],
    ...pfd.isBarycentric || pfd.barycentric[0] > 0 ? [{ name: "bary", spin: pfd.barycentric }] : [],
  ];
  const { name, spin: [periodS, periodDerivative] } = frames.at(-1)!;
  const middle = periodText(periodS + periodDerivative * lengthS / 2, errorS);
  const isDrifting = Math.abs(periodDerivative * lengthS / 2) > errorS;
  const starts = frames.map(({ name, spin }): Fact => {
    const text = periodText(spin[0], errorS);
    // The error is that at the middle.
    return [`Period (${name})`, isDrifting ? `${text.replace(/ ± \S+/, "")} at the start` : text];
  });
  return isDrifting ? [...starts, [`Midway (${name})`, middle]] : starts;
}

function driftFacts(pfd: Pfd, errorHzS: number, { measured }: PlotOptions): Fact[] {
  if (measured?.acceleration_m_s2 === null) return [["Acceleration", "not searched"]];
  const [periodS, derivative] = pfd.barycentric[0] > 0 ? pfd.barycentric : pfd.topocentric;
  const error = measured?.acceleration_error_m_s2 ?? SPEED_OF_LIGHT_M_S * errorHzS * periodS;
  const acceleration = -SPEED_OF_LIGHT_M_S * derivative / periodS;
  // A fold without a drift was held steady, and its zero is no measurement.
  const isSteady = Math.abs(acceleration) <= ROUNDING_SHARE * error;
  return [
    ["P-dot", `${isSteady ? 0 : figures(derivative, 2)} s/s`],
    ["Acceleration", `${isSteady ? 0 : measuredText(acceleration, error)} m/s²`],
  ];
}

function foldFacts(
  pfd: Pfd,
  { reducedChi2, lengthS }: BestProfile,
  curves: FoldCurves,
  options: PlotOptions,
): Fact[] {
  const { cube, isBarycentric } = pfd;
  const [periodS] = isBarycentric ? pfd.barycentric : pfd.topocentric;
  const [dm, errors, { measured }] = [foldDm(pfd), curves.errors(), options];
  return factsOf([
    ...periodFacts(pfd, lengthS, measured?.period_error_sec ?? errors.frequencyHz * periodS ** 2),
    [
      "DM",
      dm === null ? "not known" : `${measuredText(dm, measured?.dm_error ?? errors.dm)} ${DM_UNIT}`,
    ],
    ["Reduced χ²", reducedChi2.toFixed(3)],
    ["Profile S/N", (measured?.snr_or_sigma ?? curves.pulse.snr).toFixed(1)],
    ["Pulse width", `about ${figures(100 * curves.pulse.widthTurns, 2)}% of a turn`],
    ...driftFacts(pfd, errors.frequencyDerivativeHzS, options),
    ["Folded", `${timeText(lengthS)}, ${cube.numBins} bins`],
    ["Start (MJD)", (isBarycentric ? pfd.barycentricMjd : pfd.topocentricMjd).toFixed(6)],
    ["Telescope", pfd.telescope],
    // No beam is known to better than a second.
    ["RA, Dec", [pfd.ra, pfd.dec].map((text) => tidySexagesimal(text).split(".")[0]).join(", ")],
    dataFact(pfd.dataFile, options),
  ]);
}

function curvePanel(figure: Figure, place: Box, { label, xs, snrs, best }: Curve): void {
  const panel = figure.panel(
    place,
    { range: rangeOf(xs, 0), label },
    { range: [Math.min(0, ...snrs), 1.08 * Math.max(1, ...snrs)], label: "S/N" },
  ).line(xs, snrs);
  if (best !== undefined) panel.markX(best);
}

function bandAxis({ lowChannelMhz, channelWidthMhz, numChannels }: Pfd): Axis {
  const lowMhz = lowChannelMhz - channelWidthMhz / 2;
  return { range: [lowMhz, lowMhz + numChannels * channelWidthMhz], label: FREQUENCY_LABEL };
}

function spinPanel(figure: Figure, place: Box, curves: FoldCurves): void {
  const { x, y, rows } = curves.spinPlane();
  figure.image(place, x, y, { rows, range: rangeOf(rows.flatMap((row) => Array.from(row)), 0) })
    .caption("S/N by spin (a series has no subbands)");
}

export function drawFold(pfd: Pfd, options: PlotOptions = {}): Promise<Plot> {
  const figure = new Figure(840, `Fold of ${pfd.candidate}`, options);
  const [summed, curves] = [bestProfile(pfd), new FoldCurves(pfd.cube, pfd.best)];
  const hasBand = pfd.cube.numSubbands > 1;
  const profiles = curves.profiles();
  const x = { ...PHASE_AXIS, range: profiles.phases };
  // Where the panels below show part of a turn, the profile needs an axis of its own.
  const [place, ownX] = x.range[1] === 2
    ? [box(80, 80, 330, 180), { range: x.range }]
    : [box(80, 80, 330, 140), PHASE_AXIS];
  profilePanel(figure, place, ownX, profiles.whole, "Intensity (σ)");
  const time: Axis = { range: [0, summed.lengthS], label: "Time (s)" };
  figure.image(box(80, 275, 330, 505), x, time, profiles.overTime());
  if (hasBand) figure.image(box(500, 275, 320, 505), x, bandAxis(pfd), profiles.overBand());
  else spinPanel(figure, box(500, 275, 320, 505), curves);
  const shown = [hasBand ? curves.byDm() : curves.byDrift(), curves.byPeriod(), curves.byTime()];
  shown.forEach((curve, at) => curvePanel(figure, box(900, 275 + 188 * at, 275, 129), curve));
  const facts = foldFacts(pfd, summed, curves, options);
  figure.facts(box(450, 80, 735, 165), facts, 114);
  const told = tellFacts(facts.slice(0, facts.findIndex(([label]) => label === "Pulse width") + 1));
  return figure.finish(
    `Fold: ${told}. Panels: profile, phase against time, ${
      hasBand
        ? "phase against frequency, and S/N against DM"
        : "S/N over the spin plane, and S/N against P-dot"
    }, period and time.`,
  );
}
