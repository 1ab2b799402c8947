import type { SampledBand } from "../dedispersion/dispersion.ts";
import { realFft } from "../fourier/fft.ts";
import { Workspace } from "../kernels.ts";
import { rowOf } from "./cells.ts";

const MIN_FFT_SAMPLES = 64;
const USUAL_FFT_SAMPLES = 512;
const MAX_STRETCH_VALUES = 2 ** 20;
const CHANNELS_AT_ONCE = 8;

/** The highest Fourier power of each channel, in one stretch of each interval of the published mask. */
export interface PeriodicPowers {
  intervalSamples: number;
  stretchSamples: number;
  /** [interval][channel from the top]; noise has a mean power of 1. It is 0 where not measured. */
  powers: Float32Array;
}

/** 0 if the interval is too short to tell. */
export function stretchSamplesOf(
  { numChannels, numSamples }: SampledBand,
  intervalSamples: number,
): number {
  // The other channels dilute a tone, so this much shows any that the search would find.
  const needed = Math.max(USUAL_FFT_SAMPLES, 2 * numSamples / numChannels);
  const affordable = Math.max(MIN_FFT_SAMPLES, MAX_STRETCH_VALUES / numChannels);
  const most = Math.min(intervalSamples, needed, affordable);
  return most < MIN_FFT_SAMPLES ? 0 : 2 ** Math.floor(Math.log2(most));
}

function highestPower(series: Float32Array): number {
  realFft(series);
  let highest = 0, total = 0;
  for (let at = 2; at < series.length; at += 2) {
    const power = series[at] * series[at] + series[at + 1] * series[at + 1];
    total += power;
    if (power > highest) highest = power;
  }
  return highest / total * (series.length / 2 - 1) || 0;
}

/** Fills `powers`, which has a place for each channel of the spectra. */
export function measurePowers(spectra: Float32Array, powers: Float32Array): void {
  const [numChannels, count] = [powers.length, spectra.length / powers.length];
  using space = new Workspace();
  const rows = space.floats(CHANNELS_AT_ONCE * count);
  for (let first = 0; first < numChannels; first += CHANNELS_AT_ONCE) {
    const width = Math.min(CHANNELS_AT_ONCE, numChannels - first);
    for (let at = 0, from = first; at < count; at++, from += numChannels) {
      for (let row = 0; row < width; row++) {
        rows[row * count + at] = spectra[from + row] - spectra[first + row];
      }
    }
    for (let row = 0; row < width; row++) {
      powers[first + row] = highestPower(rowOf(rows, count, row));
    }
  }
}
