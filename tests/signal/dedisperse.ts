import { ChannelWindow, newTile } from "../../lib/signal/dedispersion/channel_window.ts";
import { Dedisperser, sweepSamples, toFloats } from "../../lib/signal/dedispersion/dedisperser.ts";
import { Workspace } from "../../lib/signal/kernels.ts";

/** Each sum from sample `from` on. The blocks are much shorter than any sweep. */
export function dedisperseCounts(
  band,
  counts,
  changes,
  { downsample = 1, from = 0, endLevel = 64 } = {},
) {
  const { numChannels } = band;
  using space = new Workspace();
  const spec = { partEdges: [0, numChannels], ...changes };
  const grid = { ...band, sampleTimeS: downsample * band.sampleTimeS };
  const to = Math.floor(counts.length / numChannels / downsample);
  const window = new ChannelWindow(space, {
    ...{ numChannels, downsample, from, to, blockSamples: 64 },
    sweepSamples: sweepSamples(grid, spec),
  });
  const dedisperser = new Dedisperser(space, grid, window, spec);
  const series = Array.from({ length: dedisperser.numSums }, () => new Float32Array(to));
  const [sums, floats] = [Int16Array, Float32Array].map((Type) =>
    space.array(Type, 64 * series.length)
  );
  function take([first, count]) {
    dedisperser.sum(count, sums, 64);
    toFloats(sums, floats, spec.partEdges);
    series.forEach((one, at) => one.set(floats.subarray(64 * at, 64 * at + count), first));
  }
  const tile = newTile(space, numChannels);
  for (let first = 0; first < counts.length; first += tile.length) {
    const piece = counts.subarray(first, first + tile.length);
    tile.set(piece);
    for (const block of window.add(tile.subarray(0, piece.length), first / numChannels)) {
      take(block);
    }
  }
  for (const block of window.finish(endLevel)) take(block);
  return series;
}
