import { SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import { BinaryReader } from "../binary_reader.ts";
import { type Inf, parseInf } from "./inf.ts";
import { badFile, parseNumber, readText, rowsOf, wordsOf } from "../text.ts";

const RECORD_BYTES = 88;
// accelsearch prints four digits of a candidate's number.
const LAST_WHOLE_NUMBER = 9999;
const MAX_ACCEL_BYTES = 64 * 2 ** 20;

/** Frequency and its two derivatives at mid-observation, in Fourier bins. */
export interface FourierRecord {
  r: number;
  z: number;
  w: number;
}

export interface AccelCandidate extends FourierRecord {
  number: number;
  /** Allows for the trials of this one spectrum. */
  sigma: number;
  summedPower: number;

  numHarmonics: number;
  frequencyHz: number;
  accelerationMS2: number;
}

export interface AccelFile {
  inf: Inf;
  candidates: AccelCandidate[];
}

export async function readCandRecords(path: string): Promise<FourierRecord[]> {
  const reader = await BinaryReader.open(path, "an accelsearch .cand file", MAX_ACCEL_BYTES);
  reader.require(reader.remainingBytes % RECORD_BYTES === 0, `records have ${RECORD_BYTES} bytes`);
  return Array.from({ length: reader.remainingBytes / RECORD_BYTES }, () => {
    // Each is followed by its error and four bytes of padding.
    const [r, , z, , w] = new Float64Array(reader.take(RECORD_BYTES));
    reader.require(r > 0 && r < 2 ** 40 && Number.isFinite(z), "a frequency is impossible");
    // Without a jerk search PRESTO leaves w unset.
    return { r, z, w: Math.abs(w) < 1e5 ? w : 0 };
  });
}

/** Values look like `37.123(1)` and `7.30(6)x10^3`. */
function parseValueWithError(text: string | undefined): number | null {
  return parseNumber(text?.replace(/\([^()]*\)/, "").replace("x10^", "e"));
}

/** The text table. `records`, from its .cand file, give r and z without the table's rounding. */
function parseAccel(path: string, text: string, records: FourierRecord[]): AccelFile {
  const infAt = text.indexOf(" Data file name");
  if (!/^Cand\s+Sigma\s+Power/m.test(text) || infAt < 0) {
    throw badFile(path, "is no whole accelsearch result: its table or its closing .inf is missing");
  }
  const inf = parseInf(path, text.slice(infAt));
  const lengthS = inf.numSamples * inf.sampleTimeS;
  const isJerk = text.includes("FFT 'w'");
  const rows = text.slice(0, infAt).split("\n").filter((line) => /^\d/.test(line));
  const candidates = rows.map((row, index): AccelCandidate => {
    const cells = wordsOf(row).map(parseValueWithError);
    const cell = (at: number): number => {
      if (typeof cells[at] === "number") return cells[at];
      throw badFile(path, `has no number in column ${at + 1} of candidate ${index + 1}`);
    };
    // Candidates are known by their place, here and in the .cand file.
    if (index < LAST_WHOLE_NUMBER && cell(0) !== index + 1) {
      const remedy = "Give the table as accelsearch wrote it, with no row removed or moved.";
      throw badFile(path, `has candidate ${cell(0)} in the place of ${index + 1}`, remedy);
    }
    const { r, z, w } = records[index] ?? { r: cell(7), z: cell(9), w: isJerk ? cell(10) : 0 };
    if (Math.abs(r - cell(7)) > Math.max(1, 1e-4 * r)) {
      const remedy = "The .cand file is of another search: remove it, or search again.";
      throw badFile(path, `and its .cand file differ in candidate ${index + 1}`, remedy);
    }
    const [frequencyHz, accelerationMS2] = [r / lengthS, z * SPEED_OF_LIGHT_M_S / (r * lengthS)];
    if (!(r > 0) || ![frequencyHz, 1 / frequencyHz, accelerationMS2].every(Number.isFinite)) {
      throw badFile(path, `has no frequency for candidate ${index + 1}`);
    }
    return {
      number: index + 1,
      sigma: cell(1),
      summedPower: cell(2),

      numHarmonics: cell(4),
      r,
      z,
      w: isJerk ? w : 0,
      frequencyHz,
      accelerationMS2,
    };
  });
  return { inf, candidates };
}

export async function readAccel(path: string, candPath?: string): Promise<AccelFile> {
  const records = candPath ? await readCandRecords(candPath) : [];
  return parseAccel(path, await readText(path, MAX_ACCEL_BYTES), records);
}

/** A peak as accelsearch met it, before it weeded out harmonics. */
export interface AccelPeak extends FourierRecord {
  summedPower: number;
  sigma: number;
  numHarmonics: number;
}

/** The .txtcand file: every point that was the best of its neighbourhood when it was reached. */
export async function readAccelPeaks(path: string): Promise<AccelPeak[]> {
  return Array.from(rowsOf(await readText(path, MAX_ACCEL_BYTES)), ({ lineNumber, words }) => {
    const cells = words.map(parseNumber);
    if (cells.length !== 7 || cells.includes(null)) {
      throw badFile(path, `has no seven numbers in line ${lineNumber}`);
    }
    const [summedPower, sigma, numHarmonics, r, , z, w] = cells as number[];
    return { summedPower, sigma, numHarmonics, r, z, w };
  });
}
