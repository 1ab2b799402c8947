import { SECONDS_PER_DAY } from "../../signal/constants.ts";
import type { Par } from "./par.ts";
import type { TimingProgram } from "./sites.ts";

const KEPLER = "PB|PBDOT|A1|XDOT";
const BT = `${KEPLER}|T0|ECC|OM|EDOT|OMDOT|GAMMA`;
const DD = `${BT}|XPBDOT|M2|SINI`;
const ELL1 = `${KEPLER}|TASC|EPS[12](DOT)?|M2|SINI`;
const PLANETS = "(PB|A1|ECC|OM|T0|TASC|EPS1|EPS2)_\\d";

/** The terms that each model computes with. The programs pass over any other without a word. */
const TERMS: Record<string, string> = {
  BT,
  BTX: `${BT}|FB\\d+`,
  BT1P: `${BT}|${PLANETS}`,
  BT2P: `${BT}|${PLANETS}`,
  DD,
  DDGR: `${DD}|MTOT|DR|DTHETA`,
  DDH: `${BT}|XPBDOT|H3|STIG`,
  DDK: `${DD}|KIN|KOM`,
  DDS: `${DD}|SHAPMAX`,
  MSS: `${DD}|X2DOT|OM2DOT|DR|DTHETA|A0|B0`,
  ELL1: `${ELL1}|FB\\d+`,
  ELL1H: `${KEPLER}|TASC|EPS[12](DOT)?|H3|H4|STIG|NHARM`,
  ELL1K: `${KEPLER}|TASC|EPS[12]|M2|SINI|OMDOT`,
  T2: `${DD}|${ELL1}|${PLANETS}|KIN|KOM|H3|H4|STIG|NHARM|SHAPMAX|MTOT|XOMDOT|DR|DTHETA|A0|B0`,
};

const SPELLINGS: Record<TimingProgram, Record<string, string>> = {
  tempo2: { ELL1K: "ELL1k", BT1P: "T2", BT2P: "T2" },
  tempo: { DDH: "DDFWHE" },
};

/** The model for the terms that are given. */
function modelByTerms(has: (key: string) => boolean): string {
  if (!has("T0")) return has("H3") ? "ELL1H" : "ELL1";
  const telling = { BTX: "FB2", BT2P: "PB_3", BT1P: "PB_2", DDK: "KOM", DDH: "H3", DDS: "SHAPMAX" };
  return Object.entries(telling).find(([, key]) => has(key))?.[0] ?? "DD";
}

function chooseModel({ binaryModel, orbit, lines }: Par, program: TimingProgram): string {
  if (!orbit || orbit.periastronMjd === null) {
    throw lines.refusal("has an incomplete orbit: folding needs PB or FB0, A1, and T0 or TASC");
  }
  const has = (key: string): boolean => lines.values.has(key);
  const given = binaryModel === "DDFWHE" ? "DDH" : binaryModel;
  if (given === null || (given === "T2" && (program === "tempo" || has("FB2")))) {
    return modelByTerms(has);
  }
  if (!Object.hasOwn(TERMS, given)) {
    throw lines.refusal(`has a binary model that is none of ${Object.keys(TERMS).join(", ")}`);
  }
  const epochKey = given.startsWith("ELL1") ? "TASC" : "T0";
  if (given !== "T2" && !has(epochKey)) {
    throw lines.refusal(`has no ${epochKey}, which the model ${given} needs`);
  }
  if (given === "ELL1K" && program === "tempo") return "ELL1";
  // PINT gives every model a series of orbital frequencies.
  return given === "BT" && has("FB2") ? "BTX" : given;
}

export interface BinaryModel {
  /** As the program spells it. */
  name: string;
  uses(key: string): boolean;
}

/** Refuses an orbit that the program would leave out or misplace without a word. */
export function binaryModelOf(par: Par, program: TimingProgram): BinaryModel | null {
  if (!par.isBinary) return null;
  const model = chooseModel(par, program);
  const terms = new RegExp(`^(${TERMS[model]})$`);
  return { name: SPELLINGS[program][model] ?? model, uses: (key) => terms.test(key) };
}

/** Puts PB and PBDOT in the place of FB0 and FB1, for a model that knows only those. */
export function useOrbitalPeriod(terms: Map<string, number>): void {
  const [frequencyHz, derivative] = [terms.get("FB0"), terms.get("FB1")];
  if (!frequencyHz) return;
  if (!terms.has("PB")) terms.set("PB", 1 / frequencyHz / SECONDS_PER_DAY);
  if (derivative && !terms.has("PBDOT")) terms.set("PBDOT", -derivative / frequencyHz ** 2);
  terms.delete("FB0");
  terms.delete("FB1");
}
