/** Noise never repeats itself over this many values, even at one bit. */
const MIN_BLANK_VALUES = 64;
/** With fewer channels, a run of equal values may be real: photon counts, say. */
const MIN_CHANNELS = 4;
/** Sparse counts hardly ever differ from their neighbours so often in a row. */
const CHANGING_SAMPLES = 3;

/** The first sample, and the one after the last. */
export type Span = [number, number];

/** The middle is compared first, since channels at the band's edges are often constant. */
function repeats(spectra: Float32Array, from: number, count: number, lag: number): boolean {
  if (from + lag < 0 || from + lag + count > spectra.length) return false;
  const middle = from + (count >> 1);
  for (let at = middle; at < from + count; at++) {
    if (spectra[at] !== spectra[at + lag]) return false;
  }
  for (let at = from; at < middle; at++) if (spectra[at] !== spectra[at + lag]) return false;
  return true;
}

/** Runs of spectra that are flat or all alike: dropouts and padding, not data. */
export function findBlankRuns(spectra: Float32Array, numChannels: number): Span[] {
  const runs: Span[] = [];
  const count = numChannels < MIN_CHANNELS ? 0 : spectra.length / numChannels | 0;
  for (let at = 0, first = 0; at <= count; at++) {
    const from = at * numChannels;
    const isBlank = at < count && (repeats(spectra, from, numChannels - 1, 1) ||
      repeats(spectra, from, numChannels, numChannels) ||
      repeats(spectra, from, numChannels, -numChannels));
    if (isBlank) continue;
    if ((at - first) * numChannels >= MIN_BLANK_VALUES) runs.push([first, at]);
    first = at + 1;
  }
  return runs;
}

/**
 * The same in a time series. It has none unless most of its other samples keep changing: between counts
 * of photons, a run of equal values is real.
 */
export function findFlatRuns(series: Float32Array): Span[] {
  const runs: Span[] = [];
  let [numOutside, numChanging, streak] = [series.length, 0, 0];
  for (let at = 1, first = 0; at <= series.length; at++) {
    if (series[at] === series[first]) continue;
    if (at - first >= MIN_BLANK_VALUES) {
      runs.push([first, at]);
      numOutside -= at - first;
    }
    streak = at - first > 1 ? 0 : streak + 1;
    if (streak >= CHANGING_SAMPLES) numChanging++;
    first = at;
  }
  return 2 * numChanging > numOutside ? runs : [];
}
