import type { Observation } from "../../../observation/observation.ts";
import { type ChannelWindow, newTile } from "../../../signal/dedispersion/channel_window.ts";
import { Workspace } from "../../../signal/kernels.ts";
import { meanOf } from "../../../signal/statistics/robust.ts";
import { openSpectra } from "../../cleaning/tiles.ts";
import type { Report } from "../../workers/report.ts";

/** Past the end the data stay at the mean of this many spectra, so that red noise leaves no step. */
const END_SPECTRA = 1024;

export interface WindowUse {
  window: ChannelWindow;
  /** Takes the first sample and the length of each block. */
  onBlock(first: number, count: number): void;
}

/** Reads the working copy once, and passes it through all the windows. */
export async function feedWindows(
  source: Observation,
  uses: WindowUse[],
  report: Report,
): Promise<void> {
  const { numChannels, numSamples } = source;
  using spectra = await openSpectra(source);
  using space = new Workspace();
  const tile = newTile(space, numChannels);
  function read(first: number, end: number): Uint8Array {
    const bytes = tile.subarray(0, (end - first) * numChannels);
    spectra.packed!.readInto(first, bytes);
    return bytes;
  }
  const step = tile.length / numChannels;
  const from = Math.min(...uses.map(({ window }) => window.firstSpectrum));
  const to = Math.min(numSamples, Math.max(...uses.map(({ window }) => window.endSpectrum)));
  for (let first = from; first < to; first += step) {
    const bytes = read(first, to);
    for (const { window, onBlock } of uses) {
      for (const block of window.add(bytes, first)) onBlock(...block);
    }
    report((first - from) / (to - from));
  }
  const tail = Math.min(numSamples, END_SPECTRA);
  let endLevel = 0;
  for (let first = numSamples - tail; first < numSamples; first += step) {
    const bytes = read(first, numSamples);
    endLevel += meanOf(bytes) * bytes.length / numChannels / tail;
  }
  for (const { window, onBlock } of uses) {
    for (const block of window.finish(endLevel)) onBlock(...block);
  }
}
