// Both sums keep 64 samples in registers, and run over a list of the addresses of their rows.

/** `whole` added pairs of bytes as 16 bits, and `odd` the high byte of each pair alone. */
function storeSums(to: usize, whole: v128, odd: v128, levels: v128, gains: v128): void {
  const even = i16x8.sub(whole, i16x8.shl(odd, 8));
  const low = i16x8.sub(v128.shuffle<i16>(even, odd, 0, 8, 1, 9, 2, 10, 3, 11), levels);
  const high = i16x8.sub(v128.shuffle<i16>(even, odd, 4, 12, 5, 13, 6, 14, 7, 15), levels);
  v128.store(to, i16x8.q15mulr_sat_s(low, gains));
  v128.store(to, i16x8.q15mulr_sat_s(high, gains), 16);
}

/** Adds up to 128 rows of bytes from `first` on, takes `level` off, and scales by `gain` / 2^15. */
export function addChannels(
  rows: usize,
  numRows: i32,
  first: usize,
  count: i32,
  level: i32,
  gain: i32,
  sums: usize,
): void {
  const lastRow = rows + 4 * numRows,
    levels = i16x8.splat(<i16> level),
    gains = i16x8.splat(<i16> gain);
  for (const end = first + count; first < end; first += 64, sums += 128) {
    let a = i16x8.splat(0), b = a, c = a, d = a, oddA = a, oddB = a, oddC = a, oddD = a;
    for (let row = rows; row < lastRow; row += 4) {
      const at = load<u32>(row) + first;
      const p = v128.load(at), q = v128.load(at, 16), r = v128.load(at, 32), s = v128.load(at, 48);
      a = i16x8.add(a, p);
      b = i16x8.add(b, q);
      c = i16x8.add(c, r);
      d = i16x8.add(d, s);
      oddA = i16x8.add(oddA, i16x8.shr_u(p, 8));
      oddB = i16x8.add(oddB, i16x8.shr_u(q, 8));
      oddC = i16x8.add(oddC, i16x8.shr_u(r, 8));
      oddD = i16x8.add(oddD, i16x8.shr_u(s, 8));
    }
    storeSums(sums, a, oddA, levels, gains);
    storeSums(sums + 32, b, oddB, levels, gains);
    storeSums(sums + 64, c, oddC, levels, gains);
    storeSums(sums + 96, d, oddD, levels, gains);
  }
}

/** Adds 16-bit rows, saturating, into `numSums` sums `stride` bytes apart. `ends` cuts up `rows`. */
export function addSubbands(
  rows: usize,
  ends: usize,
  numSums: i32,
  count: i32,
  sums: usize,
  stride: usize,
): void {
  // Every sum takes its turn at one stretch of the rows, while that lies in the cache.
  for (let first: usize = 0; first < <usize> (2 * count); first += 128) {
    for (let sum = 0, row = rows, to = sums + first; sum < numSums; sum++, to += stride) {
      let a = i16x8.splat(0), b = a, c = a, d = a, e = a, f = a, g = a, h = a;
      for (const lastRow = rows + 4 * load<u32>(ends + 4 * sum); row < lastRow; row += 4) {
        const at = load<u32>(row) + first;
        a = i16x8.add_sat_s(a, v128.load(at));
        b = i16x8.add_sat_s(b, v128.load(at, 16));
        c = i16x8.add_sat_s(c, v128.load(at, 32));
        d = i16x8.add_sat_s(d, v128.load(at, 48));
        e = i16x8.add_sat_s(e, v128.load(at, 64));
        f = i16x8.add_sat_s(f, v128.load(at, 80));
        g = i16x8.add_sat_s(g, v128.load(at, 96));
        h = i16x8.add_sat_s(h, v128.load(at, 112));
      }
      v128.store(to, a);
      v128.store(to, b, 16);
      v128.store(to, c, 32);
      v128.store(to, d, 48);
      v128.store(to, e, 64);
      v128.store(to, f, 80);
      v128.store(to, g, 96);
      v128.store(to, h, 112);
    }
  }
}

/** Turns `count` 16-bit values, rounded up to 4, into floats times `gain`. */
export function toFloats(values: usize, count: i32, gain: f32, floats: usize): void {
  const gains = f32x4.splat(gain);
  for (const end = values + 2 * count; values < end; values += 8, floats += 16) {
    v128.store(floats, f32x4.mul(f32x4.convert_i32x4_s(v128.load16x4_s(values)), gains));
  }
}
