import { Random } from "../statistics/random.ts";

/**
 * `count` spectra in which each value is drawn from its own channel of `source`. The filler has the
 * data's levels and noise, so it makes no step, and no pulse survives the shuffle.
 */
export function resampleSpectra(
  source: Float32Array,
  numChannels: number,
  count: number,
  seed: number,
): Float32Array {
  const random = new Random(seed);
  const sourceSamples = source.length / numChannels;
  const filler = new Float32Array(count * numChannels);
  const picks = new Int32Array(numChannels);
  for (let start = 0; start < filler.length; start += numChannels) {
    for (let channel = 0; channel < numChannels; channel++) {
      picks[channel] = Math.floor(random.uniform() * sourceSamples) * numChannels + channel;
    }
    // In a loop of their own, the scattered reads overlap, which halves the time.
    for (let channel = 0; channel < numChannels; channel++) {
      filler[start + channel] = source[picks[channel]];
    }
  }
  return filler;
}
