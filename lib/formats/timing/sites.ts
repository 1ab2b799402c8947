import { findTelescope, TELESCOPES } from "../../observation/telescopes.ts";

/** By the names of their commands. */
export type TimingProgram = "tempo2" | "tempo";

// The two letters of the ITOA format, each followed by TEMPO's one character.
const ITOA_CODES = "gb1 ao3 vl6 pk7 jb8 g1a ncf efg wsi fak mkm gmr lft mwu lwx chy srz".split(" ");

/** A site as a .tim or .par spells it, in the program's spelling; null if it has none. */
export function siteFor(program: TimingProgram, written: string): string | null {
  const name = written.toLowerCase();
  if (["@", "bat", "ssb"].includes(name)) return "@";
  const code = ITOA_CODES.find((codes) => codes.slice(0, 2) === name)?.[2] ?? name;
  const telescope = TELESCOPES.find((one) => one.tempoCode === code || one.tempo2Name === name) ??
    findTelescope(name);
  if (program === "tempo2") return telescope?.tempo2Name ?? written;
  // Of a longer name TEMPO reads two letters, which may be another site's.
  return telescope?.tempoCode ?? (written.length <= 2 ? written : null);
}
