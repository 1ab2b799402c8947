export interface Telescope {
  name: string;
  /** As PRESTO reads SIGPROC's ids; other packages differ. */
  sigprocId: number | null;
  /** For any other name PRESTO silently barycentres from the Earth's centre. */
  prestoNames: string[];
  tempo2Name: string | null;
  tempoCode: string | null;
  /** The aperture that sets its widest beam: one element of an array, or the part that is lit. */
  dishM: number | null;
  /** Geocentric x, y and z in the ITRF. */
  siteM: [number, number, number] | null;
}

type Row = [
  Telescope["name"],
  Telescope["sigprocId"],
  Telescope["prestoNames"],
  Telescope["tempo2Name"],
  Telescope["tempoCode"],
  Telescope["dishM"],
  Telescope["siteM"],
];

// deno-fmt-ignore
const ROWS: Row[] = [
  ["Fake", 0, [], null, null, null, null],
  ["Arecibo", 1, ["arecibo"], "ao", "3", 225, [2390487, -5564731, 1994721]],
  ["Ooty", 2, [], null, null, 30, null],
  ["Nancay", 3, ["nancay"], "ncy", "f", 35, [4324166, 165927, 4670133]],
  ["Parkes", 4, ["parkes"], "pks", "7", 64, [-4554232, 2816759, -3454036]],
  ["Jodrell", 5, ["jodrell"], "jb", "8", 76, [3822626, -154106, 5086486]],
  ["Jodrell Bank", null, [], "jb", "8", 76, [3822626, -154106, 5086486]],
  ["GBT", 6, ["gbt"], "gbt", "1", 100, [882589, -4924872, 3943729]],
  ["GMRT", 7, ["gmrt"], "gmrt", "r", 45, [1656342, 5797948, 2073243]],
  ["Effelsberg", 8, ["effelsberg"], "eff", "g", 100, [4033950, 486989, 4900431]],
  ["ATA", 9, ["ata"], "ata", null, 6.1, [-2524263, -4123530, 4147966]],
  ["SRT", 10, ["srt"], "srt", "z", 64, [4865183, 791923, 4035137]],
  ["LOFAR", 11, ["lofar"], "lofar", "t", 31, [3826577, 461023, 5064893]],
  ["VLA", 12, ["vla"], "vla", "6", 25, [-1601192, -5041981, 3554871]],
  ["CHIME", 20, ["chime"], "chime", "y", 20, [-2059166, -3621303, 4814304]],
  ["FAST", 21, ["fast"], "fast", "k", 300, [-1668557, 5506839, 2744935]],
  ["MWA", 30, ["mwa"], "mwa", "u", 4, [-2559454, 5095372, -2849057]],
  ["MeerKAT", 64, ["meerkat"], "meerkat", "m", 13.5, [5109360, 2006853, -3238948]],
  ["KAT-7", 65, ["k7"], "k7", null, 12, [5109943, 2003651, -3239908]],
  ["GB43m", null, ["gb43m", "gb 140ft"], "gb140", "a", 43, [882873, -4924553, 3944155]],
  ["NRAO20", null, ["nrao20"], "gb140", "a", 20, [883775, -4924399, 3944053]],
  ["WSRT", null, ["wsrt"], "wsrt", "i", 25, [3828446, 445224, 5064922]],
  ["LWA1", null, ["lwa"], "lwa1", "x", 100, [-1602197, -5042313, 3553972]],
  ["Geocenter", null, [], "coe", "0", null, [0, 0, 0]],
];

export const TELESCOPES = ROWS.map((
  [name, sigprocId, prestoNames, tempo2Name, tempoCode, dishM, siteM],
): Telescope => ({ name, sigprocId, prestoNames, tempo2Name, tempoCode, dishM, siteM }));

export function findTelescope(name: string): Telescope | undefined {
  const wanted = name.trim().toLowerCase();
  return TELESCOPES.find((one) => [one.name.toLowerCase(), ...one.prestoNames].includes(wanted));
}

export function telescopeName(sigprocId: number | undefined): string {
  return TELESCOPES.find((one) => one.sigprocId === sigprocId)?.name ?? "Unknown";
}

/** -1 if it has none. */
export function sigprocTelescopeId(name: string): number {
  return findTelescope(name)?.sigprocId ?? -1;
}

export function isSiteKnownToPresto(name: string): boolean {
  return findTelescope(name)?.prestoNames.includes(name.toLowerCase()) ?? false;
}

export interface TimingSite {
  /** As tempo2 knows it. */
  name: string;
  /** TEMPO's one character, where there is one. */
  code?: string;
}

export const BARYCENTRE: TimingSite = { name: "@", code: "@" };
export const GEOCENTRE: TimingSite = { name: "coe", code: "0" };

export function findTimingSite(telescope: string): TimingSite | null {
  const { tempo2Name, tempoCode } = findTelescope(telescope) ?? {};
  return tempo2Name ? { name: tempo2Name, code: tempoCode ?? undefined } : null;
}
