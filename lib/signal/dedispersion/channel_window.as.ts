function addWords(sums: usize, words: v128): void {
  v128.store(sums, i32x4.add(v128.load(sums), i32x4.extend_low_i16x8_u(words)));
  v128.store(sums, i32x4.add(v128.load(sums, 16), i32x4.extend_high_i16x8_u(words)), 16);
}

/** Takes four sums, which become zero, and rounds each times `gains` plus `offsets`. */
function takeScaled(sums: usize, gains: v128, offsets: v128): v128 {
  const scaled = f32x4.add(f32x4.mul(f32x4.convert_i32x4_s(v128.load(sums)), gains), offsets);
  v128.store(sums, i32x4.splat(0));
  // Adding 1.5 * 2^23 leaves the rounded value in a float's low bits.
  const round = f32x4.splat(12582912);
  return i32x4.sub(f32x4.add(scaled, round), round);
}

/**
 * Adds spectra to the 32-bit `sums`, which hold `summed` already. Each full run of `runLength` goes
 * to `runs` as a spectrum of bytes: its sums times `gain`, plus `offset`.
 */
export function addRuns(
  spectra: usize,
  count: i32,
  numChannels: i32,
  runLength: i32,
  summed: i32,
  sums: usize,
  runs: usize,
  gain: f32,
  offset: f32,
): void {
  const gains = f32x4.splat(gain), offsets = f32x4.splat(offset);
  while (count > 0) {
    // Sixteen bits hold the sum of this many bytes.
    const taken = min(256, min(count, runLength - summed)), end = spectra + taken * numChannels;
    summed = (summed + taken) % runLength;
    for (let channel = 0; channel < numChannels; channel += 16) {
      let low = i16x8.splat(0), high = low;
      for (let at = spectra + channel; at < end; at += numChannels) {
        low = i16x8.add(low, v128.load8x8_u(at));
        high = i16x8.add(high, v128.load8x8_u(at, 8));
      }
      const own = sums + 4 * channel;
      addWords(own, low);
      addWords(own + 32, high);
      if (summed > 0) continue;
      low = i16x8.narrow_i32x4_s(
        takeScaled(own, gains, offsets),
        takeScaled(own + 16, gains, offsets),
      );
      high = i16x8.narrow_i32x4_s(
        takeScaled(own + 32, gains, offsets),
        takeScaled(own + 48, gains, offsets),
      );
      v128.store(runs + channel, i8x16.narrow_i16x8_u(low, high));
    }
    if (summed === 0) runs += numChannels;
    spectra = end;
    count -= taken;
  }
}

function lowBytes(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

function highBytes(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

function storeTwo(row: usize, stride: usize, pair: v128): void {
  v128.store64_lane(row, pair, 0);
  v128.store64_lane(row + stride, pair, 1);
}

/** Eight samples of eight channels, from four vectors that each interleave two of the samples. */
function storeEight(row: usize, stride: usize, a: v128, b: v128, c: v128, d: v128): void {
  const lowAc = lowBytes(a, c),
    lowBd = lowBytes(b, d),
    highAc = highBytes(a, c),
    highBd = highBytes(b, d);
  storeTwo(row, stride, lowBytes(lowAc, lowBd));
  storeTwo(row + 2 * stride, stride, highBytes(lowAc, lowBd));
  storeTwo(row + 4 * stride, stride, lowBytes(highAc, highBd));
  storeTwo(row + 6 * stride, stride, highBytes(highAc, highBd));
}

/** Turns spectra into rows, rounding the samples up to 8 and the channels to 16. */
export function transpose(
  spectra: usize,
  count: i32,
  numChannels: usize,
  rows: usize,
  stride: usize,
): void {
  for (let channel: usize = 0; channel < numChannels; channel += 16) {
    let row = rows + channel * stride;
    for (
      let at = spectra + channel, end = row + count;
      row < end;
      row += 8, at += 8 * numChannels
    ) {
      const a = v128.load(at), e = v128.load(at + 4 * numChannels);
      const b = v128.load(at + numChannels), f = v128.load(at + 5 * numChannels);
      const c = v128.load(at + 2 * numChannels), g = v128.load(at + 6 * numChannels);
      const d = v128.load(at + 3 * numChannels), h = v128.load(at + 7 * numChannels);
      storeEight(row, stride, lowBytes(a, e), lowBytes(b, f), lowBytes(c, g), lowBytes(d, h));
      storeEight(
        row + 8 * stride,
        stride,
        highBytes(a, e),
        highBytes(b, f),
        highBytes(c, g),
        highBytes(d, h),
      );
    }
  }
}

/** Moves `count` samples of each row, rounded up to 16, back by `shift`. */
export function slide(rows: usize, numRows: i32, stride: usize, shift: usize, count: usize): void {
  for (; numRows > 0; numRows--, rows += stride) {
    for (let at = rows; at < rows + count; at += 16) v128.store(at, v128.load(at + shift));
  }
}
