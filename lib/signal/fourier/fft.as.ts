// A point is 32 bytes: the real parts of four transforms that run side by side, then the imaginary.

/** Up to this length a transform lies in the first-level cache. */
const CACHED_POINTS = 512;

function storeTurned(to: usize, re: v128, im: v128, turn: usize): void {
  const cos = v128.load32_splat(turn), sin = v128.load32_splat(turn, 4);
  v128.store(to, f32x4.sub(f32x4.mul(re, cos), f32x4.mul(im, sin)));
  v128.store(to, f32x4.add(f32x4.mul(re, sin), f32x4.mul(im, cos)), 16);
}

function storePoint(to: usize, re: v128, im: v128, turn: usize, isTurned: bool): void {
  if (isTurned) return storeTurned(to, re, im, turn);
  v128.store(to, re);
  v128.store(to, im, 16);
}

function butterfly(from: usize, to: usize, gap: usize, turns: usize, isTurned: bool): void {
  const b = from + gap, c = b + gap, d = c + gap;
  const aRe = v128.load(from),
    aIm = v128.load(from, 16),
    cRe = v128.load(c),
    cIm = v128.load(c, 16);
  const evenRe = f32x4.add(aRe, cRe), evenIm = f32x4.add(aIm, cIm);
  const pRe = f32x4.sub(aRe, cRe), pIm = f32x4.sub(aIm, cIm);
  const bRe = v128.load(b), bIm = v128.load(b, 16), dRe = v128.load(d), dIm = v128.load(d, 16);
  const oddRe = f32x4.add(bRe, dRe), oddIm = f32x4.add(bIm, dIm);
  const qRe = f32x4.sub(bIm, dIm), qIm = f32x4.sub(dRe, bRe);
  storePoint(to, f32x4.add(evenRe, oddRe), f32x4.add(evenIm, oddIm), 0, false);
  storePoint(to + 2 * gap, f32x4.sub(evenRe, oddRe), f32x4.sub(evenIm, oddIm), turns + 8, isTurned);
  storePoint(to + gap, f32x4.add(pRe, qRe), f32x4.add(pIm, qIm), turns, isTurned);
  storePoint(to + 3 * gap, f32x4.sub(pRe, qRe), f32x4.sub(pIm, qIm), turns + 16, isTurned);
}

/** Splits each run of `length` among `count` points into four shorter transforms. */
export function passOfFour(from: usize, to: usize, count: i32, length: i32, turns: usize): void {
  const gap: usize = 8 * length, shift = to - from;
  for (let run = from, last = from + 32 * count; run < last; run += 4 * gap) {
    for (let at = run, turn = turns, end = run + gap; at < end; at += 32, turn += 24) {
      butterfly(at, at + shift, gap, turn, true);
    }
  }
}

/** For a power of two from 8 up, or from 1 up in place. The bins come out in digit-reversed order. */
export function transform(from: usize, to: usize, count: i32, turns: usize): void {
  if (count > CACHED_POINTS) {
    passOfFour(from, to, count, count, turns);
    for (let part = to; part < to + 32 * count; part += 8 * count) {
      transform(part, part, count >> 2, turns + 6 * count);
    }
    return;
  }
  let length = count;
  for (; length > 4; from = to, turns += 6 * length, length >>= 2) {
    passOfFour(from, to, count, length, turns);
  }
  const end = to + 32 * count;
  if (length === 4) { for (let at = to; at < end; at += 128) butterfly(at, at, 32, 0, false); }
  if (length !== 2) return;
  for (let at = to; at < end; at += 64) {
    const aRe = v128.load(at), aIm = v128.load(at, 16);
    const bRe = v128.load(at, 32), bIm = v128.load(at, 48);
    storePoint(at, f32x4.add(aRe, bRe), f32x4.add(aIm, bIm), 0, false);
    storePoint(at + 32, f32x4.sub(aRe, bRe), f32x4.sub(aIm, bIm), 0, false);
  }
}

/** Splits a transform into an odd number of them. `turns` holds every `count`th root of unity. */
export function passOfOdd(from: usize, to: usize, count: i32, radix: i32, turns: usize): void {
  const length = count / radix, gap: usize = 32 * length;
  for (let at = 0; at < length; at++) {
    const first = from + 32 * at, last = first + gap * radix;
    // Outputs r and radix - r share their products, as do the inputs.
    for (let output = 0; 2 * output < radix; output++) {
      let re = v128.load(first),
        im = v128.load(first, 16),
        sideRe = f32x4.splat(0),
        sideIm = sideRe;
      for (let a = first + gap, b = last - gap, root = 0; a < b; a += gap, b -= gap) {
        root += output * length;
        root = select(root - count, root, root >= count);
        const cos = v128.load32_splat(turns + 8 * root),
          sin = v128.load32_splat(turns + 8 * root, 4);
        const aRe = v128.load(a),
          aIm = v128.load(a, 16),
          bRe = v128.load(b),
          bIm = v128.load(b, 16);
        re = f32x4.add(re, f32x4.mul(f32x4.add(aRe, bRe), cos));
        im = f32x4.add(im, f32x4.mul(f32x4.add(aIm, bIm), cos));
        sideRe = f32x4.add(sideRe, f32x4.mul(f32x4.sub(bIm, aIm), sin));
        sideIm = f32x4.add(sideIm, f32x4.mul(f32x4.sub(aRe, bRe), sin));
      }
      const target = to + 32 * at, mirror = radix - output;
      storeTurned(
        target + gap * output,
        f32x4.add(re, sideRe),
        f32x4.add(im, sideIm),
        turns + 8 * at * output,
      );
      if (output === 0) continue;
      storeTurned(
        target + gap * mirror,
        f32x4.sub(re, sideRe),
        f32x4.sub(im, sideIm),
        turns + 8 * at * mirror,
      );
    }
  }
}

/** Copies four points so that `to` holds one for each transform, with the four in its lanes. */
function transpose(to: usize, a: usize, b: usize, c: usize, d: usize): void {
  for (let part: usize = 0; part < 32; part += 16) {
    const p = v128.load(a + part), q = v128.load(b + part);
    const r = v128.load(c + part), s = v128.load(d + part);
    const lowPq = v128.shuffle<f32>(p, q, 0, 4, 1, 5), highPq = v128.shuffle<f32>(p, q, 2, 6, 3, 7);
    const lowRs = v128.shuffle<f32>(r, s, 0, 4, 1, 5), highRs = v128.shuffle<f32>(r, s, 2, 6, 3, 7);
    v128.store(to + part, v128.shuffle<f64>(lowPq, lowRs, 0, 2));
    v128.store(to + part, v128.shuffle<f64>(lowPq, lowRs, 1, 3), 32);
    v128.store(to + part, v128.shuffle<f64>(highPq, highRs, 0, 2), 64);
    v128.store(to + part, v128.shuffle<f64>(highPq, highRs, 1, 3), 96);
  }
}

function timesRe(re: v128, im: v128, cos: v128, sin: v128): v128 {
  return f32x4.sub(f32x4.mul(re, cos), f32x4.mul(im, sin));
}

function timesIm(re: v128, im: v128, cos: v128, sin: v128): v128 {
  return f32x4.add(f32x4.mul(re, sin), f32x4.mul(im, cos));
}

/**
 * Joins the transforms of every eighth sample, held in pairs by the four lanes, into the `4 * count`
 * bins of a real series, but for the multiples of `count`. `turns` holds four cosines and four sines
 * for each four bins from 1, and `work` 256 bytes.
 */
export function untangle(
  points: usize,
  spectrum: usize,
  count: i32,
  places: usize,
  turns: usize,
  eighths: usize,
  work: usize,
): void {
  const half = f32x4.splat(0.5);
  for (let bin = 1; 2 * bin <= count; bin += 4, turns += 32) {
    const up = places + 4 * bin, down = places + 4 * (count - bin - 3);
    transpose(
      work,
      points + load<u32>(up),
      points + load<u32>(up, 4),
      points + load<u32>(up, 8),
      points + load<u32>(up, 12),
    );
    transpose(
      work + 128,
      points + load<u32>(down, 12),
      points + load<u32>(down, 8),
      points + load<u32>(down, 4),
      points + load<u32>(down),
    );
    const cos1 = v128.load(turns), sin1 = v128.load(turns, 16);
    const cos2 = timesRe(cos1, sin1, cos1, sin1), sin2 = timesIm(cos1, sin1, cos1, sin1);
    const cos4 = timesRe(cos2, sin2, cos2, sin2), sin4 = timesIm(cos2, sin2, cos2, sin2);
    let cos = half, sin = f32x4.splat(0);
    for (let lane: usize = 0; lane < 4; lane++) {
      const at = work + 32 * lane;
      const re = v128.load(at),
        im = v128.load(at, 16),
        mirrorRe = v128.load(at, 128),
        mirrorIm = v128.load(at, 144);
      const aRe = f32x4.add(re, mirrorRe), aIm = f32x4.sub(im, mirrorIm);
      const oddRe = f32x4.add(im, mirrorIm), oddIm = f32x4.sub(mirrorRe, re);
      const bRe = timesRe(oddRe, oddIm, cos4, sin4), bIm = timesIm(oddRe, oddIm, cos4, sin4);
      const sumRe = f32x4.add(aRe, bRe), sumIm = f32x4.add(aIm, bIm);
      const stepRe = f32x4.sub(aRe, bRe), stepIm = f32x4.sub(aIm, bIm);
      storePoint(at, timesRe(sumRe, sumIm, cos, sin), timesIm(sumRe, sumIm, cos, sin), 0, false);
      storeTurned(
        at + 128,
        timesRe(stepRe, stepIm, cos, sin),
        timesIm(stepRe, stepIm, cos, sin),
        eighths + 8 * lane,
      );
      const next = timesRe(cos, sin, cos1, sin1);
      sin = timesIm(cos, sin, cos1, sin1);
      cos = next;
    }
    butterfly(work, work, 32, 0, false);
    butterfly(work + 128, work + 128, 32, 0, false);
    for (let stretch = 0; stretch < 4; stretch++) {
      const own = work + 128 * (stretch & 1) + 32 * (stretch >> 1),
        mirror = work + 224 - (own - work);
      const low = spectrum + 8 * (stretch * count + bin);
      const re = v128.load(own), im = v128.load(own, 16);
      v128.store(low, v128.shuffle<f32>(re, im, 0, 4, 1, 5));
      v128.store(low, v128.shuffle<f32>(re, im, 2, 6, 3, 7), 16);
      const high = spectrum + 8 * ((stretch + 1) * count - bin - 3);
      const highRe = v128.load(mirror), highIm = f32x4.neg(v128.load(mirror, 16));
      v128.store(high, v128.shuffle<f32>(highRe, highIm, 3, 7, 2, 6));
      v128.store(high, v128.shuffle<f32>(highRe, highIm, 1, 5, 0, 4), 16);
    }
  }
}
