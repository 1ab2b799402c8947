function boxcarAt(at: usize, width: i32): f32 {
  let sum = f32.load(at);
  for (let next = 1; next < width; next++) sum += f32.load(at + 4 * next);
  return sum;
}

/**
 * Skips, four at a time, the starts from `from` at which no boxcar of 1, 2, 3, 4 or 6 samples reaches
 * its entry in `thresholds`, which has one for each width from 0.
 */
export function skipQuiet(values: usize, from: i32, to: i32, thresholds: usize): i32 {
  const one = v128.load32_splat(thresholds, 4), two = v128.load32_splat(thresholds, 8);
  const three = v128.load32_splat(thresholds, 12), four = v128.load32_splat(thresholds, 16);
  const six = v128.load32_splat(thresholds, 24);
  for (let at = values + 4 * from; from < to; from += 4, at += 16) {
    const ones = v128.load(at), twos = f32x4.add(ones, v128.load(at, 4));
    const threes = f32x4.add(twos, v128.load(at, 8)), fours = f32x4.add(threes, v128.load(at, 12));
    const sixes = f32x4.add(f32x4.add(fours, v128.load(at, 16)), v128.load(at, 20));
    const narrow = v128.or(
      v128.or(f32x4.ge(ones, one), f32x4.ge(twos, two)),
      f32x4.ge(threes, three),
    );
    if (v128.any_true(v128.or(narrow, v128.or(f32x4.ge(fours, four), f32x4.ge(sixes, six))))) break;
  }
  return from;
}

/** `count` boxcar sums, which start `stride` apart. */
export function probe(values: usize, stride: i32, width: i32, count: i32, sums: usize): void {
  for (let at = 0; at < count; at++) {
    f32.store(sums + 4 * at, boxcarAt(values + 4 * at * stride, width));
  }
}

function sumOfLanes(lanes: v128): f64 {
  return <f64> f32x4.extract_lane(lanes, 0) + f32x4.extract_lane(lanes, 1) +
    f32x4.extract_lane(lanes, 2) + f32x4.extract_lane(lanes, 3);
}

/** The number, sum and summed squares of the values' offsets from `centre` that are within `limit`. */
export function clippedSums(
  values: usize,
  count: i32,
  centre: f32,
  limit: f32,
  results: usize,
): void {
  let kept = f32x4.splat(0), sums = kept, squares = kept;
  for (let at = 0; at < count; at += 4) {
    const offsets = f32x4.sub(v128.load(values + 4 * at), f32x4.splat(centre));
    const isInside = i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(count - at));
    const isKept = v128.and(isInside, f32x4.le(f32x4.abs(offsets), f32x4.splat(limit)));
    const keptOffsets = v128.and(offsets, isKept);
    kept = f32x4.add(kept, v128.and(f32x4.splat(1), isKept));
    sums = f32x4.add(sums, keptOffsets);
    squares = f32x4.add(squares, f32x4.mul(keptOffsets, keptOffsets));
  }
  f64.store(results, sumOfLanes(kept));
  f64.store(results, sumOfLanes(sums), 8);
  f64.store(results, sumOfLanes(squares), 16);
}

/** Leaves the sums of `count` pairs at the start, and spoils up to three values after them. */
export function addPairs(values: usize, count: i32): void {
  for (let from = values, to = values; to < values + 4 * count; from += 32, to += 16) {
    const a = v128.load(from), b = v128.load(from, 16);
    v128.store(
      to,
      f32x4.add(v128.shuffle<f32>(a, b, 0, 2, 4, 6), v128.shuffle<f32>(a, b, 1, 3, 5, 7)),
    );
  }
}
