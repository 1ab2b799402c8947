import { CodedError, quote } from "../errors.ts";
import { formatInf, type Inf, readInf } from "../formats/presto/inf.ts";
import { findSeriesFault } from "../formats/presto/series.ts";
import { badFile } from "../formats/text.ts";
import type { InputFile, PathGuard } from "../runs/path_guard.ts";
import type { Run } from "../runs/run.ts";
import { productError } from "../runs/workspace.ts";
import { SECONDS_PER_DAY } from "../signal/constants.ts";
import { dispersionDelayS } from "../signal/dedispersion/dispersion.ts";
import { safeStem, stemOf } from "./names.ts";

type Suffix = "dat" | "fft";

/** A time series or its FFT, with its .inf. */
export interface SeriesInput {
  file: InputFile;
  suffix: Suffix;
  inf: Inf;
}

export interface SeriesOptions {
  /** Values that are not numbers are then no reason to refuse it. */
  willBeMended?: boolean;
}

/** The file with the same stem and another suffix, in either case. */
export async function findSideFile(
  file: InputFile,
  suffix: string,
  guard: PathGuard,
): Promise<InputFile | null> {
  return await guard.sibling(file, (name) => `${stemOf(name)}.${suffix}`) ??
    await guard.sibling(file, (name) => `${stemOf(name)}.${suffix.toUpperCase()}`);
}

export async function requireSideFile(
  file: InputFile,
  suffix: string,
  guard: PathGuard,
): Promise<InputFile> {
  const found = await findSideFile(file, suffix, guard);
  if (found) return found;
  throw new CodedError(
    "SIDE_FILE_MISSING",
    `${quote(file.given)} has no ${quote(`${stemOf(file.name)}.${suffix}`)} beside it`,
    "Put the two in one folder: PRESTO needs both.",
  );
}

export function requireLengthOf({ numSamples }: Inf, { name, sizeBytes }: InputFile): void {
  if (sizeBytes === 4 * numSamples) return;
  const cause = `has ${sizeBytes} bytes where its .inf describes ${4 * numSamples}`;
  throw badFile(name, `${cause}: it is cut, or the .inf is another file's`);
}

async function openSeries(
  file: InputFile,
  guard: PathGuard,
  suffix: Suffix,
  maker: string,
  { willBeMended = false }: SeriesOptions = {},
): Promise<SeriesInput> {
  // Neither format has a header, so only the name tells them apart.
  if (!file.name.toLowerCase().endsWith(`.${suffix}`)) {
    throw badFile(file.name, `is not a .${suffix} file`, `Make one with ${maker}.`);
  }
  if (file.sizeBytes === 0) throw badFile(file.name, "is empty");
  const inf = await readInf((await requireSideFile(file, "inf", guard)).path);
  requireLengthOf(inf, file);
  const fault = willBeMended ? null : await findSeriesFault(file.path);
  if (fault) throw badFile(file.name, fault);
  return { file, suffix, inf };
}

export function openTimeSeries(
  file: InputFile,
  guard: PathGuard,
  options?: SeriesOptions,
): Promise<SeriesInput> {
  return openSeries(file, guard, "dat", "presto_prepdata", options);
}

export function openSpectrum(file: InputFile, guard: PathGuard): Promise<SeriesInput> {
  return openSeries(file, guard, "fft", "presto_realfft");
}

/** The name inside a .inf steers where later programs write, so it always follows the file's. */
export function stageInf(run: Run, inf: Inf, stem: string): Promise<string> {
  if (inf.warning) run.warn(inf.warning);
  return run.files.stage(`${stem}.inf`, formatInf({ ...inf, name: stem }));
}

export function keepInf(run: Run, inf: Inf, stem: string): Promise<string> {
  return run.files.writeArtifact(`${stem}.inf`, formatInf({ ...inf, name: stem }));
}

/** Gives the stem under which PRESTO sees the file and its .inf. */
export async function stageSeries(
  run: Run,
  { file, suffix, inf }: SeriesInput,
  { stem = safeStem(stemOf(file.name)), writable = false }: { stem?: string; writable?: boolean } =
    {},
): Promise<string> {
  run.files[writable ? "copy" : "link"](file.path, `${stem}.${suffix}`);
  await stageInf(run, inf, stem);
  return stem;
}

/** Keeps a series or spectrum, if it is whole and holds real data, with its .inf. */
export async function keepSeries(
  run: Run,
  name: string,
  inf: Inf,
  keptStem: string = stemOf(name),
): Promise<{ file: string; infFile: string }> {
  const path = await run.files.product(name);
  const { size } = await Deno.stat(path);
  const fault = size === 4 * inf.numSamples
    ? await findSeriesFault(path)
    : `has ${size} bytes in place of ${4 * inf.numSamples}`;
  if (fault) throw productError(`PRESTO ended without an error but its ${name} ${fault}`);
  const file = await run.files.keep(name, { as: keptStem + name.slice(stemOf(name).length) });
  return { file, infFile: await keepInf(run, inf, keptStem) };
}

/** For tools that match events by time or spins by frequency, which holds in one observation. */
export function warnIfMixed(run: Run, infs: Inf[]): void {
  const starts = infs.map(({ epochMjd }) => Number(epochMjd));
  const spreadS = SECONDS_PER_DAY * (Math.max(...starts) - Math.min(...starts));
  const frames = new Set(infs.map(({ isBarycentred }) => isBarycentred));
  // A barycentred start moves with the DM, by the delay at the top of the band.
  const slackS = Math.max(
    ...infs.map(({ isBarycentred, radio }) =>
      isBarycentred && radio ? dispersionDelayS(radio.dm, radio.lowChannelMhz, Infinity) : 0
    ),
  );
  if (frames.size <= 1 && spreadS <= 1 + slackS) return;
  run.warn(
    "The files differ in start time or frame, yet are matched as one observation: " +
      "give each observation's files in a call of their own.",
  );
}
