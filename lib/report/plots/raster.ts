import { COLOUR_LEVELS } from "./colour_maps.ts";
import type { Range } from "./numbers.ts";
import type { Picture } from "./picture.ts";
import type { Box } from "./svg.ts";

const NO_DATA_COLOUR = Uint8ClampedArray.of(200, 204, 209);
// Finer cells could not be seen, and their noise would not fit the size limit.
const LEAST_CELL_PIXELS = 2;

/** From the bottom up. NaN stands for no data. */
export type Rows = ArrayLike<number>[];

/** The cells, of `count`, that piece `at` of `pieces` covers. */
function span(at: number, pieces: number, count: number): Range {
  return [Math.floor(at * count / pieces), Math.floor((at + 1) * count / pieces)];
}

/** Averages neighbouring cells, so that none is dropped. */
export function coarsen(rows: Rows, maxRows: number, maxColumns: number): Float32Array[] {
  const numRows = Math.min(rows.length, Math.floor(maxRows));
  const numColumns = Math.min(rows[0].length, Math.floor(maxColumns));
  return Array.from({ length: numRows }, (_, y) => {
    const members = rows.slice(...span(y, numRows, rows.length));
    return new Float32Array(numColumns).map((_, x) => {
      const [first, end] = span(x, numColumns, rows[0].length);
      let sum = 0, count = 0;
      for (const row of members) {
        for (let at = first; at < end; at++) {
          if (Number.isNaN(row[at])) continue;
          sum += row[at];
          count++;
        }
      }
      return sum / count;
    });
  });
}

/** A few wild cells must not take all the colours. */
function robustRange(rows: Float32Array[]): Range {
  const all = new Float32Array(rows.length * rows[0].length);
  for (const [at, row] of rows.entries()) all.set(row, at * row.length);
  const sorted = all.filter(Number.isFinite).sort();
  const at = (share: number): number => sorted[Math.round(share * (sorted.length - 1))] ?? 0;
  return at(0.998) > at(0.02) ? [at(0.02), at(0.998)] : [at(0), at(1) > at(0) ? at(1) : at(0) + 1];
}

/** Gives the range of values that the colours cover. */
export function paintRows(
  picture: Picture,
  box: Box,
  allRows: Rows,
  colours: Uint8ClampedArray,
  range?: Range,
): Range {
  const rows = coarsen(allRows, box.height / LEAST_CELL_PIXELS, box.width / LEAST_CELL_PIXELS);
  const [low, high] = range ?? robustRange(rows);
  const line = new Uint8Array(3 * box.width);
  for (const [index, row] of rows.entries()) {
    for (let x = 0; x < box.width; x++) {
      const share = (row[Math.floor((x + 0.5) * row.length / box.width)] - low) / (high - low);
      const level = Math.round((COLOUR_LEVELS - 1) * Math.max(0, Math.min(1, share)));
      const source = Number.isNaN(level) ? NO_DATA_COLOUR : colours;
      for (let part = 0; part < 3; part++) line[3 * x + part] = source[3 * (level || 0) + part];
    }
    const [first, end] = span(index, rows.length, box.height);
    for (let y = first; y < end; y++) {
      picture.data.set(line, 3 * ((box.y + box.height - 1 - y) * picture.width + box.x));
    }
  }
  return [low, high];
}

/** Rows of zeros are masked or dead; they are shown as holding no data. */
export function blankDeadRows(rows: (Float32Array | Float64Array)[]): Rows {
  return rows.map((row) => row.some(Boolean) ? row : row.map(() => NaN));
}
