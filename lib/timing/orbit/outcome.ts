import { z } from "zod";
import { SYNTHETIC_MARK } from "../../formats/synthetic.ts";
import { formatModel } from "../../formats/timing/par_writer.ts";
import { formatPeriods, type MeasuredPeriod, PERIODS_FILE } from "../../formats/timing/periods.ts";
import { formatSexagesimal, type SkyPosition } from "../../observation/sky.ts";
import type { Run } from "../../runs/run.ts";
import { artifactPath } from "../../runs/uris.ts";
import { massFunctionMsun } from "../../signal/motion/orbit.ts";
import { tellDate } from "../next_date.ts";
import { middleMjd, type OrbitFit, orbitOf, spanDays } from "./elements.ts";
import { searchOrbits } from "./search.ts";
import { fitSteadySpin, fitsWell, type SteadySpin } from "./steady_spin.ts";

const MOST_LISTED = 10;
const maybeNumber = z.number().nullable();

const solutionSchema = z.object({
  period_s: z.number(),
  period_error_s: z.number(),
  pb_days: maybeNumber.default(null).describe("Null where the period is steady"),
  pb_error_days: maybeNumber.default(null),
  a1_lt_s: maybeNumber.default(null),
  a1_error_lt_s: maybeNumber.default(null),
  tasc_mjd: maybeNumber.default(null),
  tasc_error_days: maybeNumber.default(null),
  eccentricity: maybeNumber.default(null),
  eccentricity_error: maybeNumber.default(null).describe("Null where a circle fits"),
  mass_function_msun: maybeNumber.default(null),
  chi2: z.number(),
  par_file: z.string(),
});

export const orbitOutcomeShape = {
  solutions: z.array(solutionSchema).describe("The best, then aliases that fit as well"),
  num_solutions: z.int(),
  num_periods: z.int(),
  periods_file: z.string(),
  next_mjd: maybeNumber.describe("When one more period would tell the aliases apart"),
};

/** What an ephemeris needs beside the periods. */
export type OrbitOutcome = z.infer<z.ZodObject<typeof orbitOutcomeShape>>;

export interface Pulsar {
  periods: MeasuredPeriod[];
  position: SkyPosition | null;
  positionErrorDeg?: number;
  dm: number | null;
}

/** A key of a .par, its value, and its error where that is known. */
type Term = [key: string, value: number, error?: number];

interface Solution {
  fields: Omit<z.input<typeof solutionSchema>, "par_file">;
  model?: string;
  terms: Term[];
}

function steadySolution({ periodS, errorS, periodDerivative, chi2 }: SteadySpin): Solution {
  return {
    fields: { period_s: periodS, period_error_s: errorS, chi2 },
    terms: [["F0", 1 / periodS, errorS / periodS ** 2], ["F1", -periodDerivative / periodS ** 2]],
  };
}

function orbitSolution({ elements, errors, chi2 }: OrbitFit): Solution {
  const [periodS, days, axisLtS, nodeMjd] = elements;
  const [periodError, daysError, axisError, nodeError, ...epsErrors] = errors;
  const orbit = orbitOf(elements);
  const eccentricityError = epsErrors.length > 0 ? Math.max(...epsErrors) : null;
  const turnsError = (eccentricityError ?? 0) / orbit.eccentricity / (2 * Math.PI);
  return {
    fields: {
      ...{
        period_s: periodS,
        period_error_s: periodError,
        pb_days: days,
        pb_error_days: daysError,
      },
      ...{
        a1_lt_s: axisLtS,
        a1_error_lt_s: axisError,
        tasc_mjd: nodeMjd,
        tasc_error_days: nodeError,
      },
      ...{ eccentricity: orbit.eccentricity, eccentricity_error: eccentricityError, chi2 },
      mass_function_msun: Number(massFunctionMsun(orbit).toPrecision(4)),
    },
    // ELL1 holds only for an eccentricity too small for periods to show.
    model: eccentricityError ? "DD" : "ELL1",
    terms: [
      ["F0", 1 / periodS, periodError / periodS ** 2],
      ["F1", 0],
      ["PB", days, daysError],
      ["A1", axisLtS, axisError],
      ...(eccentricityError
        ? [
          ["T0", orbit.periastronMjd!, Math.hypot(nodeError, turnsError * days)],
          ["ECC", orbit.eccentricity, eccentricityError],
          ["OM", orbit.periastronDeg, 360 * turnsError],
          ["OMDOT", 0],
        ]
        : [["TASC", nodeMjd, nodeError], ["EPS1", 0], ["EPS2", 0]]) satisfies Term[],
    ],
  };
}

function nameAt(position: SkyPosition | null): string {
  if (!position) return "pulsar";
  const [ra, dec] = [position.raDeg / 15, position.decDeg].map((angle) =>
    formatSexagesimal(angle).replace(/:(\d\d):.*/, "$1")
  );
  return `J${ra}${position.decDeg < 0 ? "" : "+"}${dec}`;
}

/** Every term is flagged: a timing fit holds those that its data cannot fix. */
function formatEphemeris(
  { periods, position, positionErrorDeg, dm }: Pulsar,
  solution: Solution,
): string {
  const across = Math.cos((position?.decDeg ?? 0) * Math.PI / 180);
  const place: Term[] = !position ? [] : [
    ["RAJ", position.raDeg / 15, positionErrorDeg && positionErrorDeg / 15 / across],
    ["DECJ", position.decDeg, positionErrorDeg],
  ];
  const terms = [...place, ...dm === null ? [] : [["DM", dm] satisfies Term], ...solution.terms];
  return formatModel({
    program: "tempo2",
    words: {
      PSRJ: nameAt(position),
      ...solution.model && { BINARY: solution.model },
      UNITS: "TDB",
    },
    terms: new Map([
      ["PEPOCH", middleMjd(periods)],
      ...terms.map(([key, value]): [string, number] => [key, value]),
    ]),
    unused: [],
  }, new Map(terms.map(([key, , error]) => [key, error ?? null])));
}

function solve(
  run: Run,
  periods: MeasuredPeriod[],
): { solutions: Solution[]; nextMjd: number | null } {
  const steady = fitSteadySpin(periods);
  if (steady) {
    run.warn(
      `No orbit shows in ${periods.length} period(s) over ${spanDays(periods).toFixed(1)} days. ` +
        "A long or slight one is not ruled out.",
    );
    return { solutions: [steadySolution(steady)], nextMjd: null };
  }
  const { fits, degreesOfFreedom, shortestDays, numLacking, nextMjd } = searchOrbits(periods);
  const [{ chi2, elements: [, days] }] = fits;
  const doubts = [
    nextMjd && `${fits.length} orbits fit about equally well, so the first may be an alias.`,
    !fitsWell(chi2, degreesOfFreedom) &&
    `The best orbit fits poorly (chi-square ${
        chi2.toPrecision(3)
      } for ${degreesOfFreedom} degrees ` +
      "of freedom): it may be wrong, or a period or its error is. The errors were enlarged to match.",
    numLacking &&
    "So few measurements fit circular orbits only, and an eccentric one would give a wrong orbital " +
      `period. It takes ${numLacking} more to tell.`,
    days > spanDays(periods) &&
    "The periods cover less than one orbit, so its errors are only rough.",
    shortestDays > 0.011 && `Orbits under ${shortestDays.toPrecision(2)} days were not tried.`,
  ];
  for (const doubt of doubts) if (doubt) run.warn(doubt);
  return { solutions: fits.map(orbitSolution), nextMjd };
}

/** Finds a steady spin or else the orbits that fit, and writes a first ephemeris for each. */
export async function fitPeriods(
  run: Run,
  pulsar: Pulsar,
): Promise<z.infer<z.ZodObject<typeof orbitOutcomeShape>>> {
  const { periods, position, dm } = pulsar;
  const { solutions, nextMjd } = solve(run, periods);
  const mark = run.manifest.synthetic ? `# ${SYNTHETIC_MARK} data\n` : "";
  const listed = await Array.fromAsync(solutions.slice(0, MOST_LISTED), async (solution, at) => {
    const name = `${nameAt(position)}${at ? `_alias${at}` : ""}.par`;
    const par_file = await run.files.writeArtifact(name, formatEphemeris(pulsar, solution) + mark);
    return solutionSchema.parse({ ...solution.fields, par_file });
  });
  if (!position || dm === null) {
    run.warn("The .par lacks a position or DM: give ra, dec and dm to time with it.");
  }
  run.manifest.hint = "See the fit with presto_view. " +
    (nextMjd
      ? `Observe at ${tellDate(nextMjd)} to tell the orbits apart, and fit again.`
      : `Then give presto_fit_timing the raw data with par_file ${
        artifactPath(run.id, listed[0].par_file)
      }.`);
  return {
    solutions: listed,
    num_solutions: solutions.length,
    num_periods: periods.length,
    periods_file: await run.files.writeArtifact(PERIODS_FILE, formatPeriods(periods) + mark),
    next_mjd: nextMjd,
  };
}
