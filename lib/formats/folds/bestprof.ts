import { badFile, parseKeyValues, parseNumber, readText, wordsOf } from "../text.ts";

export interface Spin {
  periodS: number;
  periodErrorS: number | null;
  periodDerivative: number;
}

/** prepfold's summary of a fold. Periods are those at the start of the observation. */
export interface Bestprof {
  candidate: string;
  telescope: string;
  sampleTimeS: number;
  samplesFolded: number;
  reducedChi2: number;
  /** The Gaussian equivalent of the chi-square, with no allowance for trials. */
  sigma: number;
  /** Null for a fold of a time series. */
  dm: number | null;
  topocentric: Spin | null;
  barycentric: Spin | null;
  /** Barycentric where there is one. */
  spin: Spin;
  profile: number[];
  /** Of one bin. */
  noise: number | null;
}

export function isBestprofText(text: string): boolean {
  return /^#[ \t]*Profile Bins[ \t]*=/im.test(text);
}

export function parseBestprof(path: string, text: string): Bestprof {
  const fields = parseKeyValues(text);
  const values = (key: string): (number | null)[] =>
    (fields.get(key) ?? "").split("+/-").map(parseNumber);
  function number(key: string): number {
    const [value] = values(key);
    if (value === null) {
      throw badFile(path, `is no usable .bestprof: it has no number for "${key}"`);
    }
    return value;
  }
  function spinIn(frame: string): Spin | null {
    const [periodMs, errorMs] = values(`P_${frame} (ms)`);
    if (periodMs === null || periodMs <= 0) return null;
    const periodDerivative = values(`P'_${frame} (s/s)`)[0] ?? 0;
    return {
      periodS: periodMs / 1000,
      periodErrorS: errorMs ? errorMs / 1000 : null,
      periodDerivative,
    };
  }
  const [topocentric, barycentric] = [spinIn("topo"), spinIn("bary")];
  const spin = barycentric ?? topocentric;
  if (!spin) throw badFile(path, "is no usable .bestprof: it has no period");
  const profile = text.split("\n").filter((line) => /^\s*\d/.test(line))
    .flatMap((line) => parseNumber(wordsOf(line)[1]) ?? []);
  if (profile.length !== number("Profile Bins")) {
    throw badFile(path, `holds ${profile.length} of its ${number("Profile Bins")} profile bins`);
  }
  return {
    candidate: fields.get("Candidate") ?? "",
    telescope: fields.get("Telescope") ?? "",
    sampleTimeS: number("T_sample"),
    samplesFolded: number("Data Folded"),
    reducedChi2: number("Reduced chi-sqr"),
    sigma: parseNumber(/\(~([^\s(]+) sigma\)/.exec(text)?.[1]) ?? 0,
    dm: values("Best DM")[0],
    topocentric,
    barycentric,
    spin,
    profile,
    noise: values("Profile StdDev")[0],
  };
}

export async function readBestprof(path: string): Promise<Bestprof> {
  return parseBestprof(path, await readText(path));
}
