import { SECONDS_PER_DAY } from "../../signal/constants.ts";
import { LeastSquares, sumOfSquares } from "../../signal/statistics/least_squares.ts";
import { median } from "../../signal/statistics/robust.ts";
import { Connector, gapsOf, type Pulse } from "./connector.ts";
import type { FreeTerm } from "./free_terms.ts";
import type { Terms } from "./phase_shift.ts";

// Arrival times this close come from one fold, in which the pulse cannot have drifted far.
const [ONE_FOLD_S, DRIFT_IN_FOLD_TURNS] = [[0.5, 600], 0.1];
// A model that nearly holds already is taken at its word if it has this many observations to spare.
const [NEARLY_TURNS, SPARE_OBSERVATIONS] = [0.1, 5];

export interface Connection<P> {
  terms: Terms;
  /** Allowing for all that is free, also for what the data cannot fix. */
  errors: Terms;
  /** Free terms that the data cannot fix. */
  held: string[];
  /** Pulses between which the turns are counted. */
  stretches: P[][];
  outliers: P[];
  /** The mean residual of each stretch, in turns. */
  offsets: number[];
  numObservations: number;
  chi2: number;
  /** Null if every gap is bridged. */
  doubt: { gapDays: number; numCountings: number; nextMjd: number } | null;
}

/** `widths` say how far each term may be off, and `errorWidths` how well it was known before. */
function connectWithin<P extends Pulse>(
  pulses: P[],
  given: Terms,
  free: FreeTerm[],
  widths: number[],
  errorWidths = widths,
): Connection<P> {
  const connector = new Connector(pulses, given, free, widths);
  connector.solve(true);
  const { all, sure, gaps, points } = connector.solve(false);
  const { stretches, offsets, misfits } = connector.measure(points, sure);
  const system = new LeastSquares(free.length, 1);
  for (const row of sure.rows) {
    system.addRow(row.map((slope, at) => slope * errorWidths[at] / widths[at]));
  }
  return {
    terms: connector.termsAt(connector.moved),
    errors: new Map(system.errors().map((error, at) => [free[at].key, error * errorWidths[at]])),
    held: connector.unfixed(sure.rows),
    ...{ stretches, offsets, outliers: connector.outliers },
    numObservations: connector.pulses.length - gaps.filter((gap) => gap.isInObservation).length,
    chi2: sumOfSquares([...misfits.values()]),
    doubt: all === sure ? null : {
      gapDays: gaps[all.numSure].days,
      numCountings: all.steps.length,
      nextMjd: connector.nextMjd(all),
    },
  };
}

function limitSpinError(pulses: Pulse[], free: FreeTerm[]): FreeTerm[] {
  const inFoldS = gapsOf(pulses).map(({ days }) => days * SECONDS_PER_DAY)
    .filter((seconds) => seconds > ONE_FOLD_S[0] && seconds < ONE_FOLD_S[1]);
  const mostHz = inFoldS.length > 0 ? DRIFT_IN_FOLD_TURNS / median(inFoldS) : Infinity;
  return free.map((term) =>
    term.key !== "F0" ? term : {
      key: term.key,
      roughError: Math.min(term.roughError, mostHz),
      givenError: Math.min(term.givenError, mostHz),
    }
  );
}

/** By how much each term may change before it moves some pulse noticeably against another. */
function nearWidths(pulses: Pulse[], given: Terms, free: FreeTerm[], widths: number[]): number[] {
  const points = new Connector(pulses, given, free, widths).linearise(pulses);
  return widths.map((width, at) => {
    const slopes = Float64Array.from(points, ({ slopes }) => slopes[at]).sort();
    return width * Math.min(1, NEARLY_TURNS / (slopes.at(-1)! - slopes[0]));
  });
}

/**
 * Counts the turns between pulses. The model is first taken for a rough one. Where that leaves doubt,
 * its own errors are tried, and then that it nearly holds already: the data must bear either out.
 */
export function connectPhase<P extends Pulse>(
  unsorted: P[],
  given: Terms,
  asked: FreeTerm[],
): Connection<P> {
  const pulses = unsorted.toSorted((a, b) =>
    a.group.localeCompare(b.group) || a.barycentricMjd - b.barycentricMjd
  );
  const free = limitSpinError(pulses, asked);
  const [wide, own] = [free.map((term) => term.roughError), free.map((term) => term.givenError)];
  const rough = connectWithin(pulses, given, free, wide);
  const isBorneOut = ({ chi2, outliers }: Connection<P>): boolean =>
    chi2 < rough.chi2 + 3 * pulses.length &&
    outliers.length <= rough.outliers.length + pulses.length / 20;
  let best = rough;
  if (best.doubt && own.some((width, at) => width < wide[at])) {
    const trusting = connectWithin(pulses, given, free, own);
    if (isBorneOut(trusting)) best = trusting;
  }
  if (best.doubt && best.numObservations >= free.length + SPARE_OBSERVATIONS) {
    const near = connectWithin(pulses, given, free, nearWidths(pulses, given, free, wide), wide);
    if (!near.doubt && isBorneOut(near)) best = near;
  }
  return best;
}
