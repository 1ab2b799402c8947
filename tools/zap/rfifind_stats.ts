import { z } from "zod";
import { invalidArgument, quote } from "../../lib/errors.ts";
import type { RfiStats } from "../../lib/formats/presto/rfi_stats.ts";
import { formatWeights, toRanges } from "../../lib/formats/presto/weights.ts";
import { openMaskAlone, openStats } from "../../lib/presto/mask.ts";
import { safeStem, stemOf } from "../../lib/presto/names.ts";
import { type Bandpass, findBadChannels } from "../../lib/signal/interference/bad_channels.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, optional } from "../file_parameters.ts";
import { maybeText, texts } from "../parameters.ts";
import { type RisingBand, risingChannelMhz } from "../../lib/formats/presto/rising_band.ts";

/** Averages over the intervals that are not masked whole, or over all if none is left. */
function averageBandpass(stats: RfiStats, badIntervals: number[]): Bandpass {
  const { numChannels, numIntervals } = stats;
  const skipped = new Set(badIntervals.length < numIntervals ? badIntervals : []);
  const [means, deviations, powers] = [stats.means, stats.deviations, stats.powers].map(
    (values) => {
      const average = new Float64Array(numChannels);
      values.forEach((value, at) => {
        if (skipped.has(Math.floor(at / numChannels)) || !Number.isFinite(value)) return;
        average[at % numChannels] += value / (numIntervals - skipped.size);
      });
      return average;
    },
  );
  return { means, deviations, powers };
}

function formatBandpass({ means, deviations, powers }: Bandpass, band: RisingBand | null): string {
  const rows = Array.from(means, (mean, at) => {
    const figures = [mean, deviations[at], powers[at]].map((value) => value.toPrecision(6));
    return `${at} ${band ? risingChannelMhz(band, at) : "nan"} ${figures.join(" ")}\n`;
  });
  return `# Channel, MHz, mean, standard deviation, highest power\n${rows.join("")}`;
}

export const rfifindStats: Tool = defineRunTool({
  name: "rfifind_stats",
  description: "List the bad channels and intervals of an rfifind run, and write channel weights.",
  profiles: ["rfi_prep"],
  needs: null,
  files: {
    stats_file: file(openStats, ".stats"),
    mask_file: optional(file(openMaskAlone, "Default: the .mask beside it")),
  },
  echoes: ["stats_file"],
  result: {
    mask_file: maybeText,
    summary_file: z.string(),
    weights_file: z.string(),
    zapchans_file: z.string(),
    num_channels: z.int(),
    bad_channels: z.array(z.int()).describe("0 is the lowest frequency"),
    bad_bands_mhz: z.array(z.object({ low: z.number(), high: z.number() }))
      .describe("Centres of the first and last channel of each bad stretch"),
    bad_intervals: z.array(z.int()),
    notes: texts,
  },
  check({ stats_file: { file, stats, ownMask }, mask_file }) {
    const used = mask_file ?? ownMask;
    if (!used) return;
    const { numChannels, intervals } = used.mask;
    if (numChannels === stats.numChannels && intervals.length === stats.numIntervals) return;
    const problem = `${quote(used.file.name)} and ${quote(file.name)} differ in size`;
    throw invalidArgument(problem, "Give the two files of one presto_rfifind run.");
  },
  async run({ stats_file, mask_file }, run) {
    const { mask, file: maskFile } = mask_file ?? stats_file.ownMask ?? {};
    const band = mask ?? stats_file.band;
    const bad_intervals = [...mask?.intervals.keys() ?? []]
      .filter((at) => mask!.intervals[at] === "all" || mask!.zappedIntervals.includes(at));
    const bandpass = averageBandpass(stats_file.stats, bad_intervals);
    const reasons = { ...findBadChannels(bandpass), "the mask": [...mask?.zappedChannels ?? []] };
    const bad_channels = [...new Set(Object.values(reasons).flat())].sort((a, b) => a - b);
    if (!mask) run.warn("With no .mask, bad intervals are not known.");
    if (!band) run.warn("With no .mask or .inf, the channels' frequencies are not known.");
    const { numChannels } = stats_file.stats;
    const write = (suffix: string, text: string): Promise<string> =>
      run.files.writeArtifact(`${safeStem(stemOf(stats_file.file.name))}.${suffix}`, text);
    return {
      mask_file: maskFile?.given ?? null,
      summary_file: await write("bandpass", formatBandpass(bandpass, band)),
      weights_file: await write("weights", formatWeights(numChannels, bad_channels)),
      zapchans_file: await write("zapchans", bad_channels.map((at) => `${at}\n`).join("")),
      num_channels: numChannels,
      bad_channels,
      bad_bands_mhz: !band ? [] : toRanges(bad_channels).map(([first, last]) => ({
        low: risingChannelMhz(band, first),
        high: risingChannelMhz(band, last),
      })),
      bad_intervals,
      notes: [
        "Worked out by presto-mcp, with the thresholds of rfifind_stats.py.",
        ...Object.entries(reasons).filter(([, channels]) => channels.length)
          .map(([reason, { length }]) =>
            `Bad for ${reason}: ${length} of ${numChannels} channels.`
          ),
      ],
    };
  },
});
