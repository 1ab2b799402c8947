// Powers are kept as one byte each: linear up to 128, and from there 8 steps to a factor of two.
// Points are those of fft.as.ts, and their four lanes hold four stretches of a spectrum.

function powersOf(re: v128, im: v128): v128 {
  return f32x4.add(f32x4.mul(re, re), f32x4.mul(im, im));
}

/** Eight codes in 16 bits each, from powers in the codes' unit. */
function toCodes(a: v128, b: v128): v128 {
  // Adding 2^23 leaves the rounded value in a float's low bits.
  const round = f32x4.splat(8388608);
  const linear = i16x8.narrow_i32x4_s(
    i32x4.sub(f32x4.add(a, round), round),
    i32x4.sub(f32x4.add(b, round), round),
  );
  const exponents = i16x8.narrow_i32x4_s(i32x4.shr_u(a, 20), i32x4.shr_u(b, 20));
  return i16x8.min_s(linear, i16x8.sub_sat_u(exponents, i16x8.splat(8 * (127 + 7) - 128)));
}

/** Codes at every half bin. Those between bins come from their neighbours: interbinning. */
export function interbin(
  spectrum: usize,
  numBins: i32,
  row: usize,
  gain: f32,
  stepGain: f32,
): void {
  const gains = f32x4.splat(gain), stepGains = f32x4.splat(stepGain);
  for (const end = spectrum + 8 * numBins; spectrum < end; spectrum += 32, row += 8) {
    const a = v128.load(spectrum), b = v128.load(spectrum, 16);
    const c = f32x4.sub(a, v128.load(spectrum, 8)), d = f32x4.sub(b, v128.load(spectrum, 24));
    const whole = powersOf(
      v128.shuffle<f32>(a, b, 0, 2, 4, 6),
      v128.shuffle<f32>(a, b, 1, 3, 5, 7),
    );
    const half = powersOf(v128.shuffle<f32>(c, d, 0, 2, 4, 6), v128.shuffle<f32>(c, d, 1, 3, 5, 7));
    const codes = toCodes(f32x4.mul(whole, gains), f32x4.mul(half, stepGains));
    const ordered = v128.shuffle<i16>(codes, codes, 0, 4, 1, 5, 2, 6, 3, 7);
    v128.store64_lane(row, i8x16.narrow_i16x8_u(ordered, ordered), 0);
  }
}

/** Fills a lane with `count` bins from `first`, each turned by its entry in `turns`. */
export function loadLane(
  spectrum: usize,
  numBins: i32,
  first: i32,
  count: i32,
  turns: usize,
  lane: usize,
): void {
  for (let bin = first; bin < first + count; bin++, turns += 8, lane += 32) {
    let re: f32 = 0, im: f32 = 0;
    if (<u32> bin < <u32> numBins) {
      re = f32.load(spectrum + 8 * bin);
      im = f32.load(spectrum + 8 * bin, 4);
    }
    f32.store(lane, re * f32.load(turns) - im * f32.load(turns, 4));
    f32.store(lane, re * f32.load(turns, 4) + im * f32.load(turns), 16);
  }
}

/** Good to 1e-4. */
function sineOfTurns(turns: v128): v128 {
  const within = f32x4.sub(turns, f32x4.nearest(turns)), size = f32x4.abs(within);
  const x = v128.xor(f32x4.pmin(size, f32x4.sub(f32x4.splat(0.5), size)), v128.xor(within, size));
  const square = f32x4.mul(x, x);
  const inner = f32x4.add(f32x4.splat(-41.0953), f32x4.mul(square, f32x4.splat(73.5855)));
  return f32x4.mul(x, f32x4.add(f32x4.splat(6.28128), f32x4.mul(square, inner)));
}

/**
 * Writes `count` points that undo a phase, in turns, of x (a + x (b + x c)), where x starts at `x0`
 * and falls by `step`. `terms` holds a, b and c for each lane.
 */
export function makeChirps(
  chirps: usize,
  count: i32,
  terms: usize,
  x0: f32,
  step: f32,
  gain: f32,
): void {
  const a = v128.load(terms), b = v128.load(terms, 16), c = v128.load(terms, 32);
  for (let at = 0; at < count; at++, chirps += 32) {
    const x = f32x4.splat(x0 - step * <f32> at);
    const turns = f32x4.mul(x, f32x4.add(a, f32x4.mul(x, f32x4.add(b, f32x4.mul(x, c)))));
    v128.store(
      chirps,
      f32x4.mul(sineOfTurns(f32x4.add(turns, f32x4.splat(0.25))), f32x4.splat(gain)),
    );
    v128.store(chirps, f32x4.mul(sineOfTurns(turns), f32x4.splat(-gain)), 16);
  }
}

/** The power, in each lane, of the sum of the points at `places` times their chirps. */
export function matchChirps(
  points: usize,
  places: usize,
  chirps: usize,
  count: i32,
  powers: usize,
): void {
  let sumRe = f32x4.splat(0), sumIm = sumRe;
  for (const end = places + 4 * count; places < end; places += 4, chirps += 32) {
    const point = points + load<u32>(places), re = v128.load(point), im = v128.load(point, 16);
    const cos = v128.load(chirps), sin = v128.load(chirps, 16);
    sumRe = f32x4.add(sumRe, f32x4.sub(f32x4.mul(re, cos), f32x4.mul(im, sin)));
    sumIm = f32x4.add(sumIm, f32x4.add(f32x4.mul(re, sin), f32x4.mul(im, cos)));
  }
  v128.store(powers, powersOf(sumRe, sumIm));
}

export function putInOrder(points: usize, places: usize, count: i32, to: usize): void {
  for (const end = places + 4 * count; places < end; places += 4, to += 32) {
    v128.store(to, v128.load(points + load<u32>(places)));
    v128.store(to, v128.load(points + load<u32>(places), 16), 16);
  }
}

/** Multiplies all four lanes of the points by one chirp, given as cosines and sines. */
export function applyChirp(points: usize, chirp: usize, count: i32, to: usize): void {
  for (const end = points + 32 * count; points < end; points += 32, chirp += 8, to += 32) {
    const re = v128.load(points), im = v128.load(points, 16);
    const cos = v128.load32_splat(chirp), sin = v128.load32_splat(chirp, 4);
    v128.store(to, f32x4.sub(f32x4.mul(re, cos), f32x4.mul(im, sin)));
    v128.store(to, f32x4.add(f32x4.mul(re, sin), f32x4.mul(im, cos)), 16);
  }
}

/** Codes in 16 bits for the four lanes of a point, and then for the half bin on to the next. */
function codesOfPair(point: usize, next: usize, stepGains: v128): v128 {
  const re = v128.load(point), im = v128.load(point, 16);
  const step = powersOf(f32x4.sub(re, v128.load(next)), f32x4.sub(im, v128.load(next, 16)));
  return toCodes(powersOf(re, im), f32x4.mul(step, stepGains));
}

/** As `interbin`, one lane after another, for `count` points whose places are listed backwards. */
export function interbinLanes(
  points: usize,
  places: usize,
  count: i32,
  row: usize,
  stepGain: f32,
): void {
  const lane: usize = 2 * count, stepGains = f32x4.splat(stepGain);
  for (let at = places - 16, end = row + lane; row < end; at -= 16, row += 8) {
    const p = points + load<u32>(at, 16),
      q = points + load<u32>(at, 12),
      r = points + load<u32>(at, 8);
    const a = i8x16.narrow_i16x8_u(codesOfPair(p, q, stepGains), codesOfPair(q, r, stepGains));
    const s = points + load<u32>(at, 4), t = points + load<u32>(at);
    const b = i8x16.narrow_i16x8_u(codesOfPair(r, s, stepGains), codesOfPair(s, t, stepGains));
    const early = transposeBytes(a), late = transposeBytes(b);
    const low = v128.shuffle<i32>(early, late, 0, 4, 1, 5),
      high = v128.shuffle<i32>(early, late, 2, 6, 3, 7);
    v128.store64_lane(row, low, 0);
    v128.store64_lane(row + lane, low, 1);
    v128.store64_lane(row + 2 * lane, high, 0);
    v128.store64_lane(row + 3 * lane, high, 1);
  }
}

function transposeBytes(a: v128): v128 {
  return i8x16.shuffle(a, a, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
}
