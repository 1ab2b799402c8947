import { parseNumber, wordsOf } from "../text.ts";

export interface DedispersionPass {
  lowDm: number;
  dmStep: number;
  downsample: number;
  dmsPerCall: number;
  numCalls: number;
}

/** DDplan.py's table, which has nine columns with subbands and six without. */
export function parseDdplan(stdout: string): DedispersionPass[] {
  const table = stdout.split(/^[ \t]*Low DM.*$/m)[1] ?? "";
  return table.split("\n").flatMap((line) => {
    const cells = wordsOf(line).map((cell) => parseNumber(cell) ?? NaN);
    if (cells.some(Number.isNaN) || (cells.length !== 6 && cells.length !== 9)) return [];
    const [lowDm, , dmStep, downsample] = cells;
    const [dmsPerCall, numCalls] = cells.length === 9 ? [cells[6], cells[7]] : [cells[4], 1];
    return [{ lowDm, dmStep, downsample, dmsPerCall, numCalls }];
  });
}
