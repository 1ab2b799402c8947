import { type ChannelBlock, channelOf } from "../dedispersion/channel_block.ts";
import { Random } from "../statistics/random.ts";

/** Noise never repeats itself over this many values, even at one bit. */
const MIN_BLANK_VALUES = 64;
/** With fewer channels, a run of equal values may be real: photon counts, say. */
const MIN_CHANNELS = 4;
const MIN_REAL_SHARE = 0.25;

function repeats(spectra: Float32Array, from: number, count: number, lag: number): boolean {
  if (from + lag < 0 || from + lag + count > spectra.length) return false;
  for (let at = from; at < from + count; at++) if (spectra[at] !== spectra[at + lag]) return false;
  return true;
}

/** Runs of spectra that are flat or all alike, as first and end: dropouts and padding, not data. */
export function findBlankRuns(spectra: Float32Array, numChannels: number): [number, number][] {
  const runs: [number, number][] = [];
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

/** For measuring a block: its blanks become copies of its real samples, or it all becomes zero. */
export function patchBlanks(block: ChannelBlock): void {
  if (block.blanks.length === 0) return;
  const isBlank = new Uint8Array(block.count);
  for (const [from, to] of block.blanks) isBlank.fill(1, from, to);
  const real = [...isBlank.keys()].filter((at) => !isBlank[at]);
  if (real.length < MIN_REAL_SHARE * block.count) return void block.values.fill(0);
  const random = new Random(real.length);
  const origins = Int32Array.from(
    isBlank,
    (blank, at) => blank ? real[Math.floor(random.uniform() * real.length)] : at,
  );
  for (let channel = 0; channel < block.numChannels; channel++) {
    const samples = channelOf(block, channel);
    for (let at = 0; at < samples.length; at++) samples[at] = samples[origins[at]];
  }
}
