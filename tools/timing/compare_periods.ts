import { z } from "zod";
import { CodedError } from "../../lib/errors.ts";
import type { Par } from "../../lib/formats/timing/par.ts";
import { openPar, type ParInput } from "../../lib/presto/fold_ephemeris.ts";
import type { InputFile } from "../../lib/runs/path_guard.ts";
import { SECONDS_PER_DAY } from "../../lib/signal/constants.ts";
import { observedPeriodRangeS } from "../../lib/signal/motion/orbit.ts";
import { defineTool, type Tool } from "../define.ts";
import { fileList } from "../file_parameters.ts";
import { texts } from "../parameters.ts";

const SECONDS_PER_YEAR = 365.25 * SECONDS_PER_DAY;
const OLDEST_EPHEMERIS_YEARS = 60;

const matchSchema = z.object({
  par_file: z.string(),
  pulsar_name: z.string(),
  candidate_period_ms: z.number(),
  matched_period_ms: z.number(),
  harmonic: z.int().describe("n: the pulsar's period over n; -n: times n"),
  delta: z.number(),
  confidence_label: z.enum(["exact", "near", "weak"]),
});

interface Ratio {
  /** The candidate's period is the pulsar's, times `times`, over `over`. */
  times: number;
  over: number;
  periodMs: number;
  delta: number;
}

type Ephemeris = ParInput | { file: InputFile; fault: CodedError };

/** One bad file among many is only noted. */
function openLeniently(file: InputFile): Promise<Ephemeris> {
  return openPar(file).catch((fault) => {
    if (fault instanceof CodedError) return { file, fault };
    throw fault;
  });
}

/** The closest first, and of equal ones the simplest. */
function ratiosTo(par: Par, candidateMs: number, maxHarmonic: number): Ratio[] {
  const counts = Array.from({ length: maxHarmonic }, (_, at) => at + 1);
  return counts.flatMap((times) =>
    counts.map((over) => {
      const periodMs = 1000 * par.periodS * (times / over);
      return { times, over, periodMs, delta: Math.abs(candidateMs / periodMs - 1) };
    })
  ).sort((a, b) => a.delta - b.delta);
}

function orbitalShift({ orbit }: Par): number {
  return Math.max(...observedPeriodRangeS(1, orbit).map((share) => Math.abs(share - 1)));
}

/** A young pulsar's period outgrows the tolerance within years, and the call gives no date. */
function spinDownNote(par: Par, periodMs: number): string | undefined {
  const years = (1000 / periodMs - par.frequencyHz) / par.frequencyDerivative / SECONDS_PER_YEAR;
  if (par.epochMjd === null || !(Math.abs(years) < OLDEST_EPHEMERIS_YEARS)) return undefined;
  const mjd = Math.round(par.epochMjd + years * SECONDS_PER_YEAR / SECONDS_PER_DAY);
  return `${par.name} has this period near MJD ${mjd}, as it spins down.`;
}

function compare(
  { file, par }: ParInput,
  periodMs: number,
  tolerance: number,
  maxHarmonic: number,
): { match?: z.infer<typeof matchSchema>; note?: string } {
  const near = ratiosTo(par, periodMs, maxHarmonic)
    .filter(({ delta }) => delta <= tolerance + orbitalShift(par));
  const whole = near.find(({ times, over }) => times === 1 || over === 1);
  if (!whole) {
    const [fraction] = near;
    return {
      note: spinDownNote(par, periodMs) ?? (fraction &&
        `The period is ${fraction.times}/${fraction.over} of that of ${par.name}, which a bright ` +
          "pulsar can produce."),
    };
  }
  const { times, over, delta } = whole;
  const label = delta <= tolerance / 100 ? "exact" : delta <= tolerance / 10 ? "near" : "weak";
  return {
    match: {
      par_file: file.given,
      pulsar_name: par.name,
      candidate_period_ms: periodMs,
      matched_period_ms: whole.periodMs,
      harmonic: times === 1 ? over : -times,
      delta,
      confidence_label: label,
    },
    note: delta > tolerance
      ? `${par.name} matches only with its orbit's Doppler shift.`
      : undefined,
  };
}

export const comparePeriods: Tool = defineTool({
  name: "compare_periods",
  description: "Compare a period with pulsars' .par files, harmonics included.",
  profiles: ["review_qc", "survey"],
  files: { par_files: fileList(openLeniently, ".par", { max: 256 }) },
  input: {
    period_ms: z.number().min(0.001).max(1e8),
    tolerance: z.number().min(1e-9).max(0.5).default(0.001).describe("Relative"),
    max_harmonic: z.int().min(1).max(64).default(8),
  },
  output: {
    period_ms: z.number(),
    par_files: texts,
    tolerance: z.number(),
    max_harmonic: z.int(),
    matches: z.array(matchSchema),
    summary: z.string(),
    notes: texts,
  },
  handle({ par_files, period_ms, tolerance, max_harmonic }, { warnings }) {
    for (const given of par_files) if ("par" in given) warnings.push(...given.par.lines.warnings);
    const faults = par_files.flatMap((given) => "fault" in given ? given.fault : []);
    if (faults.length === par_files.length) throw faults[0];
    const compared = par_files.flatMap((given) =>
      "par" in given ? compare(given, period_ms, tolerance, max_harmonic) : []
    );
    const matches = compared.flatMap(({ match }) => match ?? []).sort((a, b) => a.delta - b.delta);
    const [best] = matches;
    const tally = `${matches.length} of the ${compared.length} ephemerides read`;
    return Promise.resolve({
      period_ms,
      par_files: par_files.map(({ file }) => file.given),
      tolerance,
      max_harmonic,
      matches,
      summary: best
        ? `${tally} match; the closest is ${best.pulsar_name}, harmonic ${best.harmonic}.`
        : `${tally} match. No catalogue was searched, so the source may still be known.`,
      notes: [
        ...compared.flatMap(({ note }) => note ?? []),
        ...faults.map(({ problem }) => `Not compared: ${problem}.`),
      ],
    });
  },
});
