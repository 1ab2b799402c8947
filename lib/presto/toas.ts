import { CodedError, invalidArgument, quote } from "../errors.ts";
import { type Inf, readInf } from "../formats/presto/inf.ts";
import { type Pfd, samplesFolded, writePfd } from "../formats/folds/pfd.ts";
import { readTemplate } from "../formats/folds/profile.ts";
import {
  formatPolycos,
  type Polyco,
  polycosReach,
  readPolycos,
} from "../formats/timing/polycos.ts";
import { parseNumber, wordsOf } from "../formats/text.ts";
import type { InputFile, PathGuard } from "../runs/path_guard.ts";
import type { Run } from "../runs/run.ts";
import type { FoldCube } from "../signal/folding/fold_cube.ts";
import { resampleProfile } from "../signal/folding/profile_sum.ts";
import { type FoldInput, openFold } from "./fold_files.ts";
import { BARYCENTRE, findTimingSite, type TimingSite } from "../observation/telescopes.ts";

const STAGED_PFD = "fold.pfd";
// get_TOAs.py's limit on how far the best spin may lie from the folded one.
const MOST_DRIFT_BINS = 0.1;
const FEWEST_BINS = 32;

export interface TimingInput extends FoldInput {
  polycos: Polyco[] | null;
  inf: Inf | null;
}

export interface Toa {
  /** As text, because it has more digits than a double keeps. */
  mjd: string;
  errorUs: number;
  /** 0 stands for infinite frequency. */
  frequencyMhz: number;
}

export async function openForTiming(file: InputFile, guard: PathGuard): Promise<TimingInput> {
  const fold = await openFold(file, guard);
  const { polycosFile, infFile } = fold;
  return {
    ...fold,
    polycos: polycosFile && await readPolycos(polycosFile.path),
    inf: infFile && await readInf(infFile.path),
  };
}

export async function openTemplate(
  file: InputFile,
): Promise<{ file: InputFile; values: number[] }> {
  return { file, values: await readTemplate(file.path) };
}

function isTopocentric(pfd: Pfd): boolean {
  return pfd.topocentricMjd > 0;
}

/** FFTFIT takes only powers of two, and gives nothing for a short profile. */
export function timingBins({ numBins }: FoldCube): number {
  return Math.max(FEWEST_BINS, 2 ** Math.ceil(Math.log2(numBins)));
}

function inTimingBins(cube: FoldCube): FoldCube {
  const numBins = timingBins(cube);
  if (numBins === cube.numBins) return cube;
  const sums = new Float64Array(cube.counts.length * numBins);
  for (const cell of cube.counts.keys()) {
    const profile = cube.sums.subarray(cell * cube.numBins, (cell + 1) * cube.numBins);
    sums.set(resampleProfile(profile, numBins), cell * numBins);
  }
  return { ...cube, numBins, sums };
}

function wasSearched({ cube, best }: Pfd): boolean {
  const lengthS = samplesFolded(cube) * cube.sampleTimeS;
  const turns = Math.max(
    Math.abs(best.frequencyHz - cube.frequencyHz) * lengthS,
    Math.abs(best.frequencyDerivativeHzS - cube.frequencyDerivativeHzS) * lengthS ** 2 / 2,
  );
  return turns * timingBins(cube) > MOST_DRIFT_BINS;
}

/** Refuses a fold from which get_TOAs.py would give wrong times, mostly without a word. */
export function requireTimeable({ file, pfd, polycos, inf }: TimingInput): void {
  const name = quote(file.name);
  const missing = (what: string): CodedError =>
    new CodedError(
      "SIDE_FILE_MISSING",
      `${name} has no ${what} beside it`,
      "Put the two in one folder, or fold again with presto_prepfold.",
    );
  if (wasSearched(pfd)) {
    const remedy = "Fold again with par_file, or at its best period without refine.";
    throw invalidArgument(`${name} was folded with a search of the period`, remedy);
  }
  if (pfd.orbit[0] !== 0 || (polycos && !isTopocentric(pfd))) {
    throw invalidArgument(
      `${name} is a barycentric fold by an ephemeris, which get_TOAs.py cannot follow`,
      "Fold the raw data, or a series made with barycenter off, with par_file.",
    );
  }
  if (!isTopocentric(pfd)) return;
  if (polycos && !polycosReach(polycos, pfd.topocentricMjd)) {
    throw missing(".polycos for its own date");
  }
  // Such a fold with a barycentric date came from PRESTO's catalogue, and has no polycos.
  if (pfd.candidate.startsWith("PSR_") && !polycos && !pfd.barycentricMjd) {
    throw missing(".polycos");
  }
  if (pfd.numChannels === 1 && !inf) throw missing(".inf of its time series");
}

/** Adds neighbouring parts up into `numParts`, which need not divide their number. */
function mergeParts(cube: FoldCube, numParts: number): FoldCube {
  function merge(values: Float64Array): Float64Array {
    const width = values.length / cube.numParts;
    const merged = new Float64Array(numParts * width);
    values.forEach((value, at) => {
      const part = Math.floor((Math.floor(at / width) + 0.5) * numParts / cube.numParts);
      merged[part * width + at % width] += value;
    });
    return merged;
  }
  const counts = merge(cube.counts);
  const average = (values: Float64Array): Float64Array =>
    merge(values.map((value, at) => value * cube.counts[at])).map((sum, at) =>
      sum && sum / counts[at]
    );
  const [means, variances] = [cube.means, cube.variances].map(average);
  return { ...cube, numParts, sums: merge(cube.sums), counts, means, variances };
}

/** The lines of a .bestprof that get_TOAs.py reads. */
function timingSummary(pfd: Pfd): string {
  const [frame, mjd, spin] = isTopocentric(pfd)
    ? ["topo", pfd.topocentricMjd, pfd.topocentric] as const
    : ["bary", pfd.barycentricMjd, pfd.barycentric] as const;
  // It splits these lines at "+", so an exponent may not have one.
  const withError = (value: number): string => `${String(value).replace("+", "")} +/- 0`;
  const fields = {
    "Candidate": pfd.candidate,
    [`Epoch_${frame}`]: mjd.toFixed(15),
    "T_sample": pfd.cube.sampleTimeS,
    "Data Folded": samplesFolded(pfd.cube),
    [`P_${frame} (ms)`]: withError(1000 * spin[0]),
    [`P'_${frame} (s/s)`]: withError(spin[1]),
    [`P''_${frame} (s/s^2)`]: withError(spin[2]),
  };
  return Object.entries(fields).map(([key, value]) => `# ${key.padEnd(17)}=  ${value}\n`).join("");
}

/** Shows get_TOAs.py a fold of `numParts` that holds all it needs; gives the end of its command. */
export async function stageForTiming(
  run: Run,
  { pfd, polycos, inf }: TimingInput,
  numParts: number,
): Promise<string[]> {
  const staged: Pfd = {
    ...pfd,
    ...inf?.radio && { ...inf.radio, best: { ...pfd.best, dm: inf.radio.dm } },
    candidate: polycos ? `PSR_${polycos[0].pulsar}` : "Cand",
    dataFile: "data.dat",
    // It knows few telescopes, and only copies the name into its lines.
    telescope: "Geocenter",
    cube: inTimingBins(mergeParts(pfd.cube, numParts)),
  };
  const path = await run.files.stagingPath(STAGED_PFD);
  await writePfd(path, staged);
  await run.files.stage(`${STAGED_PFD}.bestprof`, timingSummary(staged));
  if (polycos) await run.files.stage(`${STAGED_PFD}.polycos`, formatPolycos(polycos));
  // A barycentred series holds times at infinite frequency, as events do.
  const isUndispersed = pfd.numChannels === 1 && (!isTopocentric(pfd) || !inf?.radio);
  return [...isUndispersed ? ["-e"] : [], run.files.link(path, STAGED_PFD)];
}

export function siteOf(pfd: Pfd): TimingSite | null {
  return isTopocentric(pfd) ? findTimingSite(pfd.telescope) : BARYCENTRE;
}

/** get_TOAs.py's lines in tempo2's format. */
export function parseToas(stdout: string): Toa[] {
  return stdout.split("\n").flatMap((line) => {
    const [name, frequency, mjd, error] = wordsOf(line);
    const [frequencyMhz, errorUs] = [frequency, error].map(parseNumber);
    const isToa = name === STAGED_PFD && /^\d+\.\d+$/.test(mjd);
    return isToa && frequencyMhz !== null && errorUs !== null ? { mjd, errorUs, frequencyMhz } : [];
  });
}

export function tempo2Line(
  { mjd, errorUs, frequencyMhz }: Toa,
  name: string,
  site: string,
): string {
  return [name, frequencyMhz.toFixed(6), mjd, errorUs.toFixed(2), site].join(" ");
}

/** Fixed columns, as TEMPO reads them. */
export function princetonLine({ mjd, errorUs, frequencyMhz }: Toa, siteCode: string): string {
  const error = errorUs.toFixed(errorUs < 1e5 ? 2 : 0).padStart(8);
  return `${siteCode.padEnd(15)}${frequencyMhz.toFixed(3).padStart(8)} ${mjd} ${error}`;
}
