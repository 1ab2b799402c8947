import { invalidArgument, quote } from "../errors.ts";
import { durationS, type Frame } from "../observation/observation.ts";
import { spinPeriodAtS } from "../formats/timing/par.ts";
import type { AccelInput } from "./accel.ts";
import { keepsTimes } from "./barycentred_input.ts";
import { type ParInput, requireFoldable, stageEphemeris } from "./fold_ephemeris.ts";
import { chooseFrame, startsTogether } from "./frame.ts";
import { type MaskInput, requireMaskFits } from "./mask.ts";
import type { Run } from "../runs/run.ts";
import { mjdOf } from "../observation/epoch.ts";
import type { DataInput } from "./raw_data.ts";

export interface FoldRequest {
  input_file: DataInput;
  accel_file?: AccelInput;
  par_file?: ParInput;
  mask_file?: MaskInput;
  period_seconds?: number;
  dm?: number;
  candidate_number: number;
  barycenter: "auto" | "on" | "off";
}

/** What to fold at, whichever way it was asked for. */
export interface FoldTarget {
  flags: string[];
  periodS: number;
  frame: Frame;
  /** Follows the prefix in the products' names, as it does in PRESTO's. */
  name: string;
  polycos?: string;
}

function checkCandidate({ input_file, candidate_number }: FoldRequest, accel: AccelInput): void {
  const name = quote(accel.file.name);
  if (candidate_number > accel.candidates.length) {
    const problem = `${name} has ${accel.candidates.length} candidates`;
    throw invalidArgument(problem, "Take accel_file and candidate_number from presto_sifting.");
  }
  const { observation } = input_file;
  const frame = accel.inf.isBarycentred ? "barycentric" : "topocentric";
  const remedy = "Fold the data that were searched, or give period_seconds.";
  if ((observation.inf || observation.frame === "barycentric") && observation.frame !== frame) {
    throw invalidArgument(`${name} holds ${frame} frequencies, but the data are not so`, remedy);
  }
  if (!startsTogether(accel.inf, observation)) {
    throw invalidArgument(`${name} comes from data that start at another time`, remedy);
  }
}

function askedPeriodS(request: FoldRequest): number {
  const { period_seconds, par_file, accel_file, candidate_number, input_file } = request;
  if (par_file) return spinPeriodAtS(par_file.par, mjdOf(input_file.observation.start));
  return period_seconds ?? 1 / accel_file!.candidates[candidate_number - 1].frequencyHz;
}

/** A series has its own DM. Null if nothing gives one. */
export function foldDm({ input_file, dm, accel_file, par_file }: FoldRequest): number | null {
  const { inf, dedispersedDm } = input_file.observation;
  // A SIGPROC series need not state it.
  if (inf || dedispersedDm) return dedispersedDm;
  return dm ?? accel_file?.inf.radio?.dm ?? par_file?.par.dm ?? dedispersedDm;
}

function checkSampling(request: FoldRequest): void {
  const { file, observation: sampling } = request.input_file;
  const [name, periodS] = [quote(file.name), askedPeriodS(request)];
  if (sampling.numSamples < sampling.blockSamples) {
    const problem = `${name} has ${sampling.numSamples} samples, too few for prepfold`;
    throw invalidArgument(problem, `Give at least ${sampling.blockSamples}.`);
  }
  if (periodS < 2 * sampling.sampleTimeS || periodS > durationS(sampling)) {
    const range = `${2 * sampling.sampleTimeS} to ${durationS(sampling).toPrecision(4)} s`;
    throw invalidArgument(
      `a period of ${periodS} s cannot be folded in ${name}`,
      `These data show periods from ${range}.`,
    );
  }
}

export function checkFoldRequest(request: FoldRequest): void {
  const { input_file, accel_file, par_file, mask_file, period_seconds } = request;
  if ([period_seconds, accel_file, par_file].filter((way) => way !== undefined).length !== 1) {
    const problem = "the fold needs exactly one of period_seconds, accel_file and par_file";
    throw invalidArgument(problem, "Give one.");
  }
  if (accel_file) checkCandidate(request, accel_file);
  if (par_file) requireFoldable(par_file, input_file.observation);
  checkSampling(request);
  if (foldDm(request) === null) {
    throw invalidArgument("dm is missing", "Give the DM to fold raw data at.");
  }
  if (!input_file.observation.inf) requireMaskFits(mask_file, input_file.observation);
  else if (mask_file) {
    throw invalidArgument("a mask applies to raw data, not to a .dat", "Leave mask_file out.");
  }
}

/** A search gives the spin at mid-observation; prepfold wants it at the start. */
function candidateFlags({ inf, candidates }: AccelInput, number: number): string[] {
  const { r, z, w } = candidates[number - 1];
  const lengthS = durationS(inf);
  const startZ = z - w / 2;
  const terms = { f: r - startZ / 2 - w / 6, fd: startZ, fdd: w };
  return Object.entries(terms).flatMap(([flag, bins], order) => [
    `-${flag}`,
    String(bins / lengthS ** (order + 1)),
  ]);
}

async function frameOf(run: Run, request: FoldRequest): Promise<Frame> {
  const { input_file, accel_file, par_file, barycenter } = request;
  // An ephemeris gives the period as the telescope sees it.
  if (par_file) return input_file.observation.frame;
  // A candidate's frequency holds only in the frame where it was found.
  const wish = accel_file ? (accel_file.inf.isBarycentred ? "on" : "off") : barycenter;
  return await chooseFrame(run, input_file.observation, wish);
}

export async function stageFoldTarget(run: Run, request: FoldRequest): Promise<FoldTarget> {
  const { input_file, accel_file, par_file, candidate_number } = request;
  const target = { periodS: askedPeriodS(request), frame: await frameOf(run, request) };
  if (par_file) {
    const ephemeris = await stageEphemeris(run, par_file, input_file.observation);
    return { ...target, ...ephemeris, name: `PSR_${ephemeris.name}` };
  }
  const frameFlags = keepsTimes(input_file.observation, target.frame) ? ["-topo"] : [];
  if (!accel_file) {
    const name = `${(1000 * target.periodS).toFixed(2)}ms_Cand`;
    return { ...target, flags: [...frameFlags, "-p", String(target.periodS)], name };
  }
  const kind = accel_file.file.name.includes("_JERK") ? "JERK" : "ACCEL";
  const flags = [...frameFlags, ...candidateFlags(accel_file, candidate_number)];
  return { ...target, flags, name: `${kind}_Cand_${candidate_number}` };
}
