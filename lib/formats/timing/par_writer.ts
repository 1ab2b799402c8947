import type { Par } from "./par.ts";
import { formatSexagesimal } from "../../observation/sky.ts";

// TCB runs faster than TDB by this factor, since this date.
const TCB_RATE = 1 + 1.55051979176e-8;
const TCB_ORIGIN_MJD = 43_144.0003725;

// deno-fmt-ignore
const TIMING_KEY = new RegExp(`^(${[
  "F\\d+", "FB\\d+", "DM\\d?", "(P|POS|DM)EPOCH", "PX", "GL(EP|PH|F[012]|F0D|TD)_\\d+",
  "(PB|A1|ECC|OM|T0|TASC|EPS1|EPS2)(_\\d)?", "(PB|XPB|X|E|OM|XOM|EPS1|EPS2|LNE)DOT",
  "GAMMA", "SINI", "SHAPMAX", "M2", "MTOT", "H3", "H4", "STIG", "KIN", "KOM",
].join("|")})$`);
// deno-fmt-ignore
const BINARY_MODELS = [
  "BT", "BTX", "DD", "DDGR", "DDH", "DDK", "DDS", "ELL1", "ELL1H", "ELL1k", "MSS", "T2",
];

function fromTcb(key: string, value: number): number {
  const order = /^FB?(\d+)$/.exec(key)?.[1];
  if (order) return value * TCB_RATE ** (Number(order) + 1);
  if (/^(PB|A1)(_\d)?$/.test(key)) return value / TCB_RATE;
  const isEpoch = /EPOCH$|^(T0|TASC|GLEP)(_\d+)?$/.test(key);
  return isEpoch ? TCB_ORIGIN_MJD + (value - TCB_ORIGIN_MJD) / TCB_RATE : value;
}

/** Refuses an orbit that tempo2 would leave out or misplace without a word. */
function binaryModelOf({ isBinary, binaryModel, orbit, lines }: Par): string | null {
  if (!isBinary) return null;
  if (!orbit || orbit.periastronMjd === null) {
    throw lines.refusal("has an incomplete orbit: folding needs PB or FB0, A1, and T0 or TASC");
  }
  const has = (key: string): boolean => lines.values.has(key);
  const wanted = binaryModel ?? (!has("T0") ? "ELL1" : has("PB") ? "DD" : "BTX");
  const model = BINARY_MODELS.find((name) => name.toUpperCase() === wanted);
  if (!model) throw lines.refusal(`has a binary model that is none of ${BINARY_MODELS.join(", ")}`);
  const epochKey = model.startsWith("ELL1") ? "TASC" : "T0";
  if (model !== "T2" && !has(epochKey)) {
    throw lines.refusal(`has no ${epochKey}, which the model ${model} needs`);
  }
  if (!has("PB") && !/^(ELL1|BTX)$/.test(model)) {
    throw lines.refusal(`has no PB, which the model ${model} needs`);
  }
  return model;
}

type Line = [string, string | number | null];

function positionLines({ position, lines }: Par): Line[] {
  if (!position) return [];
  if (lines.values.has("ELONG") && !lines.values.has("RAJ")) {
    const names = { LAMBDA: "ELONG", BETA: "ELAT", PMLAMBDA: "PMELONG", PMBETA: "PMELAT" };
    return Object.entries(names).map(([written, key]) => [written, lines.number(key)]);
  }
  return [
    ["RAJ", formatSexagesimal(position.raDeg / 15)],
    ["DECJ", formatSexagesimal(position.decDeg)],
    ["PMRA", lines.number("PMRA")],
    ["PMDEC", lines.number("PMDEC")],
  ];
}

/**
 * The terms that set the pulse phase, in TDB, for tempo2 and PRESTO. Noise models, clocks and the
 * planetary ephemeris are left out: they do not move a fold, and name files that may be absent.
 */
export function formatPar(par: Par): string {
  const { lines, timeScale } = par;
  // "SINI KIN" takes its value from another line.
  const keys = [...lines.values.keys()].filter((key) =>
    TIMING_KEY.test(key) && !(key === "SINI" && /^kin$/i.test(lines.text(key) ?? ""))
  );
  const terms = new Map([
    ...keys.map((key) => [key, lines.number(key)] as const),
    ["F0", par.frequencyHz],
    ["F1", par.frequencyDerivative],
    ["PEPOCH", par.epochMjd],
    ["DM", par.dm ?? 0],
  ]);
  const all: Line[] = [
    ["PSRJ", par.name],
    ...positionLines(par),
    ["BINARY", binaryModelOf(par)],
    ...[...terms].map(([key, value]): Line => [
      key,
      value !== null && timeScale === "TCB" ? fromTcb(key, value) : value,
    ]),
    ["EPHEM", "DE405"],
    ["UNITS", "TDB"],
  ];
  return all.filter(([, value]) => value !== null).map((line) => `${line.join(" ")}\n`).join("");
}
