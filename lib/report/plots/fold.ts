import { type BestProfile, bestProfile, foldDm, type Pfd } from "../../formats/folds/pfd.ts";
import { tidySexagesimal } from "../../observation/sky.ts";
import { SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import { median } from "../../signal/statistics/robust.ts";
import { box, Figure, type Plot, type PlotOptions } from "./figure.ts";
import { type Curve, FoldCurves } from "./fold_curves.ts";
import {
  DM_UNIT,
  type Fact,
  figures,
  FREQUENCY_LABEL,
  rangeOf,
  tellFacts,
  timeText,
} from "./numbers.ts";
import { PHASE_AXIS, profilePanel, twoTurns } from "./profile.ts";
import type { Raster } from "./raster.ts";
import type { Box } from "./svg.ts";

/** What prepfold calls its input inside the sandbox, which means nothing to a reader. */
const STAGED_NAME = /^(raw-\d+|series-in)\.\w+$/;

/** A .pfd holds the period at the start, and a search gives that at the middle. */
function periodFacts(pfd: Pfd, lengthS: number): Fact[] {
  const frames = [
    ...pfd.isBarycentric ? [] : [{ name: "topo", spin: pfd.topocentric }],
    ...pfd.isBarycentric || pfd.barycentric[0] > 0 ? [{ name: "bary", spin: pfd.barycentric }] : [],
  ];
  const { name, spin: [periodS, periodDerivative] } = frames.at(-1)!;
  const middle = timeText(periodS + periodDerivative * lengthS / 2, 9);
  const isDrifting = middle !== timeText(periodS, 9);
  const starts = frames.map(({ name, spin }): Fact => [
    `Period (${name})`,
    timeText(spin[0], 9) + (isDrifting ? " at the start" : ""),
  ]);
  return isDrifting ? [...starts, [`Midway (${name})`, middle]] : starts;
}

function foldFacts(pfd: Pfd, { reducedChi2, lengthS }: BestProfile, curves: FoldCurves): Fact[] {
  const { best, cube, isBarycentric } = pfd;
  const [periodS, periodDerivative] = isBarycentric ? pfd.barycentric : pfd.topocentric;
  const [dm, dataName] = [foldDm(pfd), pfd.dataFile.replace(/.*[/\\]/, "")];
  return [
    ...periodFacts(pfd, lengthS),
    ["DM", dm === null ? "not known" : `${figures(dm, 6)} ${DM_UNIT}`],
    ["Reduced χ²", reducedChi2.toFixed(3)],
    ["Profile S/N", curves.pulse.snr.toFixed(1)],
    ["Pulse width", `about ${figures(100 * curves.pulse.widthTurns, 2)}% of a turn`],
    ["P-dot", `${figures(periodDerivative, 3)} s/s`],
    [
      "Acceleration",
      `${figures(SPEED_OF_LIGHT_M_S * best.frequencyDerivativeHzS * periodS, 3)} m/s²`,
    ],
    ["Folded", `${timeText(lengthS)}, ${cube.numBins} bins`],
    ["Start (MJD)", (isBarycentric ? pfd.barycentricMjd : pfd.topocentricMjd).toFixed(6)],
    ["Telescope", pfd.telescope],
    ["RA, Dec", [pfd.ra, pfd.dec].map(tidySexagesimal).join(", ")],
    ...STAGED_NAME.test(dataName) ? [] : [["Data", dataName] satisfies Fact],
  ];
}

/** A faint pulse shows only in cells large enough to hold a fair share of it. */
function visibleRows(profiles: Float64Array[], { snr, widthTurns }: FoldCurves["pulse"]): Raster {
  let [numRows, numBins] = [profiles.length, profiles[0].length];
  const cellSnr = (): number => snr / Math.sqrt(numRows * Math.max(1, numBins * widthTurns));
  while (cellSnr() < 2 && numBins * widthTurns > 3 && numBins >= 64) numBins /= 2;
  while (cellSnr() < 2 && numRows >= 32) numRows /= 2;
  // A flat profile is masked or dead.
  const rows = profiles.map((row) => twoTurns(row.some(Boolean) ? row : row.map(() => NaN)));
  return { rows, maxRows: Math.ceil(numRows), maxColumns: 2 * Math.ceil(numBins) };
}

function curvePanel(figure: Figure, place: Box, { label, xs, snrs, best }: Curve): void {
  const panel = figure.panel(
    place,
    { range: rangeOf(xs, 0), label },
    { range: [Math.min(0, ...snrs), 1.08 * Math.max(1, ...snrs)], label: "S/N" },
  ).line(xs, snrs);
  if (best !== undefined) panel.markX(best);
}

function bandPanel(figure: Figure, place: Box, pfd: Pfd, curves: FoldCurves): void {
  const lowMhz = pfd.lowChannelMhz - pfd.channelWidthMhz / 2;
  figure.image(
    place,
    PHASE_AXIS,
    { range: [lowMhz, lowMhz + pfd.numChannels * pfd.channelWidthMhz], label: FREQUENCY_LABEL },
    visibleRows(curves.subbandProfiles(), curves.pulse),
  );
}

function spinPanel(figure: Figure, place: Box, curves: FoldCurves): void {
  const { x, y, rows } = curves.spinPlane();
  figure.image(place, x, y, { rows }).caption("S/N by spin (a series has no subbands)");
}

export function drawFold(pfd: Pfd, options: PlotOptions = {}): Promise<Plot> {
  const figure = new Figure(840, `Fold of ${pfd.candidate}`, options);
  const [summed, curves] = [bestProfile(pfd), new FoldCurves(pfd.cube, pfd.best)];
  const hasBand = pfd.cube.numSubbands > 1;
  const baseline = median([...summed.profile]);
  const heights = Array.from(summed.profile, (value) => (value - baseline) / (summed.noise || 1));
  profilePanel(figure, box(80, 80, 330, 180), { range: [0, 2] }, heights, "Intensity (σ)");
  figure.image(
    box(80, 275, 330, 505),
    PHASE_AXIS,
    { range: [0, summed.lengthS], label: "Time (s)" },
    visibleRows(curves.partProfiles(), curves.pulse),
  );
  if (hasBand) bandPanel(figure, box(500, 275, 320, 505), pfd, curves);
  else spinPanel(figure, box(500, 275, 320, 505), curves);
  const shown = [hasBand ? curves.byDm() : curves.byDrift(), curves.byPeriod(), curves.byTime()];
  shown.forEach((curve, at) => curvePanel(figure, box(900, 275 + 188 * at, 275, 129), curve));
  const facts = foldFacts(pfd, summed, curves);
  figure.facts(box(450, 80, 735, 165), facts, 114);
  const told = tellFacts(facts.slice(0, facts.findIndex(([label]) => label === "P-dot")));
  return figure.finish(
    `Fold: ${told}. Panels: profile, phase against time, ${
      hasBand
        ? "phase against frequency, and S/N against DM"
        : "S/N over the spin plane, and S/N against P-dot"
    }, period and time.`,
  );
}
