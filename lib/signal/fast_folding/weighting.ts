import { quickFftLength, realFft } from "../fourier/fft.ts";
import { whiten } from "../fourier/whitening.ts";
import { meanOf } from "../statistics/robust.ts";

const END_SAMPLES = 16;

/** Without the line between its ends: the FFT joins them, and a step there would pass for noise. */
function levelled(series: Float32Array): Float32Array {
  const { length } = series;
  const first = meanOf(series, 0, END_SAMPLES);
  const slope = (meanOf(series, length - END_SAMPLES) - first) / (length - END_SAMPLES);
  const padded = new Float32Array(quickFftLength(length));
  for (let at = 0; at < length; at++) {
    padded[at] = series[at] - first - slope * (at - END_SAMPLES / 2);
  }
  return padded;
}

/**
 * A series with each frequency divided by its noise power. A boxcar on its fold is then the filter
 * that is matched to that boxcar in red noise. A running median would lose part of the pulse, and
 * leave part of the noise.
 */
export class WeightedSeries {
  readonly #length: number;
  readonly #whitened: Float32Array;
  /** What whitening multiplied each bin by. */
  readonly #gains: Float32Array;

  /** `zapped` are ranges of frequency, in turns per sample. */
  constructor(series: Float32Array, zapped: [number, number][] = []) {
    this.#length = series.length;
    const raw = levelled(series);
    realFft(raw);
    const white = this.#whitened = raw.slice();
    whiten(white);
    const gains = this.#gains = new Float32Array(raw.length / 2);
    for (let bin = 1; bin < gains.length; bin++) gains[bin] = white[2 * bin] / raw[2 * bin] || 0;
    for (const [low, high] of zapped) {
      gains.fill(0, Math.max(0, Math.floor(low * raw.length)), Math.ceil(high * raw.length) + 1);
    }
  }

  /** With no bin above `mostPower` times the noise. */
  samples(mostPower = Infinity): Float32Array {
    const [white, gains] = [this.#whitened, this.#gains];
    const { length } = white;
    // The Hartley transform is its own inverse, and follows from a forward FFT.
    const hartley = new Float32Array(length);
    for (let bin = 1; bin < gains.length; bin++) {
      const real = white[2 * bin], imaginary = white[2 * bin + 1];
      const power = real * real + imaginary * imaginary;
      const gain = power > mostPower ? gains[bin] * Math.sqrt(mostPower / power) : gains[bin];
      hartley[bin] = gain * (real - imaginary);
      hartley[length - bin] = gain * (real + imaginary);
    }
    const samples = new Float32Array(length);
    realFft(hartley);
    for (let at = 1; at < length / 2; at++) {
      samples[at] = hartley[2 * at] - hartley[2 * at + 1];
      samples[length - at] = hartley[2 * at] + hartley[2 * at + 1];
    }
    return samples.subarray(0, this.#length);
  }
}
