// The FFT libraries on npm take only powers of two, in doubles. A search needs lengths in between,
// in floats, or a long series would not fit in memory.

/** The least length from `atLeast` up that this FFT does quickly; at most a fifth is padding. */
export function quickFftLength(atLeast: number): number {
  const eighth = 2 ** Math.max(1, Math.floor(Math.log2(atLeast)) - 3);
  return eighth * [8, 9, 10, 12, 14, 16].find((count) => count * eighth >= atLeast)!;
}

/** One Stockham pass: `length` complex points remain, in `stride` interleaved transforms. */
function passOfFour(from: Float32Array, to: Float32Array, length: number, stride: number): void {
  const groups = length >> 2;
  const step = 2 * stride;
  const gap = step * groups;
  const [turnRe, turnIm] = [Math.cos(2 * Math.PI / length), -Math.sin(2 * Math.PI / length)];
  let re1 = 1, im1 = 0;
  for (let group = 0; group < groups; group++) {
    const re2 = re1 * re1 - im1 * im1, im2 = 2 * re1 * im1;
    const re3 = re2 * re1 - im2 * im1, im3 = re2 * im1 + im2 * re1;
    const end = step * (group + 1);
    for (let a = step * group, out = 4 * a; a < end; a += 2, out += 2) {
      const b = a + gap, c = b + gap, d = c + gap;
      const aRe = from[a], aIm = from[a + 1], bRe = from[b], bIm = from[b + 1];
      const cRe = from[c], cIm = from[c + 1], dRe = from[d], dIm = from[d + 1];
      const evenRe = aRe + cRe, evenIm = aIm + cIm, oddRe = bRe + dRe, oddIm = bIm + dIm;
      const pRe = aRe - cRe, pIm = aIm - cIm, qRe = bIm - dIm, qIm = dRe - bRe;
      const out1 = out + step, out2 = out1 + step, out3 = out2 + step;
      to[out] = evenRe + oddRe;
      to[out + 1] = evenIm + oddIm;
      to[out1] = (pRe + qRe) * re1 - (pIm + qIm) * im1;
      to[out1 + 1] = (pRe + qRe) * im1 + (pIm + qIm) * re1;
      to[out2] = (evenRe - oddRe) * re2 - (evenIm - oddIm) * im2;
      to[out2 + 1] = (evenRe - oddRe) * im2 + (evenIm - oddIm) * re2;
      to[out3] = (pRe - qRe) * re3 - (pIm - qIm) * im3;
      to[out3 + 1] = (pRe - qRe) * im3 + (pIm - qIm) * re3;
    }
    const nextRe = re1 * turnRe - im1 * turnIm;
    im1 = re1 * turnIm + im1 * turnRe;
    re1 = nextRe;
  }
}

/** The same for any radix. These passes come last, where groups are few and strides long. */
function passOfAny(
  from: Float32Array,
  to: Float32Array,
  length: number,
  stride: number,
  radix: number,
): void {
  const groups = length / radix;
  const step = 2 * stride;
  for (let group = 0; group < groups; group++) {
    for (let output = 0; output < radix; output++) {
      const out = step * (radix * group + output);
      to.fill(0, out, out + step);
      for (let input = 0; input < radix; input++) {
        const first = step * (group + groups * input);
        const angle = -2 * Math.PI * output * (group + groups * input) / length;
        const re = Math.cos(angle), im = Math.sin(angle);
        for (let at = 0; at < step; at += 2) {
          const x = from[first + at], y = from[first + at + 1];
          to[out + at] += x * re - y * im;
          to[out + at + 1] += x * im + y * re;
        }
      }
    }
  }
}

/** From the transform of even and odd samples, taken as complex points, to that of the series. */
function untangle(from: Float32Array, to: Float32Array): void {
  const { length } = to;
  const [turnRe, turnIm] = [Math.cos(2 * Math.PI / length), -Math.sin(2 * Math.PI / length)];
  to[0] = from[0] + from[1];
  to[1] = 0;
  let re = turnRe, im = turnIm;
  for (let low = 2, high = length - 2; low <= high; low += 2, high -= 2) {
    const evenRe = (from[low] + from[high]) / 2, evenIm = (from[low + 1] - from[high + 1]) / 2;
    const oddRe = (from[low + 1] + from[high + 1]) / 2, oddIm = (from[high] - from[low]) / 2;
    const x = oddRe * re - oddIm * im, y = oddRe * im + oddIm * re;
    to[low] = evenRe + x;
    to[low + 1] = evenIm + y;
    to[high] = evenRe - x;
    to[high + 1] = y - evenIm;
    const nextRe = re * turnRe - im * turnIm;
    im = re * turnIm + im * turnRe;
    re = nextRe;
  }
}

/**
 * Replaces a series of even length by the real and imaginary parts of its Fourier bins, from 0 up
 * to but without the Nyquist bin. `scratch` is at least as long, and is overwritten.
 */
export function realFft(series: Float32Array, scratch: Float32Array): void {
  let [from, to] = [series, scratch];
  for (let length = series.length >> 1, stride = 1; length > 1; [from, to] = [to, from]) {
    let radix = length % 4 === 0 ? 4 : 2;
    while (length % radix !== 0) radix++;
    if (radix === 4) passOfFour(from, to, length, stride);
    else passOfAny(from, to, length, stride, radix);
    length = length / radix | 0;
    stride *= radix;
  }
  untangle(from, series);
}
