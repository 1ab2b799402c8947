/** `values[from]` to `values[from + length]`, whose first belongs at index `at` of a sum. */
export interface ShiftedRow {
  from: number;
  length: number;
  at: number;
}

function addOne(
  sum: Float32Array,
  values: Float32Array,
  row: ShiftedRow,
  low: number,
  high: number,
): void {
  const shift = row.from - row.at | 0;
  const end = Math.min(high, row.at + row.length) | 0;
  for (let at = Math.max(low, row.at) | 0; at < end; at++) sum[at] += values[at + shift];
}

function addFour(
  sum: Float32Array,
  values: Float32Array,
  rows: ShiftedRow[],
  low: number,
  high: number,
): void {
  const a = rows[0].from - rows[0].at | 0, b = rows[1].from - rows[1].at | 0;
  const c = rows[2].from - rows[2].at | 0, d = rows[3].from - rows[3].at | 0;
  for (let at = low | 0, end = high | 0; at < end; at++) {
    sum[at] += values[at + a] + values[at + b] + (values[at + c] + values[at + d]);
  }
}

/** Adds rows to a sum, each in its place; what falls outside is dropped. Dedispersion's inner loop. */
export function addShiftedRows(sum: Float32Array, values: Float32Array, rows: ShiftedRow[]): void {
  for (let first = 0; first < rows.length; first += 4) {
    const four = rows.slice(first, first + 4);
    let low = 0, high = sum.length;
    for (const { at, length } of four) {
      low = Math.max(low, at);
      high = Math.min(high, at + length);
    }
    // Where four rows overlap they are added at once, which is twice as fast.
    if (four.length === 4 && low < high) addFour(sum, values, four, low, high);
    else low = high = 0;
    for (const row of four) {
      addOne(sum, values, row, 0, low);
      addOne(sum, values, row, high, sum.length);
    }
  }
}
