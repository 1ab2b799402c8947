import type { FitsUnit } from "./fits.ts";
import { readRowCell, type SubintTable } from "./psrfits_spectra.ts";

/** Of a row; it allows for times that are stored rounded. */
const SLACK = 0.01;

/** Counted in rows from the observation's start. */
interface RowPlaces {
  first: number;
  /** With those that are missing. */
  count: number;
  firstCentreS: number;
  /** Whether PRESTO puts the rows in the same places. */
  isOnGrid: boolean;
  warnings: string[];
}

/** OFFS_SUB should give a row's middle, and NSUBOFFS how many rows lie before the file. */
function settleFirstRow(place: number, rowsBefore: number): { first: number; doubt?: string } {
  const nearest = Math.round(place);
  const offRows = Math.abs(place - nearest);
  if (offRows > 0.5 - SLACK) {
    const isStart = place < 0 || rowsBefore === Math.ceil(place);
    return {
      first: Math.round(place + (isStart ? 0.5 : -0.5)) || 0,
      doubt: `OFFS_SUB is taken for the ${
        isStart ? "start" : "end"
      } of each row, since it is not the middle.`,
    };
  }
  if (offRows > SLACK) {
    const doubt = `OFFS_SUB is ${offRows.toFixed(2)} of a row off the rows' middles: ` +
      "the start time may be wrong by as much.";
    return { first: nearest, doubt };
  }
  // Many writers leave NSUBOFFS at 0.
  if (rowsBefore === 0 || rowsBefore === nearest) return { first: nearest };
  const doubt = `The start time follows OFFS_SUB, which puts ${nearest} rows before this file, ` +
    `where NSUBOFFS has ${rowsBefore}.`;
  return { first: nearest, doubt };
}

/** Where the rows lie in time. */
export async function placeRows(
  file: Deno.FsFile,
  table: SubintTable,
  subint: FitsUnit,
): Promise<RowPlaces> {
  const { numRows, rowSeconds, rowSamples } = table;
  const [firstCentreS = 0] = await readRowCell(file, table, 0, "OFFS_SUB");
  const [lastCentreS = 0] = await readRowCell(file, table, numRows - 1, "OFFS_SUB");
  const [statedS = 0] = await readRowCell(file, table, 0, "TSUBINT");
  const rowsBefore = subint.number("NSUBOFFS") ?? 0;
  const warnings: string[] = [];
  if (statedS > 0 && Math.abs(statedS / rowSeconds - 1) > SLACK) {
    warnings.push(
      `A row lasts ${rowSeconds.toPrecision(6)} s by TBIN and NSBLK, which are used, but ` +
        `${statedS.toPrecision(6)} s by TSUBINT. If TBIN is wrong, so are all periods and DMs.`,
    );
  }
  const count = Math.round((lastCentreS - firstCentreS) / rowSeconds) + 1;
  // Writers that do not fill OFFS_SUB leave zeros or nonsense; then rows are taken as contiguous.
  if (!(firstCentreS >= 0 && lastCentreS > 0 && count >= numRows && count <= 2 * numRows)) {
    return { first: rowsBefore, count: numRows, firstCentreS, isOnGrid: false, warnings };
  }
  const [firstPlace, lastPlace] = [firstCentreS, lastCentreS].map((s) => s / rowSeconds - 0.5);
  const { first, doubt } = settleFirstRow(firstPlace, rowsBefore);
  if (doubt) warnings.push(doubt);
  if (count > numRows) warnings.push(`${count - numRows} missing rows are filled in.`);
  // PRESTO cuts the first row's place to a whole number, and pads wherever a row is a sample late.
  const isOnGrid = table.columns.get("OFFS_SUB")?.type === "D" &&
    Math.trunc(firstPlace + 1e-7) === first &&
    [firstPlace, lastPlace].every((at) => Math.abs(at - Math.round(at)) * rowSamples < 0.4);
  return { first, count, firstCentreS, isOnGrid, warnings };
}
