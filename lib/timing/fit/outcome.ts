import { z } from "zod";
import { listSome } from "../../errors.ts";
import { SYNTHETIC_MARK } from "../../formats/synthetic.ts";
import type { Par } from "../../formats/timing/par.ts";
import {
  errorUnit,
  formatModel,
  formatValue,
  unusedTermsWarning,
} from "../../formats/timing/par_writer.ts";
import { formatResiduals, RESIDUALS_FILE } from "../../formats/timing/residuals.ts";
import { formatToaLine } from "../../formats/timing/toa_line.ts";
import type { ParInput } from "../../presto/fold_ephemeris.ts";
import { safeStem } from "../../presto/names.ts";
import type { Run } from "../../runs/run.ts";
import { artifactPath } from "../../runs/uris.ts";
import { tellDate } from "../next_date.ts";
import { fitsWell } from "../orbit/steady_spin.ts";
import { formatJump } from "./jumps.ts";
import { OBSERVATION_GAP_DAYS } from "./connector.ts";
import type { TimingSolution } from "./solve.ts";

const NOISE_MODEL = /^((T2)?E(FAC|QUAD)|ECORR|TN\w+|RNAMP)$/;

export const timingOutcomeShape = {
  connected: z.boolean().describe("Every turn between the observations is counted"),
  par_file: z.string(),
  tim_file: z.string(),
  residuals_file: z.string(),
  program: z.string(),
  num_toas: z.int().describe("Without the outliers"),
  num_outliers: z.int(),
  num_observations: z.int(),
  num_jumps: z.int(),
  rms_us: z.number().describe("Weighted"),
  reduced_chi2: z.number().nullable(),
  parameters: z.record(
    z.string(),
    z.object({ value: z.union([z.number(), z.string()]), error: z.number().nullable() }),
  ).describe("In the units of tempo2's .par"),
  held: z.array(z.string()).describe("Terms that the data cannot fix yet"),
  next_mjd: z.number().nullable().describe("When to observe, if not connected"),
};
type Outcome = z.infer<z.ZodObject<typeof timingOutcomeShape>>;

/** Why the turns are not all counted; null if they are. */
function findBreak(
  { doubt, stretches, numObservations }: TimingSolution["connection"],
): string | null {
  if (doubt) {
    const counts = doubt.numCountings > 1
      ? `${doubt.numCountings} or more counts of turns fit`
      : "no count of turns is sure";
    return `${counts} across a gap of ${doubt.gapDays.toPrecision(3)} days. ` +
      "The gaps in doubt keep their jumps.";
  }
  if (numObservations === 1) return "there is only one observation.";
  if (2 * stretches.length > numObservations) {
    return "the given JUMPs part most observations. Remove them to try.";
  }
  const spans = stretches.map((pulses) =>
    [pulses[0], pulses.at(-1)!].map((one) => one.barycentricMjd)
  );
  const firstMjd = Math.min(...spans.flat());
  // A fitted jump takes up any count of turns, so some stretch must reach into each later one.
  const [unreached] = spans.find(([start]) =>
    start > firstMjd &&
    !spans.some(([from, to]) => from < start && to + OBSERVATION_GAP_DAYS > start)
  ) ?? [];
  return unreached
    ? `no turns are counted across the given JUMP before MJD ${unreached.toFixed(2)}. ` +
      "Remove it, or hold it at its known value."
    : null;
}

function warningsOf(par: Par, solution: TimingSolution): string[] {
  const { model, residuals, reducedChi2, held, connection } = solution;
  const broken = findBreak(connection);
  const outliers = residuals.filter(({ stretch }) => !stretch).map(({ mjd }) => mjd.toFixed(5));
  const ephemeris = par.lines.text("EPHEM");
  const doubts = [
    broken && `Phase is not connected: ${broken}`,
    outliers.length > 0 &&
    `Outliers were left out, and are comments in the .tim: MJD ${listSome(outliers, 10)}.`,
    held.length > 0 &&
    `The data cannot yet fix ${held.join(", ")}. The errors of the rest allow for that.`,
    reducedChi2 && !fitsWell(reducedChi2 * residuals.length, residuals.length) &&
    `The reduced chi-square is ${reducedChi2.toPrecision(3)}: the model lacks a term, or the ` +
      "arrival times' errors are too small. The terms' errors were enlarged to match.",
    ephemeris && ephemeris.toUpperCase() !== model.words.EPHEM &&
    `${model.words.EPHEM} stood in for the planetary ephemeris of the .par.`,
    par.lines.rows.some(([key]) => NOISE_MODEL.test(key)) &&
    "The noise model of the .par is not applied.",
  ];
  return [
    ...par.lines.warnings,
    ...doubts.filter((text) => typeof text === "string"),
    ...unusedTermsWarning(model.unused.filter((key) => key !== "JUMP")),
  ];
}

function nextStep({ connection: { doubt } }: TimingSolution, parPath: string): string {
  const again = `presto_fit_timing all the data with par_file ${parPath}.`;
  return `See the residuals with presto_view. ${
    doubt ? `Observe at ${tellDate(doubt.nextMjd)}, and give` : "After more observations, give"
  } ${again}`;
}

/** Writes a fit's products, and says what is in doubt and what to do next. */
export async function publishTiming(
  run: Run,
  { par, file }: ParInput,
  solution: TimingSolution,
): Promise<Outcome> {
  const { model, errors, jumps, toas, residuals, connection } = solution;
  const [stem, mark] = [
    safeStem(par.name),
    run.manifest.synthetic ? `# ${SYNTHETIC_MARK} data\n` : "",
  ];
  const parText = `${formatModel(model, errors)}${jumps.map(formatJump).join("")}MODE 1\n${mark}`;
  const lines = toas.map((toa, at) => (residuals[at].stretch ? "" : "C") + formatToaLine(toa));
  const par_file = await run.files.writeArtifact(`${stem}.par`, parText);
  run.warn(...warningsOf(par, solution));
  // An unconnected fit knows no more than the ephemeris that it began with.
  run.manifest.hint = nextStep(
    solution,
    connection.doubt ? file.given : artifactPath(run.id, par_file),
  );
  const parameters = Array.from(errors, ([key, error]) => {
    const text = formatValue(key, model.terms.get(key)!, "tempo2");
    const value = text.includes(":") ? text : Number(text);
    return [key, {
      value,
      error: error && Number((error / errorUnit(key, "tempo2")).toPrecision(3)),
    }];
  });
  return {
    connected: findBreak(connection) === null,
    par_file,
    tim_file: await run.files.writeArtifact(`${stem}.tim`, `FORMAT 1\n${lines.join("")}${mark}`),
    residuals_file: await run.files.writeArtifact(RESIDUALS_FILE, formatResiduals(residuals)),
    program: model.program,
    num_toas: toas.length - connection.outliers.length,
    num_outliers: connection.outliers.length,
    num_observations: connection.numObservations,
    num_jumps: jumps.filter(({ isFitted }) => isFitted).length,
    rms_us: Number(solution.rmsUs.toPrecision(5)),
    reduced_chi2: solution.reducedChi2 && Number(solution.reducedChi2.toPrecision(4)),
    parameters: Object.fromEntries(parameters),
    held: solution.held,
    next_mjd: connection.doubt?.nextMjd ?? null,
  };
}
