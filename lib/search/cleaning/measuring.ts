// The first pass over the raw data.
import { findBlankRuns, type Span } from "../../signal/interference/blank_spectra.ts";
import { blockStart, type CellStatistics, rowOf } from "../../signal/interference/cells.ts";
import { measurePowers, type PeriodicPowers } from "../../signal/interference/periodic_power.ts";
import { ChannelMeter } from "../../signal/interference/spectra.ts";
import { Workspace } from "../../signal/kernels.ts";
import type { Report } from "../workers/report.ts";
import { type RawStretch, TileReader } from "./tiles.ts";

interface Share {
  source: RawStretch;
  from: number;
  to: number;
}

/** Measures the blocks `from` up to `to` into the shared `stats`. */
export async function measureCells(
  job: Share & { stats: CellStatistics; findsDropouts: boolean },
  report: Report,
): Promise<{ dropouts: Span[]; numMended: number }> {
  const { source, source: { numChannels }, stats, from, to } = job;
  using reader = await TileReader.open(source);
  using space = new Workspace();
  const meter = new ChannelMeter(space, numChannels);
  const dropouts: Span[] = [];
  for (let block = from; block < to; block++) {
    const tiles = reader.tiles(blockStart(stats, block), blockStart(stats, block + 1));
    for await (const [first, values] of tiles) {
      let next = 0;
      for (const [start, end] of job.findsDropouts ? findBlankRuns(values, numChannels) : []) {
        meter.add(values.subarray(next * numChannels, start * numChannels));
        dropouts.push([first + start, first + end]);
        next = end;
      }
      meter.add(values.subarray(next * numChannels));
    }
    stats.counts[block] = meter.count;
    meter.finish(stats, block * numChannels);
    report((block + 1 - from) / (to - from));
  }
  return { dropouts, numMended: reader.numMended };
}

/** Measures the intervals `from` up to `to` into the shared powers. */
export async function measurePeriodicPowers(
  { source, periodic, from, to }: Share & { periodic: PeriodicPowers },
): Promise<void> {
  const { numChannels, numSamples } = source;
  const { intervalSamples, stretchSamples, powers } = periodic;
  using reader = await TileReader.open(source);
  const stretch = new Float32Array(stretchSamples * numChannels);
  for (let interval = from; interval < to && stretchSamples > 0; interval++) {
    const start = Math.min(interval * intervalSamples, numSamples - stretchSamples);
    for await (const [first, values] of reader.tiles(start, start + stretchSamples)) {
      stretch.set(values, (first - start) * numChannels);
    }
    // The edges of a dropout have more power than any tone.
    if (findBlankRuns(stretch, numChannels).length > 0) continue;
    measurePowers(stretch, rowOf(powers, numChannels, interval));
  }
}
