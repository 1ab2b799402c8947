// The last vector of each loop may run past the end of its arrays.

export function widenBytes(bytes: usize, values: usize, count: i32): void {
  for (const end = bytes + count; bytes < end; bytes += 8, values += 32) {
    const wide = v128.load8x8_u(bytes);
    v128.store(values, f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_u(wide)));
    v128.store(values, f32x4.convert_i32x4_s(i32x4.extend_high_i16x8_u(wide)), 16);
  }
}

function copyEntry(table: usize, byte: usize, values: usize, isLong: bool): void {
  const entry = table + (<usize> i32.load8_u(byte) << 5);
  v128.store(values, v128.load(entry));
  if (isLong) v128.store(values, v128.load(entry, 16), 16);
}

/** `table` has eight floats for each byte, of which the first `perByte` are its samples. */
export function lookUpBytes(
  bytes: usize,
  values: usize,
  count: i32,
  table: usize,
  perByte: i32,
): void {
  const step = <usize> 4 * perByte, isLong = perByte > 4;
  for (const end = values + 4 * count; values < end; bytes += 2, values += 2 * step) {
    copyEntry(table, bytes, values, isLong);
    copyEntry(table, bytes + 1, values + step, isLong);
  }
}

/**
 * sums += values * gains + biases, for `count` spectra of which `values` has one every `stride`.
 * With `isReversed`, the last channel of the values is the first of the sums.
 */
export function addScaled(
  values: usize,
  stride: i32,
  gains: usize,
  biases: usize,
  sums: usize,
  numChannels: i32,
  count: i32,
  isReversed: bool,
): void {
  const width = <usize> 4 * numChannels;
  for (let row = 0; row < count; row++, values += 4 * stride, sums += width) {
    let at: usize = 0;
    for (; at + 16 <= width; at += 16) {
      const from = isReversed ? width - 16 - at : at;
      const scaled = f32x4.mul(v128.load(values + from), v128.load(gains + from));
      let four = f32x4.add(scaled, v128.load(biases + from));
      if (isReversed) four = f32x4.shuffle(four, four, 3, 2, 1, 0);
      v128.store(sums + at, f32x4.add(v128.load(sums + at), four));
    }
    for (; at < width; at += 4) {
      const from = isReversed ? width - 4 - at : at;
      const one = f32.load(values + from) * f32.load(gains + from) + f32.load(biases + from);
      f32.store(sums + at, f32.load(sums + at) + one);
    }
  }
}
