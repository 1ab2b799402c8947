import { basename } from "path";
import { CodedError, quote } from "../../errors.ts";
import { readHead } from "../../files.ts";
import { resampleSpectra } from "../../signal/interference/filler.ts";
import { isGzip } from "../gzip.ts";
import { findRawFormat } from "./formats.ts";
import { separationDeg } from "../../observation/sky.ts";
import { badFile } from "../text.ts";
import { secondsBetween } from "../../observation/epoch.ts";
import type { Recording, Spectra } from "../recording.ts";

const FILLER_SOURCE_VALUES = 2 ** 22;
const SAME_POINTING_DEG = 0.1;
const SETUP_KEYS = [
  "numChannels",
  "topChannelMhz",
  "channelWidthMhz",
  "sampleTimeS",
  "bitsPerSample",
] as const;

export async function isRawData(path: string): Promise<boolean> {
  return findRawFormat(await readHead(path, 16)) !== undefined;
}

/** The format is told by content, never by suffix. A SIGPROC file may have no samples. */
export async function readRawHeader(path: string): Promise<Recording> {
  const head = await readHead(path, 16), format = findRawFormat(head);
  if (format) return await format.read(path);
  if (isGzip(head)) throw badFile(path, "is compressed", "Unpack it first, with gunzip.");
  if (head.length > 0) throw badFile(path, "is neither SIGPROC filterbank nor PSRFITS");
  throw badFile(path, "is empty", "If it is a cloud placeholder, download it first.");
}

export async function readObservation(path: string): Promise<Recording> {
  const observation = await readRawHeader(path);
  if (observation.numSamples === 0) throw badFile(path, "holds a header but no samples");
  return observation;
}

/** Noise like the end of the data, for a gap or for padding. `seed` makes it repeatable. */
export async function readFiller(
  spectra: Spectra,
  { numSamples, numChannels }: Recording,
  count: number,
  seed: number,
): Promise<Float32Array> {
  const sourceSamples = Math.min(numSamples, 8192, Math.ceil(FILLER_SOURCE_VALUES / numChannels));
  const source = await spectra.read(numSamples - sourceSamples, sourceSamples);
  return resampleSpectra(source, numChannels, count, seed);
}

function notOneObservation(part: Recording, cause: string): CodedError {
  const remedy = "Give only consecutive parts of one observation, or search the files one by one.";
  return new CodedError(
    "NOT_ONE_OBSERVATION",
    `${quote(basename(part.files[0]))} ${cause}`,
    remedy,
  );
}

function checkSameSetup(first: Recording, part: Recording): void {
  const isNear = (a: number, b: number): boolean => Math.abs(a - b) <= 1e-6 * Math.abs(a);
  if (part.format !== first.format || !SETUP_KEYS.every((key) => isNear(first[key], part[key]))) {
    throw notOneObservation(part, "differs from the first part in format, band or sampling");
  }
  if (part.frame !== first.frame) {
    throw notOneObservation(part, `is ${part.frame}, and the first part is not`);
  }
  const [here, there] = [first.position, part.position];
  if (here && there && separationDeg(here, there) > SAME_POINTING_DEG) {
    throw notOneObservation(part, "points elsewhere than the first part");
  }
}

/** One observation recorded in several files, given in any order. Small gaps are filled with noise. */
export function joinObservations(unsorted: Recording[]): Recording {
  const parts = unsorted.toSorted((a, b) => secondsBetween(b.start, a.start));
  const [first] = parts;
  if (parts.length === 1) return first;
  const recorded = parts.reduce((sum, part) => sum + part.numSamples, 0);
  // An MJD in a double is good to about a microsecond, and writers round it further.
  const slack = Math.max(1, 1e-5 / first.sampleTimeS);
  const starts: number[] = [];
  let end = 0;
  let isSeamless = true;
  for (const part of parts) {
    checkSameSetup(first, part);
    const gap = secondsBetween(first.start, part.start) / first.sampleTimeS - end;
    const seconds = Math.abs(gap * first.sampleTimeS).toPrecision(4);
    if (gap < -slack) throw notOneObservation(part, `overlaps the part before it by ${seconds} s`);
    if (gap > recorded / 4) {
      throw notOneObservation(part, `starts ${seconds} s after the part before it`);
    }
    isSeamless &&= Math.abs(gap) < 0.4 && SETUP_KEYS.every((key) => part[key] === first[key]);
    starts.push(end + (gap > slack ? Math.round(gap) : 0));
    end = starts[starts.length - 1] + part.numSamples;
  }

  async function read(firstSample: number, count: number): Promise<Float32Array> {
    const joined = new Float32Array(count * first.numChannels);
    for (let at = firstSample; at < firstSample + count;) {
      const index = starts.findLastIndex((start) => start <= at);
      const [part, left] = [parts[index], starts[index] + parts[index].numSamples - at];
      const length = Math.min(
        firstSample + count - at,
        left > 0 ? left : (starts[index + 1] ?? Infinity) - at,
      );
      using spectra = await part.open();
      const values = left > 0
        ? spectra.read(at - starts[index], length)
        : readFiller(spectra, part, length, at);
      joined.set(await values, (at - firstSample) * first.numChannels);
      at += length;
    }
    return joined;
  }

  const gapS = ((end - recorded) * first.sampleTimeS).toPrecision(3);
  return {
    ...first,
    parts,
    files: parts.flatMap((part) => part.files),
    numSamples: end,
    prestoFaults: [
      ...new Set(parts.flatMap((part) => part.prestoFaults)),
      // It would fill the gaps with zeros, or stop at the least difference between the headers.
      ...isSeamless ? [] : ["its files do not join exactly"],
    ],
    warnings: [
      ...parts.flatMap((part) => part.warnings),
      ...end > recorded ? [`Gaps of ${gapS} s between the files are filled in.`] : [],
    ],
    open: () => Promise.resolve({ read, [Symbol.dispose]: () => {} }),
  };
}
