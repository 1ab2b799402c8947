// The second pass over the raw data, which writes the working copy.
import type { Span } from "../../signal/interference/blank_spectra.ts";
import { blockStart, rowOf } from "../../signal/interference/cells.ts";
import type { Cleaning } from "../../signal/interference/cleaning.ts";
import { fillWithNoise, Requantiser } from "../../signal/interference/spectra.ts";
import { Workspace } from "../../signal/kernels.ts";
import type { Report } from "../workers/report.ts";
import { CopyFile, type CopyLayout } from "./copy_file.ts";
import { type RawStretch, TileReader } from "./tiles.ts";

interface WritingJob {
  source: RawStretch;
  copy: CopyLayout;
  cleaning: Cleaning;
  /** In order. */
  dropouts: Span[];
  from: number;
  to: number;
}

/** Writes the blocks `from` up to `to`. The result does not depend on how blocks are shared out. */
export async function writeCleanBlocks(job: WritingJob, report: Report): Promise<void> {
  const { cleaning, dropouts, from, to } = job;
  const { numChannels, causes, levels, gains, liveChannels, commonLevels } = cleaning;
  using reader = await TileReader.open(job.source);
  using file = new CopyFile(job.copy);
  using space = new Workspace();
  const requantiser = new Requantiser(space, numChannels);
  const counts = space.bytes(reader.tileSamples * numChannels);
  let nextDropout = 0;
  for (let block = from; block < to; block++) {
    const [start, end] = [blockStart(cleaning, block), blockStart(cleaning, block + 1)];
    for (let channel = 0, cell = block * numChannels; channel < numChannels; channel++, cell++) {
      const slope = (levels[cell + numChannels] - levels[cell]) / (end - start);
      requantiser.setChannel(channel, levels[cell], slope, gains[cell]);
    }
    const blockCauses = rowOf(causes, numChannels, block);
    const blanked = liveChannels.filter((channel) => blockCauses[channel]);
    const commonSlope = (commonLevels[block + 1] - commonLevels[block]) / (end - start);
    for await (const [first, values] of reader.tiles(start, end)) {
      requantiser.convert(values, counts, first, start);
      for (let sample = first, at = 0; at < values.length; sample++, at += numChannels) {
        while (dropouts[nextDropout]?.[1] <= sample) nextDropout++;
        const channels = dropouts[nextDropout]?.[0] <= sample ? liveChannels : blanked;
        fillWithNoise(
          counts,
          at,
          channels,
          sample,
          commonLevels[block] + commonSlope * (sample - start),
        );
      }
      file.write(first, counts.subarray(0, values.length));
    }
    report((block + 1 - from) / (to - from));
  }
}
