// Sum i has its top harmonic at half bin i. `rows` lists a row of power codes for each harmonic.

/** The half bins of a harmonic for eight sums from `first`, less `base`. */
function stepsOf(first: i32, order: i32, shift: i32, base: i32): v128 {
  const half = 1 << shift >> 1;
  const sums = i16x8.add(i16x8(0, 1, 2, 3, 4, 5, 6, 7), i16x8.splat(<i16> first));
  const scaled = i16x8.add(
    i16x8.mul(sums, i16x8.splat(<i16> order)),
    i16x8.splat(<i16> half),
  );
  return i16x8.sub(i16x8.shr_u(scaled, shift), i16x8.splat(<i16> base));
}

/** Adds the odd ones of up to 32 harmonics, saturating, to `count` sums from `first`; both divide by 32. */
export function addOddHarmonics(
  sums: usize,
  first: i32,
  count: i32,
  rows: usize,
  numHarmonics: i32,
): void {
  const shift = ctz(numHarmonics), end = sums + count;
  if (numHarmonics === 1) return memory.copy(sums, load<u32>(rows) + first, count);
  for (let order = 1; order < numHarmonics; order += 2) {
    const stride = 32 * order >> shift, middle = stride >> 1;
    const early = i8x16.narrow_i16x8_u(stepsOf(0, order, shift, 0), stepsOf(8, order, shift, 0));
    const late = i8x16.narrow_i16x8_u(
      stepsOf(16, order, shift, middle),
      stepsOf(24, order, shift, middle),
    );
    let from = load<u32>(rows + 4 * (order - 1)) + (first >> shift) * order;
    for (let at = sums; at < end; at += 32, from += stride) {
      v128.store(at, i8x16.add_sat_u(v128.load(at), i8x16.swizzle(v128.load(from), early)));
      v128.store(
        at,
        i8x16.add_sat_u(v128.load(at, 16), i8x16.swizzle(v128.load(from + middle), late)),
        16,
      );
    }
  }
}

function powerOfSum(index: i32, rows: usize, numHarmonics: i32, powersOfCodes: usize): f32 {
  let power: f32 = 0;
  for (let order = 1; order <= numHarmonics; order++) {
    const halfBin = <u32> (<i64> index * order + (numHarmonics >> 1) >> ctz(numHarmonics));
    power += f32.load(powersOfCodes + 4 * load<u8>(load<u32>(rows + 4 * (order - 1)) + halfBin));
  }
  return power;
}

/** Lists the index and power of each local peak among the sums that reach `least`, and counts them. */
export function listPeaks(
  sums: usize,
  first: i32,
  count: i32,
  rows: usize,
  numHarmonics: i32,
  least: i32,
  powersOfCodes: usize,
  peaks: usize,
): i32 {
  const below = i8x16.splat(<i8> (least - 1));
  let found = 0, previous = -2, previousPower: f32 = 0, isRising = false;
  for (let from = 0; from < count; from += 32) {
    const highest = i8x16.max_u(v128.load(sums + from), v128.load(sums + from, 16));
    if (!v128.any_true(i8x16.sub_sat_u(highest, below))) continue;
    for (let at = from; at < from + 32; at++) {
      if (<i32> load<u8>(sums + at) < least) continue;
      const power = powerOfSum(first + at, rows, numHarmonics, powersOfCodes);
      const isNext = at === previous + 1;
      if (!isNext || power > previousPower) {
        if (!(isNext && isRising)) found++;
        f64.store(peaks + 16 * (found - 1), first + at);
        f64.store(peaks + 16 * (found - 1), power, 8);
      }
      isRising = !isNext || power > previousPower;
      previous = at;
      previousPower = power;
    }
  }
  return found;
}
