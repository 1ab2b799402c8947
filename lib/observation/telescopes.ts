/** SIGPROC's telescope ids as PRESTO reads them; other packages differ. */
// deno-fmt-ignore
const SIGPROC_TELESCOPES = new Map([
  [0, "Fake"], [1, "Arecibo"], [2, "Ooty"], [3, "Nancay"], [4, "Parkes"], [5, "Jodrell"],
  [6, "GBT"], [7, "GMRT"], [8, "Effelsberg"], [9, "ATA"], [10, "SRT"], [11, "LOFAR"], [12, "VLA"],
  [20, "CHIME"], [21, "FAST"], [30, "MWA"], [64, "MeerKAT"], [65, "KAT-7"],
]);
const UNKNOWN_ID = -1;

// deno-fmt-ignore
const SITES_PRESTO_KNOWS = [
  "gbt", "arecibo", "vla", "parkes", "jodrell", "gb43m", "gb 140ft", "nrao20", "nancay",
  "effelsberg", "srt", "fast", "wsrt", "gmrt", "chime", "lofar", "lwa", "mwa", "meerkat", "ata", "k7",
];

export function telescopeName(sigprocId: number | undefined): string {
  return SIGPROC_TELESCOPES.get(sigprocId ?? UNKNOWN_ID) ?? "Unknown";
}

export function sigprocTelescopeId(name: string): number {
  const found = [...SIGPROC_TELESCOPES].find(([, known]) =>
    known.toLowerCase() === name.toLowerCase()
  );
  return found?.[0] ?? UNKNOWN_ID;
}

/** For any other site PRESTO silently barycentres from the Earth's centre. */
export function isKnownSite(name: string): boolean {
  return SITES_PRESTO_KNOWS.includes(name.toLowerCase());
}
