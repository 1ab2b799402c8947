/** The mean of those powers of `count` bins that are at most `limit`. */
export function clippedMeanPower(bins: usize, count: i32, limit: f32): f64 {
  const limits = f32x4.splat(limit), end = bins + 8 * count;
  let sums = f32x4.splat(0), counts = i32x4.splat(0);
  for (; bins + 32 <= end; bins += 32) {
    const a = v128.load(bins), b = v128.load(bins, 16);
    const re = v128.shuffle<f32>(a, b, 0, 2, 4, 6), im = v128.shuffle<f32>(a, b, 1, 3, 5, 7);
    const powers = f32x4.add(f32x4.mul(re, re), f32x4.mul(im, im));
    const isNoise = f32x4.le(powers, limits);
    sums = f32x4.add(sums, v128.and(powers, isNoise));
    counts = i32x4.sub(counts, isNoise);
  }
  let sum = <f64> f32x4.extract_lane(sums, 0) + f32x4.extract_lane(sums, 1) +
    f32x4.extract_lane(sums, 2) + f32x4.extract_lane(sums, 3);
  let kept = i32x4.extract_lane(counts, 0) + i32x4.extract_lane(counts, 1) +
    i32x4.extract_lane(counts, 2) + i32x4.extract_lane(counts, 3);
  for (; bins < end; bins += 8) {
    const power = f32.load(bins) * f32.load(bins) + f32.load(bins, 4) * f32.load(bins, 4);
    if (power > limit) continue;
    sum += power;
    kept++;
  }
  return sum / kept;
}

export function scale(values: usize, count: i32, factor: f32): void {
  const factors = f32x4.splat(factor), end = values + 4 * count;
  for (; values + 16 <= end; values += 16) {
    v128.store(values, f32x4.mul(v128.load(values), factors));
  }
  for (; values < end; values += 4) f32.store(values, f32.load(values) * factor);
}
