import { median, quantile, robustSigma } from "../../signal/statistics/robust.ts";
import { COLOUR_LEVELS } from "./colour_maps.ts";
import { type Range, rangeOf } from "./numbers.ts";
import { blankPicture, type Picture } from "./picture.ts";
import type { Box } from "./svg.ts";

const NO_DATA_COLOUR = Uint8ClampedArray.of(200, 204, 209);
// Finer cells could not be seen, and their noise would not fit the size limit.
const LEAST_CELL_PIXELS = 2;

const [LEAST_SIGMAS, MOST_SIGMAS] = [4, 10];

/** From the bottom up. NaN stands for no data. */
export type Rows = ArrayLike<number>[];

export interface Raster {
  rows: Rows;
  /** Neighbouring rows are averaged until there are no more than these. */
  maxRows?: number;

  /** The values that the colours cover; by default, the noise and what is to be seen above it. */
  range?: Range;
  /** The level of what is to be seen. Anything brighter, such as interference, is clipped. */
  peak?: number;
}

function coarsen(rows: Rows, rowsPerCell: number, columnsPerCell: number): Float32Array[] {
  return Array.from({ length: Math.ceil(rows.length / rowsPerCell) }, (_, y) => {
    const sums = new Float32Array(Math.ceil(rows[0].length / columnsPerCell));
    const counts = new Float32Array(sums.length);
    for (const row of rows.slice(y * rowsPerCell, (y + 1) * rowsPerCell)) {
      for (let at = 0; at < row.length; at++) {
        if (Number.isNaN(row[at])) continue;
        sums[Math.floor(at / columnsPerCell)] += row[at];
        counts[Math.floor(at / columnsPerCell)]++;
      }
    }
    return sums.map((sum, x) => sum / counts[x]);
  });
}

/** By the bulk of the cells, so that interference cannot take the colours however bright it is. */
function noiseRange(rows: Float32Array[], peak = -Infinity): Range {
  const values = rows.flatMap((row) => [...row.filter(Number.isFinite)]);
  const [middle, sigma] = [median(values), robustSigma(values)];
  if (!(sigma > 0)) return rangeOf(values, 0);
  const bright = Math.min(quantile(values, 0.999), middle + MOST_SIGMAS * sigma);
  return [
    middle - 2 * sigma,
    Math.max(middle + LEAST_SIGMAS * sigma, peak > -Infinity ? peak : bright),
  ];
}

/** Also gives the range of values that the colours cover. */
export function paint(
  box: Box,
  raster: Raster,
  colours: Uint8ClampedArray,
): { picture: Picture; range: Range } {
  const [numRows, numColumns] = [raster.rows.length, raster.rows[0].length];
  const perCell = (count: number, pixels: number, most = Infinity): number =>
    Math.ceil(count / Math.min(most, pixels / LEAST_CELL_PIXELS));
  const rowsPerCell = perCell(numRows, box.height, raster.maxRows);
  const columnsPerCell = perCell(numColumns, box.width);
  const rows = coarsen(raster.rows, rowsPerCell, columnsPerCell);
  const [low, high] = raster.range ?? noiseRange(rows, raster.peak);
  const lines = rows.map((row) => {
    const line = new Uint8Array(3 * box.width);
    for (let x = 0; x < box.width; x++) {
      const value = row[Math.floor((x + 0.5) / box.width * numColumns / columnsPerCell)];
      const share = Math.max(0, Math.min(1, (value - low) / (high - low)));
      const level = Math.round((COLOUR_LEVELS - 1) * share);
      const source = Number.isNaN(level) ? NO_DATA_COLOUR : colours;
      for (let part = 0; part < 3; part++) line[3 * x + part] = source[3 * (level || 0) + part];
    }
    return line;
  });
  const picture = blankPicture(box.width, box.height);
  for (let y = 0; y < box.height; y++) {
    const line = lines[Math.floor((y + 0.5) / box.height * numRows / rowsPerCell)];
    picture.data.set(line, 3 * (box.height - 1 - y) * box.width);
  }
  return { picture, range: [low, high] };
}
