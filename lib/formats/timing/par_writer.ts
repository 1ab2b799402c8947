import { formatSexagesimal } from "../../observation/sky.ts";
import { binaryModelOf, useOrbitalPeriod } from "./binary_models.ts";
import type { Par } from "./par.ts";
import { siteFor, type TimingProgram } from "./sites.ts";

// TCB runs faster than TDB by this factor, since this date.
const TCB_RATE = 1 + 1.55051979176e-8;
const TCB_ORIGIN_MJD = 43_144.0003725;
// TEMPO counts these rates in 1e-12. tempo2 does so where they are larger than any pulsar's.
const RATE = /^(PB|XPB|X|E|EPS1|EPS2)DOT$/;
const [RATE_UNIT, LARGEST_PLAIN_RATE] = [1e-12, 1e-7];

const anyOf = (...patterns: string[]): RegExp => new RegExp(`^(${patterns.join("|")})$`);
const SPIN_AND_PATH = anyOf(
  "F\\d+|DM\\d*|(P|POS|DM)EPOCH|PX|NE_SW|GL(EP|PH|F[012]|F0D|TD)_\\d+|FB[01]",
);
/** What the other terms say again, and what moves no pulse by more than microseconds. */
const IDLE = anyOf(
  "PSR[JB]?|NAME|P[01]|RAJ|DECJ|ELONG|ELAT|PM(RA|DEC|ELONG|ELAT|RV|TOT)|G[LB]|BINARY|UNITS|EPHVER",
  "EPHEM|CLK|TIMEEPH|T2CMETHOD|DILATEFREQ|PLANET_SHAPIRO|CORRECT_TROPOSPHERE|ECL|SWM|K96|NHARM",
  "TZR(SITE|FRQ)|START|FINISH|NTOA|TRES|CHI2R?|DMRES|NITS|NPRNT|MODE|INFO|TRACK|DMDATA|DM_SERIES|DMX(EP|F\\d)_\\d+",
  "(T2|DM)?E(FAC|QUAD)|ECORR|DMJUMP|TN\\w+|RNAMP|RNIDX",
  "RM|[SW]\\d+G?|DIST\\w*|ASSOC|SURVEY|TYPE|BINCOMP|TAU_SC|SPINDX|NGLT",
);

/** The terms of an ephemeris that set the pulse phase, in TDB, as one program can take them. */
export interface TimingModel {
  program: TimingProgram;
  /** The pulsar's name, the binary model and the like. */
  words: Record<string, string>;
  /** RAJ is in hours and DECJ in degrees. */
  terms: Map<string, number>;
  /** The keys that may move the phase, and are left out. */
  unused: string[];
}

function fromTcb(key: string, value: number): number {
  const order = /^FB?(\d+)$/.exec(key)?.[1];
  if (order) return value * TCB_RATE ** (Number(order) + 1);
  if (/^(PB|A1)(_\d)?$/.test(key)) return value / TCB_RATE;
  const isEpoch = /EPOCH$|^(T0|TASC|GLEP)(_\d+)?$/.test(key);
  return isEpoch ? TCB_ORIGIN_MJD + (value - TCB_ORIGIN_MJD) / TCB_RATE : value;
}

type Term = [string, number | null];

function positionTerms({ position, lines }: Par): Term[] {
  const given = (...keys: string[]): Term[] => keys.map((key) => [key, lines.number(key)]);
  if (!position) return [];
  if (lines.values.has("ELONG") && !lines.values.has("RAJ")) {
    return given("ELONG", "ELAT", "PMELONG", "PMELAT");
  }
  return [["RAJ", position.raDeg / 15], ["DECJ", position.decDeg], ...given("PMRA", "PMDEC")];
}

export function timingModel(par: Par, program: TimingProgram): TimingModel {
  const { lines } = par;
  const binary = binaryModelOf(par, program);
  const site = siteFor(program, lines.text("TZRSITE") ?? "@");
  // "SINI KIN" takes its value from another line.
  const keys = [...lines.values.keys()]
    .filter((key) => !(key === "SINI" && /^kin$/i.test(lines.text(key) ?? "")));
  const isUsed = (key: string): boolean =>
    SPIN_AND_PATH.test(key) || binary?.uses(key) || (/^TZR(MJD|FRQ)$/.test(key) && site !== null);
  const given: Term[] = [
    ...positionTerms(par),
    ...keys.filter(isUsed).map((key): Term => [key, lines.number(key)]),
    ["F0", par.frequencyHz],
    ["F1", par.frequencyDerivative],
    ["PEPOCH", par.epochMjd],
    ["DM", par.dm ?? 0],
  ];
  const terms = new Map<string, number>();
  for (const [key, value] of given) {
    if (value === null) continue;
    const unit = RATE.test(key) && Math.abs(value) > LARGEST_PLAIN_RATE ? RATE_UNIT : 1;
    terms.set(key, par.timeScale === "TCB" ? fromTcb(key, value * unit) : value * unit);
  }
  if (!binary?.uses("FB0")) useOrbitalPeriod(terms);
  const restated = terms.has("EPS1") ? /^(ECC|OM|T0)$/ : /^$/;
  const isIdle = (key: string): boolean =>
    IDLE.test(key) || restated.test(key) || /^-?0(\.0*)?$/.test(lines.text(key) ?? "");
  return {
    program,
    words: {
      PSRJ: par.name,
      ...binary && { BINARY: binary.name },
      ...terms.has("TZRMJD") && { TZRSITE: site! },
      // Clocks and the planetary ephemeris do not move a fold, and name files that may be absent.
      EPHEM: "DE405",
      UNITS: "TDB",
    },
    terms,
    unused: keys.filter((key) => !isUsed(key) && !isIdle(key)),
  };
}

const SPELLINGS: Record<TimingProgram, Record<string, string>> = {
  tempo2: {},
  tempo: { STIG: "VARSIGMA", ECC_2: "E_2", ECC_3: "E_3" },
};

/** How many of a term's units its error in a .par counts in: seconds of time or arc for a position. */
export function errorUnit(key: string, program: TimingProgram): number {
  if (/^(RAJ|DECJ)$/.test(key)) return 1 / 3600;
  return program === "tempo" && RATE.test(key) ? RATE_UNIT : 1;
}

export function formatValue(key: string, value: number, program: TimingProgram): string {
  if (/^(RAJ|DECJ)$/.test(key)) return formatSexagesimal(value, 8);
  return String(value / errorUnit(key, program));
}

/** `fitted` has the terms that get a fit flag, each with its error or null. */
export function formatModel(
  { program, words, terms }: TimingModel,
  fitted: Map<string, number | null> = new Map(),
): string {
  const numbers = Array.from(terms, ([key, value]) => {
    const error = fitted.get(key);
    return [
      SPELLINGS[program][key] ?? key,
      formatValue(key, value, program),
      ...fitted.has(key) ? [1] : [],
      ...error ? [(error / errorUnit(key, program)).toPrecision(3)] : [],
    ];
  });
  return [...Object.entries(words), ...numbers].map((line) => `${line.join(" ")}\n`).join("");
}

/** Numbered keys are named once. None if nothing is left out. */
export function unusedTermsWarning(unused: string[]): string[] {
  const names = new Set(unused.map((key) => key.replace(/(?<=_|^WAVE|^IFUNC)\d+$/, "n")));
  return names.size === 0 ? [] : [
    "These terms of the ephemeris are not used, and may move the " +
    `pulse phase: ${[...names].slice(0, 30).join(", ").slice(0, 400)}.`,
  ];
}
