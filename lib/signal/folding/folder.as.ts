/** The phase bin of each sample from `first`, whose phase in turns is t (a + t (b + t c)); counts them. */
export function findBins(
  first: f64,
  count: i32,
  a: f64,
  b: f64,
  c: f64,
  numBins: i32,
  bins: usize,
  binCounts: usize,
): void {
  for (let at = 0; at < count; at++) {
    const time = first + at, turns = time * (a + time * (b + time * c));
    const bin = min(numBins - 1, <i32> ((turns - floor(turns)) * numBins));
    store<i32>(bins + 4 * at, bin);
    f64.store(binCounts + 8 * bin, f64.load(binCounts + 8 * bin) + 1);
  }
}

function addPair(to: usize, pair: v128): void {
  v128.store(to, f64x2.add(v128.load(to), pair));
}

/** Adds four rows, `stride` bytes apart, to profiles of [bin][row], and their squares to `squares`. */
export function foldFour(
  rows: usize,
  stride: usize,
  bins: usize,
  count: i32,
  profiles: usize,
  squares: usize,
): void {
  let lowSquares = f64x2.splat(0), highSquares = lowSquares;
  for (const end = rows + 4 * count; rows < end; rows += 4, bins += 4) {
    const low = f64x2.promote_low_f32x4(v128.load32_lane(rows + stride, v128.load32_zero(rows), 1));
    const high = f64x2.promote_low_f32x4(
      v128.load32_lane(rows + 3 * stride, v128.load32_zero(rows + 2 * stride), 1),
    );
    const bin = profiles + 32 * load<u32>(bins);
    addPair(bin, low);
    addPair(bin + 16, high);
    lowSquares = f64x2.add(lowSquares, f64x2.mul(low, low));
    highSquares = f64x2.add(highSquares, f64x2.mul(high, high));
  }
  addPair(squares, lowSquares);
  addPair(squares + 16, highSquares);
}
