// Samples are 16-bit integers, eight to a vector, and sums saturate. Loops take four vectors at a
// time, so rows are `stride` bytes apart, which leaves that many spare after each.

function addVectors(out: usize, one: usize, other: usize): v128 {
  const sum = i16x8.add_sat_s(v128.load(one), v128.load(other));
  v128.store(out, sum);
  return sum;
}

/** Gives the greatest sum in each lane. `out` may be `one`, if `other` does not lie before it. */
function addRows(out: usize, one: usize, other: usize, bytes: usize): v128 {
  let most = i16x8.splat(0);
  for (const end = out + bytes; out < end; out += 64, one += 64, other += 64) {
    const first = addVectors(out, one, other);
    const second = addVectors(out + 16, one + 16, other + 16);
    const third = addVectors(out + 32, one + 32, other + 32);
    const fourth = addVectors(out + 48, one + 48, other + 48);
    most = i16x8.max_s(most, i16x8.max_s(i16x8.max_s(first, second), i16x8.max_s(third, fourth)));
  }
  return most;
}

/** Row s of `out` becomes the sum of two or more turns, each moved earlier by its share of s bins. */
export function foldTurns(
  series: usize,
  turns: i32,
  bins: i32,
  stride: usize,
  out: usize,
  scratch: usize,
): void {
  const early = turns >> 1, late = turns - early, lateSeries = series + 2 * early * bins;
  const earlyRows = early > 1 ? scratch : series;
  const lateRows = late > 1 ? scratch + early * stride : lateSeries;
  if (early > 1) foldTurns(series, early, bins, stride, earlyRows, out);
  if (late > 1) foldTurns(lateSeries, late, bins, stride, lateRows, out);
  const share = 1.0 / (turns - 1);
  for (let drift = 0; drift < turns; drift++, out += stride) {
    const earlyDrift = <i32> (share * drift * (early - 1) + 0.5);
    const lateDrift = <i32> (share * drift * (late - 1) + 0.5);
    const one = earlyRows + earlyDrift * stride, other = lateRows + lateDrift * stride;
    const shift = drift - lateDrift;
    const moved = <usize> (2 * (shift < bins ? shift : shift % bins)), kept = 2 * bins - moved;
    addRows(out, one, other + moved, kept);
    addRows(out + kept, one + kept, other, moved);
  }
}

/** Repeats the start of a row after its end, for `beyond` bytes and a round of the loops. */
function wrap(row: usize, bytes: usize, beyond: usize): void {
  for (let at: usize = 0; at < beyond + 64; at += 16) {
    v128.store(row + bytes + at, v128.load(row + at));
  }
}

/** Each row's best boxcar of 1, 2, 4... bins, times that width's scale. `work` holds two rows. */
export function bestBoxcars(
  rows: usize,
  count: i32,
  bins: i32,
  stride: usize,
  scales: usize,
  numWidths: i32,
  work: usize,
  best: usize,
): void {
  const bytes = <usize> (2 * bins);
  for (let row = 0; row < count; row++, rows += stride) {
    let most = i16x8.splat(0);
    wrap(rows, bytes, 0);
    for (let at: usize = 0; at < bytes; at += 16) {
      const values = v128.load(rows + at);
      v128.store(work + at, values);
      most = i16x8.max_s(most, values);
    }
    most = i16x8.q15mulr_sat_s(most, v128.load16_splat(scales));
    for (let level = 1; level < numWidths; level++) {
      wrap(work, bytes, 1 << level);
      const sums = addRows(work, work, work + (1 << level), bytes);
      most = i16x8.max_s(most, i16x8.q15mulr_sat_s(sums, v128.load16_splat(scales + 2 * level)));
    }
    most = i16x8.max_s(most, v128.shuffle<i64>(most, most, 1, 0));
    most = i16x8.max_s(most, i64x2.shr_u(most, 32));
    most = i16x8.max_s(most, i32x4.shr_u(most, 16));
    v128.store16_lane(best + 2 * row, most, 0);
  }
}
