import { resampleSpectra } from "../../signal/interference/filler.ts";
import { type FitsColumn, readFloatCell } from "./fits.ts";
import {
  type Calibration,
  type SampleCoding,
  type SpectrumLayout,
  toTotalIntensity,
} from "./decoding.ts";
import { readValues } from "./samples.ts";
import type { Spectra } from "../recording.ts";

/** A larger gain or bias would overflow a 32-bit float, so it blanks its channel as a NaN does. */
const MAX_CALIBRATION = 1e30;

export interface SubintTable extends SpectrumLayout {
  dataOffset: number;
  rowBytes: number;
  numRows: number;
  rowSamples: number;
  rowSeconds: number;
  columns: Map<string, FitsColumn>;
  coding: SampleCoding;
  zeroOffset: number;
  /** The time of the first row's centre, if rows are missing and so must be looked up by time. */
  gapsFromS: number | null;
}

export function readRowCell(
  file: Deno.FsFile,
  table: SubintTable,
  row: number,
  name: string,
): Promise<Float64Array> {
  const count = table.numChannels * table.numPolarisations;
  return readFloatCell(
    file,
    table.dataOffset + row * table.rowBytes,
    table.columns.get(name),
    count,
  );
}

/** The row at a place in time, or for a missing one the row before it. */
async function findRow(
  file: Deno.FsFile,
  table: SubintTable,
  place: number,
): Promise<{ row: number; isMissing: boolean }> {
  if (table.gapsFromS === null) return { row: place, isMissing: false };
  let [low, high, lowPlace] = [0, table.numRows - 1, 0];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    const [centreS] = await readRowCell(file, table, middle, "OFFS_SUB");
    const middlePlace = Math.round((centreS - table.gapsFromS) / table.rowSeconds);
    if (middlePlace <= place) [low, lowPlace] = [middle, middlePlace];
    else high = middle - 1;
  }
  return { row: low, isMissing: lowPlace !== place };
}

/** value = ((stored - zero offset) * scale + offset) * weight, as gain and bias per column. */
async function readCalibration(
  file: Deno.FsFile,
  table: SubintTable,
  row: number,
): Promise<Calibration & { row: number }> {
  const scales = await readRowCell(file, table, row, "DAT_SCL");
  const offsets = await readRowCell(file, table, row, "DAT_OFFS");
  const weights = await readRowCell(file, table, row, "DAT_WTS");
  const width = table.numChannels * table.numPolarisations;
  const [gains, biases] = [new Float32Array(width), new Float32Array(width)];
  for (let at = 0; at < width; at++) {
    // Some writers give one scale per channel, for all polarisations.
    const channel = at % table.numChannels;
    const [scale, weight] = [scales[at] ?? scales[channel] ?? 1, weights[channel] ?? 1];
    const bias = ((offsets[at] ?? offsets[channel] ?? 0) - table.zeroOffset * scale) * weight;
    const isUsable = Math.abs(bias) < MAX_CALIBRATION && Math.abs(scale * weight) < MAX_CALIBRATION;
    if (isUsable) [gains[at], biases[at]] = [scale * weight, bias];
  }
  return { row, gains, biases };
}

/** Spectra of one row as they are stored, before scales and offsets. */
export function readStoredInRow(
  { file, path }: { file: Deno.FsFile; path: string },
  table: SubintTable,
  row: number,
  first: number,
  count: number,
): Promise<Float32Array> {
  const width = table.numChannels * table.numPolarisations;
  const offset = table.dataOffset + row * table.rowBytes + table.columns.get("DATA")!.offset;
  return readValues({ file, path, offset }, first * width, count * width, table.coding);
}

export async function openPsrfitsSpectra(path: string, table: SubintTable): Promise<Spectra> {
  const file = await Deno.open(path);
  const { numChannels, rowSamples } = table;
  let calibration: Calibration & { row: number } | undefined;

  async function readInRow(row: number, first: number, count: number): Promise<Float32Array> {
    const values = await readStoredInRow({ file, path }, table, row, first, count);
    if (calibration?.row !== row) calibration = await readCalibration(file, table, row);
    return toTotalIntensity(values, table, calibration);
  }

  async function read(firstSample: number, count: number): Promise<Float32Array> {
    let spectra: Float32Array | undefined;
    for (let done = 0; done < count;) {
      const place = Math.floor((firstSample + done) / rowSamples);
      const first = (firstSample + done) % rowSamples;
      const length = Math.min(rowSamples - first, count - done);
      const { row, isMissing } = await findRow(file, table, place);
      const values = isMissing
        ? resampleSpectra(
          await readInRow(row, 0, rowSamples),
          numChannels,
          length,
          firstSample + done,
        )
        : await readInRow(row, first, length);
      if (length === count) return values;
      (spectra ??= new Float32Array(count * numChannels)).set(values, done * numChannels);
      done += length;
    }
    return spectra ?? new Float32Array();
  }
  return { read, [Symbol.dispose]: () => file.close() };
}
