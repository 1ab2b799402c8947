import { invalidArgument } from "../../errors.ts";
import { parseNumber } from "../../formats/text.ts";
import type { Par } from "../../formats/timing/par.ts";
import { errorUnit, type TimingModel, timingModel } from "../../formats/timing/par_writer.ts";
import type { ResidualRow } from "../../formats/timing/residuals.ts";
import { siteFor } from "../../formats/timing/sites.ts";
import type { ArrivalTime } from "../../formats/timing/toa_line.ts";
import { mjdOf } from "../../observation/epoch.ts";
import { TELESCOPES } from "../../observation/telescopes.ts";
import { findTimingProgram, isPredictable } from "../../presto/timing_program.ts";
import type { Run } from "../../runs/run.ts";
import { productError } from "../../runs/workspace.ts";
import { phaseFromNode } from "../../signal/motion/orbit.ts";
import { sumOfSquares } from "../../signal/statistics/least_squares.ts";
import { type Connection, connectPhase } from "./connect.ts";
import type { Pulse } from "./connector.ts";
import { chooseFit, type FreeTerm, freeTerms } from "./free_terms.ts";
import { flagJump, type Jump, lineUp, readJumps, STRETCH_FLAG, withJumpFlags } from "./jumps.ts";
import { observerLtS, orbitOfTerms, phaseShiftFrom } from "./phase_shift.ts";
import { runTimingProgram, type TimingJob } from "./program.ts";

const MOST_ROUNDS = 3;
// Our guide is good to a hundredth of the shift that it predicts.
const SETTLED_TURNS = 0.5;
// An outlier goes through the fit without weight, to get its residual.
const OUTLIER_ERROR_FACTOR = 1e4;
// TEMPO's limit is 250, and tempo2's not far above.
const MOST_JUMPS = 200;
const MOST_TOAS = 20_000;

type TimedPulse = Pulse & { toa: ArrivalTime };

export interface TimingSolution {
  model: TimingModel;
  /** Of every term that was asked for, also those that were held. */
  errors: Map<string, number | null>;
  /** Those of them that were not fitted. */
  held: string[];
  jumps: Jump[];
  /** In order of time, as are the residuals. */
  toas: ArrivalTime[];
  residuals: ResidualRow[];
  rmsUs: number;
  /** Null where the fit has as many unknowns as arrival times. */
  reducedChi2: number | null;
  connection: Connection<TimedPulse>;
}

/** Refuses arrival times that would be weighted wrongly, or that no planetary ephemeris covers. */
export function requireFittable(toas: ArrivalTime[]): void {
  if (toas.length < 2 || toas.length > MOST_TOAS) {
    throw invalidArgument(`there are ${toas.length} arrival times`, `Give 2 to ${MOST_TOAS}.`);
  }
  const seen = new Set<string>();
  for (const { time, errorUs, frequencyMhz, site } of toas) {
    const [mjd, key] = [mjdOf(time), [time.day, time.fraction, frequencyMhz, site].join()];
    const fault = !(errorUs > 0)
      ? "has no error"
      : seen.has(key)
      ? "is given twice"
      : !isPredictable(mjd) && "is not plausible";
    if (fault) {
      throw invalidArgument(`the arrival time at MJD ${mjd} ${fault}`, "Mend or remove it.");
    }
    seen.add(key);
  }
}

function observerOf({ site, time }: ArrivalTime): number[] {
  const name = siteFor("tempo2", site);
  const siteM = TELESCOPES.find(({ tempo2Name }) => tempo2Name === name)?.siteM;
  return name === "@" ? [0, 0, 0] : observerLtS(mjdOf(time), siteM ?? [0, 0, 0]);
}

/** The program gives the residuals, and is asked again until the model has stopped moving. */
async function connect(
  run: Run,
  { model, jumps }: Omit<TimingJob, "fitted">,
  toas: ArrivalTime[],
  free: FreeTerm[],
): Promise<Connection<TimedPulse>> {
  for (let round = 1, { terms } = model;; round++) {
    const job = { model: { ...model, terms }, jumps, fitted: null };
    const { residuals } = await runTimingProgram(run, job, toas);
    const pulses = toas.map((toa, at): TimedPulse => ({
      ...{ toa, frequencyMhz: toa.frequencyMhz, observerLtS: observerOf(toa) },
      barycentricMjd: residuals[at].barycentricMjd,
      turns: residuals[at].seconds * terms.get("F0")!,
      errorTurns: 1e-6 * toa.errorUs * terms.get("F0")!,
      group: jumps.map(({ isFitted, holds }) => +(isFitted && holds(toa))).join(""),
    }));
    const found = connectPhase(pulses, terms, free);
    const isSettled = pulses.every((pulse) =>
      Math.abs(phaseShiftFrom(terms, pulse)(found.terms)) < SETTLED_TURNS
    );
    if (isSettled || round === MOST_ROUNDS) return found;
    terms = found.terms;
  }
}

/** Gives each stretch but the first of its group a jump, and flags its arrival times. */
function jumpStretches({ stretches }: Connection<TimedPulse>): Jump[] {
  return stretches.flatMap((pulses, at) => {
    if (pulses[0].group !== stretches[at - 1]?.[0].group) return [];
    for (const { toa } of pulses) toa.flags[STRETCH_FLAG] = String(at + 1);
    return flagJump(STRETCH_FLAG, at + 1);
  });
}

function fittedJumps({ lines }: Par, jumps: Jump[]): Jump[] {
  return jumps.map((jump, at) => {
    const found = parseNumber(lines.rows.find((row) => row[1] === `-j${at}`)?.[3]);
    return { ...jump, seconds: found ?? jump.seconds };
  });
}

function orbitalPhaseAt({ terms }: TimingModel, mjd: number): number | null {
  const orbit = orbitOfTerms(terms, mjd);
  return orbit && phaseFromNode(orbit, mjd);
}

/** Counts the turns, and has tempo2 or TEMPO fit what the arrival times can fix. */
export async function solveTiming(
  run: Run,
  par: Par,
  given: ArrivalTime[],
  asked?: string[],
): Promise<TimingSolution> {
  requireFittable(given);
  const program = await findTimingProgram(run);
  const { model: start, fitted: wanted } = chooseFit(par, program, asked);
  const toas = given.map(withJumpFlags).sort((a, b) => mjdOf(a.time) - mjdOf(b.time));
  const lasting = readJumps(par.lines, toas);
  const connection = await connect(
    run,
    { model: start, jumps: lasting },
    toas,
    freeTerms(par, start, wanted),
  );
  const { terms, stretches, offsets, held, outliers } = connection;
  const unlined = [...lasting, ...jumpStretches(connection)];
  if (unlined.length > MOST_JUMPS) {
    throw invalidArgument(
      `the fit would need ${unlined.length} jumps`,
      "Begin with the observations that lie closest together.",
    );
  }
  const jumps = lineUp(unlined, stretches.map(([{ toa }]) => toa), offsets, terms.get("F0")!);
  // The small terms need connected phase.
  const fitted = wanted.filter((key) =>
    !held.includes(key) && (!connection.doubt || connection.errors.has(key))
  );
  const used = stretches.flat();
  // The programs count from the first pulse, so it is the best one.
  const pulses = [...used.toSorted((a, b) => a.errorTurns - b.errorTurns), ...outliers];
  const { par: found, residuals } = await runTimingProgram(
    run,
    { model: { ...start, terms }, jumps, fitted },
    pulses.map(({ toa }, at) =>
      at < used.length ? toa : { ...toa, errorUs: toa.errorUs * OUTLIER_ERROR_FACTOR }
    ),
  );
  const weights = pulses.slice(0, used.length).map(({ toa }) => toa.errorUs ** -2);
  const weight = weights.reduce((sum, one) => sum + one);
  const meanUs = weights.reduce((sum, one, at) => sum + one * 1e6 * residuals[at].seconds, 0) /
    weight;
  const residualsUs = new Map(
    pulses.map(({ toa }, at) => [toa, 1e6 * residuals[at].seconds - meanUs]),
  );
  const chi2 = sumOfSquares(used.map(({ toa }) => residualsUs.get(toa)! / toa.errorUs));
  if (chi2 > 2 * connection.chi2 + used.length) {
    throw productError(
      `${program} lost the count of turns: its chi-square is ${
        chi2.toPrecision(3)
      }, and should be ${connection.chi2.toPrecision(3)}`,
    );
  }
  const freedom = used.length - 1 - fitted.length - jumps.filter(({ isFitted }) => isFitted).length;
  const scale = freedom > 0 ? Math.max(1, Math.sqrt(chi2 / freedom)) : 1;
  const refined = timingModel(found, program);
  const model = {
    ...start,
    words: { ...start.words, ...refined.words.TZRSITE && { TZRSITE: refined.words.TZRSITE } },
    terms: new Map([
      ...terms,
      ...refined.terms.entries().filter(([key]) => fitted.includes(key) || key.startsWith("TZR")),
    ]),
  };
  const errorOf = (key: string): number | null => {
    const own = fitted.includes(key)
      ? scale * (found.lines.fitOf(key).error ?? 0) * errorUnit(key, program)
      : 0;
    // The program takes the held terms for exact.
    return Math.max(own, held.length > 0 ? connection.errors.get(key) ?? 0 : 0) || null;
  };
  const stretchOf = new Map(stretches.flatMap((all, at) => all.map(({ toa }) => [toa, at + 1])));
  const mjds = new Map(pulses.map(({ toa }, at) => [toa, residuals[at].barycentricMjd]));
  return {
    ...{ model, toas, connection },
    errors: new Map(wanted.map((key) => [key, errorOf(key)])),
    held: wanted.filter((key) => !fitted.includes(key)),
    jumps: fittedJumps(found, jumps),
    residuals: toas.map((toa) => ({
      mjd: mjdOf(toa.time),
      residual_us: residualsUs.get(toa)!,
      error_us: toa.errorUs,
      frequency_mhz: toa.frequencyMhz,
      orbital_phase: orbitalPhaseAt(model, mjds.get(toa)!),
      stretch: stretchOf.get(toa) ?? null,
    })),
    rmsUs: Math.sqrt(chi2 / weight),
    reducedChi2: freedom > 0 ? chi2 / freedom : null,
  };
}
