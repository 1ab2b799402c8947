// Spectra follow one another without padding. The last vector of each runs on into the next one, and
// what it yields there is ignored or overwritten.

/** Whether every value is a number whose size is under `limit`. */
export function areAllUnder(values: usize, count: i32, limit: f32): bool {
  const limits = f32x4.splat(limit);
  let at = 0, fine = i32x4.splat(-1);
  for (; at + 4 <= count; at += 4) {
    fine = v128.and(fine, f32x4.lt(f32x4.abs(v128.load(values + 4 * at)), limits));
  }
  for (; at < count; at++) if (!(abs(f32.load(values + 4 * at)) < limit)) return false;
  return i32x4.all_true(fine);
}

/**
 * For each four channels, `sums` holds five vectors: an origin, the spectrum before, and the sums of
 * offsets from the origin, of their squares, and of the squares of the steps between spectra.
 */
export function accumulate(spectra: usize, count: i32, numChannels: i32, sums: usize): void {
  const stride = <usize> 4 * numChannels;
  for (let row = 0; row < count; row += 8) {
    const rowsEnd = spectra + stride * min(count, row + 8);
    for (let column: usize = 0, at = sums; column < stride; column += 16, at += 80) {
      const origin = v128.load(at);
      let before = v128.load(at, 16), offsets = v128.load(at, 32);
      let squares = v128.load(at, 48), steps = v128.load(at, 64);
      for (let from = spectra + stride * row; from < rowsEnd; from += stride) {
        const value = v128.load(from + column);
        const offset = f32x4.sub(value, origin), step = f32x4.sub(value, before);
        offsets = f32x4.add(offsets, offset);
        squares = f32x4.add(squares, f32x4.mul(offset, offset));
        steps = f32x4.add(steps, f32x4.mul(step, step));
        before = value;
      }
      v128.store(at, before, 16);
      v128.store(at, offsets, 32);
      v128.store(at, squares, 48);
      v128.store(at, steps, 64);
    }
  }
}

/** Eight counts. A bias holds 1.5 * 2^23, which leaves the rounded sum in the float's low bits. */
function counted(values: usize, scales: usize, dithers: usize, magic: v128): v128 {
  const low = f32x4.add(f32x4.mul(v128.load(values), v128.load(scales)), v128.load(scales, 16));
  const high = f32x4.add(
    f32x4.mul(v128.load(values, 16), v128.load(scales, 32)),
    v128.load(scales, 48),
  );
  const fine = i16x8.narrow_i32x4_s(i32x4.sub(low, magic), i32x4.sub(high, magic));
  return i16x8.shr_s(i16x8.add_sat_s(fine, v128.load(dithers)), 7);
}

/**
 * counts = (value * gain + bias + dither) / 128, rounded down and clipped to a byte. For each four
 * channels, `scales` holds a vector of gains and one of biases. Each spectrum takes its 16-bit dithers
 * from a place under 4096 that its number fixes.
 */
export function requantise(
  spectra: usize,
  counts: usize,
  count: i32,
  numChannels: i32,
  scales: usize,
  dithers: usize,
  firstSample: u32,
): void {
  const magic = i32x4.splat(0x4b400000);
  for (let row = 0; row < count; row++, spectra += 4 * numChannels, counts += numChannels) {
    let hash = (firstSample + row) * 0x9e3779b1;
    hash = (hash ^ hash >>> 15) * 0x85ebca6b;
    let from = spectra, scale = scales, dither = dithers + 2 * <usize> (hash >>> 20);
    for (let to = counts, end = counts + numChannels; to < end; to += 16) {
      const low = counted(from, scale, dither, magic);
      v128.store(to, i8x16.narrow_i16x8_u(low, counted(from + 32, scale + 64, dither + 16, magic)));
      from += 64;
      scale += 128;
      dither += 32;
    }
  }
}

/** The biases in `scales` become biases + slopes * place. `ramps` has a vector of each in turn. */
export function moveBiases(scales: usize, ramps: usize, numChannels: i32, place: f32): void {
  const places = f32x4.splat(place), magic = f32x4.splat(12582912);
  for (let at: usize = 0; at < <usize> 8 * numChannels; at += 32) {
    const bias = f32x4.add(v128.load(ramps + at), f32x4.mul(v128.load(ramps + at, 16), places));
    v128.store(scales + at, f32x4.add(bias, magic), 16);
  }
}

/** sums[i] = the sum of `width` neighbouring bytes, over the spectra from i * factor to the next. */
export function sumSubband(
  counts: usize,
  numChannels: i32,
  width: i32,
  factor: i32,
  sums: usize,
  numSums: i32,
): void {
  const whole = width & ~15;
  const places = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const rest = i8x16.lt_s(places, i8x16.splat(<i8> (width & 15)));
  for (let at = 0; at < numSums; at++) {
    let lanes = i32x4.splat(0);
    for (let row = 0; row < factor; row++, counts += numChannels) {
      for (let channel = 0; channel < width; channel += 16) {
        let bytes = v128.load(counts + channel);
        if (channel === whole) bytes = v128.and(bytes, rest);
        lanes = i32x4.add(
          lanes,
          i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(bytes)),
        );
      }
    }
    const sum = i32x4.extract_lane(lanes, 0) + i32x4.extract_lane(lanes, 1) +
      i32x4.extract_lane(lanes, 2) + i32x4.extract_lane(lanes, 3);
    f32.store(sums + 4 * at, <f32> sum);
  }
}
