import { quickFftLength, realFft } from "../fourier/fft.ts";

/** A profile as its harmonics 1, 2, ...: real and imaginary parts in turn. Its mean is left out. */
export type Harmonics = Float64Array;

/** Adds `source`, moved earlier by `turns`, to `target`. */
export function addShifted(target: Harmonics, source: Harmonics, turns: number): void {
  const [stepCos, stepSin] = [Math.cos(2 * Math.PI * turns), Math.sin(2 * Math.PI * turns)];
  let [cos, sin] = [stepCos, stepSin];
  for (let at = 0; at < target.length; at += 2) {
    target[at] += source[at] * cos - source[at + 1] * sin;
    target[at + 1] += source[at] * sin + source[at + 1] * cos;
    const next = cos * stepCos - sin * stepSin;
    sin = cos * stepSin + sin * stepCos;
    cos = next;
  }
}

export function dot(a: Harmonics, b: Harmonics): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at] * b[at];
  return sum;
}

const tables = new Map<number, [Float64Array, Float64Array]>();

/** The cosine and sine of each bin's phase. */
export function tablesFor(numBins: number): [Float64Array, Float64Array] {
  if (!tables.has(numBins)) {
    const angles = new Float64Array(numBins).map((_, bin) => 2 * Math.PI * bin / numBins);
    tables.set(numBins, [angles.map(Math.cos), angles.map(Math.sin)]);
  }
  return tables.get(numBins)!;
}

/** The first `count` harmonics, times `scale`. Those that the bins cannot hold are 0. */
export function toHarmonics(profile: ArrayLike<number>, count: number, scale: number): Harmonics {
  const { length } = profile;
  const harmonics = new Float64Array(2 * count);
  if (length === quickFftLength(length)) {
    const spectrum = new Float32Array(length);
    for (let bin = 0; bin < length; bin++) spectrum[bin] = (profile[bin] - profile[0]) * scale;
    realFft(spectrum);
    harmonics.set(spectrum.subarray(2, 2 + 2 * count));
    return harmonics;
  }
  const [cos, sin] = tablesFor(length);
  for (let harmonic = 1; harmonic <= count && 2 * harmonic < length; harmonic++) {
    let [real, imaginary] = [0, 0];
    for (let bin = 0, angle = 0; bin < length; bin++) {
      real += (profile[bin] - profile[0]) * cos[angle];
      imaginary -= (profile[bin] - profile[0]) * sin[angle];
      angle += angle + harmonic < length ? harmonic : harmonic - length;
    }
    harmonics[2 * harmonic - 2] = real * scale;
    harmonics[2 * harmonic - 1] = imaginary * scale;
  }
  return harmonics;
}

/** The profile around zero. It undoes `toHarmonics` with a scale of one over the bins. */
export function toBins(harmonics: Harmonics, numBins: number): Float64Array {
  const [cos, sin] = tablesFor(numBins);
  const profile = new Float64Array(numBins);
  for (let harmonic = 1; 2 * harmonic <= harmonics.length; harmonic++) {
    const [real, imaginary] = harmonics.subarray(2 * harmonic - 2);
    for (let bin = 0, angle = 0; bin < numBins; bin++, angle = (angle + harmonic) % numBins) {
      profile[bin] += 2 * (real * cos[angle] - imaginary * sin[angle]);
    }
  }
  return profile;
}
