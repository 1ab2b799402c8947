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

function powersAt(point: usize): v128 {
  return powersOf(v128.load(point), v128.load(point, 16));
}

/** Four codes for each of `count` points, whose places are listed backwards from `places`. */
export function encodePoints(points: usize, places: usize, count: i32, codes: usize): void {
  for (let at = places - 12, end = codes + 4 * count; codes < end; at -= 16, codes += 16) {
    const a = toCodes(powersAt(points + load<u32>(at, 12)), powersAt(points + load<u32>(at, 8)));
    const b = toCodes(powersAt(points + load<u32>(at, 4)), powersAt(points + load<u32>(at)));
    v128.store(codes, i8x16.narrow_i16x8_u(a, b));
  }
}

/** Lays the codes of whole and half bins out in a row, one lane after another. */
export function interleave(wholes: usize, halves: usize, count: i32, row: usize): void {
  const lane: usize = 2 * count;
  for (const end = row + lane; row < end; row += 8, wholes += 16, halves += 16) {
    const a = v128.load(wholes), b = v128.load(halves);
    const low = i8x16.shuffle(a, b, 0, 16, 4, 20, 8, 24, 12, 28, 1, 17, 5, 21, 9, 25, 13, 29);
    const high = i8x16.shuffle(a, b, 2, 18, 6, 22, 10, 26, 14, 30, 3, 19, 7, 23, 11, 27, 15, 31);
    v128.store64_lane(row, low, 0);
    v128.store64_lane(row + lane, low, 1);
    v128.store64_lane(row + 2 * lane, high, 0);
    v128.store64_lane(row + 3 * lane, high, 1);
  }
}
