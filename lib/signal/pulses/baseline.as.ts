function sumOfLanes(lanes: v128): f64 {
  return <f64> f32x4.extract_lane(lanes, 0) + f32x4.extract_lane(lanes, 1) +
    f32x4.extract_lane(lanes, 2) + f32x4.extract_lane(lanes, 3);
}

/** The mean of each of `count` equal chunks, and the mean size of the steps between its samples. */
export function measureChunks(
  series: usize,
  length: i32,
  count: i32,
  means: usize,
  steps: usize,
): void {
  for (let chunk = 0; chunk < count; chunk++) {
    const from = <usize> (<i64> chunk * length / count);
    const to = <usize> (<i64> (chunk + 1) * length / count);
    let at = series + 4 * from;
    const last = series + 4 * (to - 1);
    // Summing offsets from the first sample keeps a high level from costing precision.
    const first = f32.load(at), origin = f32x4.splat(first);
    let sums = f32x4.splat(0), sizes = sums;
    for (; at + 16 <= last; at += 16) {
      const next = v128.load(at, 4);
      sums = f32x4.add(sums, f32x4.sub(next, origin));
      sizes = f32x4.add(sizes, f32x4.abs(f32x4.sub(next, v128.load(at))));
    }
    let sum = sumOfLanes(sums), size = sumOfLanes(sizes);
    for (; at < last; at += 4) {
      sum += f32.load(at, 4) - first;
      size += abs(f32.load(at, 4) - f32.load(at));
    }
    f64.store(means + 8 * chunk, sum / <f64> (to - from) + first);
    f64.store(steps + 8 * chunk, size / max(1, <f64> (to - from - 1)));
  }
}

/** flat[i] = (series[i] - level - slope * i) * gain */
export function removeRamp(
  series: usize,
  flat: usize,
  count: i32,
  level: f32,
  slope: f32,
  gain: f32,
): void {
  const levels = f32x4.splat(level), slopes = f32x4.splat(slope), gains = f32x4.splat(gain);
  const four = f32x4.splat(4);
  let at = 0, places = f32x4(0, 1, 2, 3);
  for (; at + 4 <= count; at += 4, places = f32x4.add(places, four)) {
    const offsets = f32x4.sub(v128.load(series + 4 * at), levels);
    v128.store(flat + 4 * at, f32x4.mul(f32x4.sub(offsets, f32x4.mul(slopes, places)), gains));
  }
  for (; at < count; at++) {
    f32.store(flat + 4 * at, (f32.load(series + 4 * at) - level - slope * <f32> at) * gain);
  }
}
