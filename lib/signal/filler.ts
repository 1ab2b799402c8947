import { Random } from "./random.ts";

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
  for (let at = 0; at < filler.length; at++) {
    filler[at] =
      source[Math.floor(random.uniform() * sourceSamples) * numChannels + at % numChannels];
  }
  return filler;
}
