/** A stretch of data, one channel after another from the top. */
export interface ChannelBlock {
  values: Float32Array;
  numChannels: number;
  /** From the start of one channel to that of the next. */
  stride: number;
  /** These count samples after downsampling. */
  first: number;
  count: number;
  downsample: number;
}

const TILE_SAMPLES = 64;

export function newChannelBlock(
  numChannels: number,
  capacity: number,
  downsample: number,
): ChannelBlock {
  // Rows a power of two apart would compete for the same cache lines.
  const stride = capacity + 16;
  const values = new Float32Array(numChannels * stride);
  return { values, numChannels, stride, first: 0, count: 0, downsample };
}

export function channelOf({ values, stride, count }: ChannelBlock, channel: number): Float32Array {
  return values.subarray(channel * stride, channel * stride + count);
}

/** Leaves the sum of each run of spectra in its first. */
function addRuns(spectra: Float32Array, numChannels: number, downsample: number): void {
  const runValues = numChannels * downsample;
  for (let start = 0; start < spectra.length; start += runValues) {
    for (let gap = numChannels; gap < runValues; gap += numChannels) {
      for (let at = start; at < start + numChannels; at++) spectra[at] += spectra[at + gap];
    }
  }
}

/**
 * Appends the means of runs of spectra, which it overwrites, as (mean - level) * gain. Four
 * channels at a time is over twice as fast as one; past the last, the last is done again.
 */
export function appendSpectra(
  block: ChannelBlock,
  spectra: Float32Array,
  scaling: { levels: Float32Array; gains: Float32Array },
): void {
  const { values, numChannels, stride, downsample } = block;
  if (downsample > 1) addRuns(spectra, numChannels, downsample);
  const levels = downsample > 1 ? scaling.levels.map((one) => one * downsample) : scaling.levels;
  const gains = downsample > 1 ? scaling.gains.map((one) => one / downsample) : scaling.gains;
  const runValues = numChannels * downsample | 0;
  const count = spectra.length / runValues | 0;
  const last = numChannels - 1;
  for (let tile = 0; tile < count; tile += TILE_SAMPLES) {
    const end = block.count + Math.min(count, tile + TILE_SAMPLES) | 0;
    for (let a = 0; a < numChannels; a += 4) {
      const b = Math.min(a + 1, last), c = Math.min(a + 2, last), d = Math.min(a + 3, last);
      const levelA = levels[a], levelB = levels[b], levelC = levels[c], levelD = levels[d];
      const gainA = gains[a], gainB = gains[b], gainC = gains[c], gainD = gains[d];
      const rowA = a * stride | 0, rowB = b * stride | 0;
      const rowC = c * stride | 0, rowD = d * stride | 0;
      let from = tile * runValues | 0;
      for (let at = block.count + tile | 0; at < end; at++, from = from + runValues | 0) {
        values[rowA + at | 0] = (spectra[from + a | 0] - levelA) * gainA;
        values[rowB + at | 0] = (spectra[from + b | 0] - levelB) * gainB;
        values[rowC + at | 0] = (spectra[from + c | 0] - levelC) * gainC;
        values[rowD + at | 0] = (spectra[from + d | 0] - levelD) * gainD;
      }
    }
  }
  block.count += count;
}
