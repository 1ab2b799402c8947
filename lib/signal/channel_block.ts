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
  /** The first and end of each run of its samples that holds no data. */
  blanks: [number, number][];
}

const TILE_SAMPLES = 16;

export function newChannelBlock(
  numChannels: number,
  capacity: number,
  downsample: number,
): ChannelBlock {
  // Rows a power of two apart would compete for the same cache lines.
  const stride = capacity + 16;
  const values = new Float32Array(numChannels * stride);
  return { values, numChannels, stride, first: 0, count: 0, downsample, blanks: [] };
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

/** Appends the means of runs of spectra, which it overwrites, as (mean - level) * gain. */
export function appendSpectra(
  block: ChannelBlock,
  spectra: Float32Array,
  { levels, gains }: { levels: Float32Array; gains: Float32Array },
): void {
  const { values, numChannels, stride, downsample } = block;
  if (downsample > 1) addRuns(spectra, numChannels, downsample);
  const runValues = numChannels * downsample;
  const count = spectra.length / runValues | 0;
  for (let tile = 0; tile < count; tile += TILE_SAMPLES) {
    const length = Math.min(TILE_SAMPLES, count - tile);
    for (let channel = 0; channel < numChannels; channel++) {
      const level = levels[channel] * downsample, gain = gains[channel] / downsample;
      let to = channel * stride + block.count + tile;
      for (let from = tile * runValues + channel, end = to + length; to < end; from += runValues) {
        values[to++] = (spectra[from] - level) * gain;
      }
    }
  }
  block.count += count;
}
