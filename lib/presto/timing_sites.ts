export interface TimingSite {
  /** As tempo2 knows it. */
  name: string;
  /** TEMPO's one character, where there is one. */
  code?: string;
}

export const BARYCENTRE: TimingSite = { name: "@", code: "@" };
export const GEOCENTRE: TimingSite = { name: "coe", code: "0" };

// deno-fmt-ignore
const SITES: [telescopes: RegExp, name: string, code?: string][] = [
  [/^gbt$/, "gbt", "1"], [/^arecibo$/, "ao", "3"], [/^vla$/, "vla", "6"], [/^parkes$/, "pks", "7"],
  [/^jodrell( bank)?$/, "jb", "8"], [/^(gb43m|gb 140ft|nrao20)$/, "gb140", "a"],
  [/^nancay$/, "ncy", "f"], [/^effelsberg$/, "eff", "g"], [/^wsrt$/, "wsrt", "i"],
  [/^fast$/, "fast", "k"], [/^meerkat$/, "meerkat", "m"], [/^gmrt$/, "gmrt", "r"],
  [/^lofar$/, "lofar", "t"], [/^mwa$/, "mwa", "u"], [/^lwa1?$/, "lwa1", "x"],
  [/^chime$/, "chime", "y"], [/^srt$/, "srt", "z"], [/^ata$/, "ata"], [/^(k7|kat-7)$/, "k7"],
  [/^geocenter$/, "coe", "0"],
];

export function findTimingSite(telescope: string): TimingSite | null {
  const found = SITES.find(([telescopes]) => telescopes.test(telescope.trim().toLowerCase()));
  return found ? { name: found[1], code: found[2] } : null;
}
