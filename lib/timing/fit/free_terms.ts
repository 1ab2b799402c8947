import { invalidArgument, quote } from "../../errors.ts";
import type { Par } from "../../formats/timing/par.ts";
import { canonicalKey } from "../../formats/timing/par_lines.ts";
import { errorUnit, type TimingModel, timingModel } from "../../formats/timing/par_writer.ts";
import type { TimingProgram } from "../../formats/timing/sites.ts";
import { SECONDS_PER_DAY } from "../../signal/constants.ts";
import { likelySpinDownPerS } from "../orbit/steady_spin.ts";
import type { Terms } from "./phase_shift.ts";

const BEAM_DEG = 0.25;
// Relativity turns a one-day orbit of two neutron stars this fast.
const ADVANCE_DEG_YR = 0.4;
// Timing noise changes a young pulsar's spin-down far sooner than its age would.
const SPIN_DOWN_CHANGE_S = 1e10;
// Formal errors are often too small.
const ERROR_ALLOWANCE = 3;
/** The term that is fitted in place of one that the programs are not given. */
const STAND_INS: Record<string, string> = { P0: "F0", P1: "F1", FB0: "PB", FB1: "PBDOT" };
const USUAL_EPHEMERIDES = /^DE(200|405|421|430|436|440)$/;
const SOLAR_WIND_PER_CM3 = 4;
const UNFITTABLE = /EPOCH$|^(TZR|GLEP|NHARM)/;

/** A term that takes part in counting turns. */
export interface FreeTerm {
  key: string;
  /** How far off it may be in a first ephemeris. */
  roughError: number;
  /** The same by the file's own error, where it has one. */
  givenError: number;
}

/** In the order in which terms are given up when the data cannot fix all: the last first. */
function roughErrors(terms: Terms): Record<string, number> {
  const of = (key: string): number => terms.get(key) ?? 0;
  const orbitDays = of("PB") || 1 / of("FB0") / SECONDS_PER_DAY;
  const across = (latitudeDeg: number): number => BEAM_DEG / Math.cos(latitudeDeg * Math.PI / 180);
  // Tides leave a short orbit rounder than a long one.
  const epsError = 1e-4 * Math.min(30, Math.max(1, orbitDays)) +
    Math.hypot(of("EPS1"), of("EPS2")) / 10;
  const spinDown = of("F0") * likelySpinDownPerS(1 / of("F0")) + Math.abs(of("F1")) / 10;
  return {
    F0: 1e-4 * of("F0"),
    ...{ TASC: orbitDays / 100, T0: orbitDays / 100, A1: of("A1") / 50 },
    ...{ PB: orbitDays / 1000, FB0: of("FB0") / 1000 },
    DM: Math.max(1, of("DM") / 50),
    ...{ EPS1: epsError, EPS2: epsError, ECC: 0.01, OM: 4 },
    ...{ RAJ: across(of("DECJ")) / 15, DECJ: BEAM_DEG, ELONG: across(of("ELAT")), ELAT: BEAM_DEG },
    F1: spinDown,
    OMDOT: ADVANCE_DEG_YR * orbitDays ** (-5 / 3) / (1 - of("ECC") ** 2),
    F2: (spinDown + Math.abs(of("F1"))) / SPIN_DOWN_CHANGE_S,
  };
}

/** The model, and its terms to be fitted: those of `asked`, or else those that the file flags. */
export function chooseFit(
  par: Par,
  program: TimingProgram,
  asked?: string[],
): { model: TimingModel; fitted: string[] } {
  const { lines } = par;
  if (!par.position || par.epochMjd === null) {
    throw lines.refusal(`has no ${par.position ? "PEPOCH" : "position"}, which timing needs`);
  }
  const keys = asked?.map((word) => canonicalKey(word.trim())) ??
    [...lines.values.keys()].filter((key) => lines.fitOf(key).isFitted);
  const isStartable = /^(F[1-9]|DM\d?|PM\w+|PX|EPS[12]|\w+DOT)$/;
  for (const key of keys) {
    if (!lines.values.has(key) && isStartable.test(key)) lines.values.set(key, "0");
  }
  const model = timingModel(par, program);
  const [meant, isFittable] = [
    keys.map((key) => model.terms.has(key) ? key : STAND_INS[key] ?? key),
    (key: string): boolean => model.terms.has(key) && !UNFITTABLE.test(key),
  ];
  const unknown = asked && meant.find((key) => !isFittable(key));
  if (unknown !== undefined) {
    const known = [...model.terms.keys()].filter(isFittable).join(", ");
    throw invalidArgument(
      `${quote(unknown)} cannot be fitted in this ephemeris`,
      `Choose from ${known}.`,
    );
  }
  const fitted = [...new Set(meant.filter(isFittable))];
  if (fitted.length === 0) {
    throw invalidArgument(
      "the ephemeris flags no term to be fitted",
      'Give fit, such as ["F0", "F1"].',
    );
  }
  const ephemeris = lines.text("EPHEM")?.toUpperCase() ?? "";
  if (USUAL_EPHEMERIDES.test(ephemeris)) model.words.EPHEM = ephemeris;
  // The programs would each assume their own. The phase's reference is set anew by the fit.
  if (!model.terms.has("NE_SW")) model.terms.set("NE_SW", SOLAR_WIND_PER_CM3);
  for (const key of ["TZRMJD", "TZRFRQ"]) model.terms.delete(key);
  delete model.words.TZRSITE;
  return { model, fitted };
}

/** The other terms that are fitted are small, and join in once the turns are counted. */
export function freeTerms(
  { lines }: Par,
  { terms, program }: TimingModel,
  fitted: string[],
): FreeTerm[] {
  return Object.entries(roughErrors(terms))
    .filter(([key, error]) => fitted.includes(key) && error > 0)
    .map(([key, usual]) => {
      const given = (lines.fitOf(key).error ?? 0) * errorUnit(key, program);
      const roughError = Math.max(usual, given);
      return {
        key,
        roughError,
        givenError: Math.min(roughError, ERROR_ALLOWANCE * given || usual),
      };
    });
}
