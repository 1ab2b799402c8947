import { z } from "zod";
import { invalidArgument, quote } from "../../lib/errors.ts";
import { type Inf, readInf } from "../../lib/formats/presto/inf.ts";
import { durationS } from "../../lib/observation/observation.ts";
import {
  formatGroups,
  formatRankCounts,
  type RankedGroup,
} from "../../lib/formats/pulses/pulse_groups.ts";
import {
  type EventsInput,
  openEvents,
  readAllEvents,
  requireFewEvents,
} from "../../lib/presto/pulse_events.ts";
import { warnIfMixed } from "../../lib/presto/series.ts";
import type { InputFile } from "../../lib/runs/path_guard.ts";
import type { Run } from "../../lib/runs/run.ts";
import { rankGroups } from "../../lib/candidates/bursts/pulse_ranks.ts";
import { dispersionDelayS } from "../../lib/signal/dedispersion/dispersion.ts";
import type { Tool, Values } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, fileList } from "../file_parameters.ts";
import { texts } from "../parameters.ts";
import { groupRow, groupRowSchema, ranNatively } from "./rows.ts";
import { highChannelMhz } from "../../lib/formats/presto/rising_band.ts";

const LISTED_GROUPS = 10;
export const GROUPS_FILE = "groups.txt";
const RANKS = "Ranks: 6 and 5 peak at one DM above 8 sigma, 4 and 3 below it; " +
  "0 peaks at the edge of the DMs searched; 2 is interference; 1 is noise and is not listed.";

export interface RadioInf {
  inf: Inf;
  /** The delay across the band at DM 1. */
  sweepPerDmS: number;
}

export async function openRadioInf({ given, path }: InputFile): Promise<RadioInf> {
  const inf = await readInf(path);
  if (!inf.radio?.lowChannelMhz) {
    throw invalidArgument(
      `${quote(given)} describes no radio band`,
      "Give the .inf of a series that was searched.",
    );
  }
  const sweepPerDmS = dispersionDelayS(1, inf.radio.lowChannelMhz, highChannelMhz(inf.radio));
  return { inf, sweepPerDmS };
}

export const groupingInput = {
  min_group: z.int().min(1).optional().describe("Fewer events are noise"),
  use_dm_plan: z.boolean().default(false),
};

export async function groupEvents(
  run: Run,
  inputs: Pick<EventsInput, "path" | "inf">[],
  { inf, sweepPerDmS }: RadioInf,
  { min_group, use_dm_plan }: Values<typeof groupingInput>,
): Promise<{ groups: RankedGroup[]; noiseCount: number; notes: string[] }> {
  const events = await readAllEvents(inputs);
  warnIfMixed(run, [inf, ...inputs.flatMap((input) => input.inf ?? [])]);
  const dms = inputs.flatMap((input) => input.inf?.radio?.dm ?? []);
  const rules = { sweepPerDmS, sampleTimeS: inf.sampleTimeS, dms, minGroup: min_group };
  const { groups, noiseCount } = rankGroups(events, rules);
  await run.files.writeArtifact(GROUPS_FILE, formatGroups(groups));
  if (groups.length === 0) {
    run.warn(`No group was found: of ${events.length} events, ${noiseCount} groups are too small.`);
  }
  const notes = [ranNatively("rrattrap.py", "fails at import"), RANKS];
  if (use_dm_plan) notes.push("use_dm_plan changes nothing: grouping suits any spacing of DMs.");
  return { groups, noiseCount, notes };
}

export const rrattrap: Tool = defineRunTool({
  name: "rrattrap",
  description: "Group single-pulse events into bursts and rank them; 6 is best.",
  label: "experimental / image-dependent",
  profiles: ["single_pulse"],
  needs: null,
  files: {
    singlepulse_files: fileList(openEvents, ".singlepulse"),
    inf_file: file(openRadioInf, ".inf"),
  },
  input: groupingInput,
  check: ({ singlepulse_files }) => requireFewEvents(singlepulse_files),
  echoes: ["inf_file"],
  result: {
    input_singlepulse_files: texts,
    groups_file: z.string(),
    num_groups: z.int(),
    num_noise_groups: z.int(),
    top_groups: z.array(groupRowSchema),
    output_files: texts,
    notes: texts,
  },
  async run({ singlepulse_files, inf_file, ...rules }, run) {
    const { groups, noiseCount, notes } = await groupEvents(
      run,
      singlepulse_files,
      inf_file,
      rules,
    );
    const { drawGroups, markIfSynthetic } = await import("../../lib/report/plots/index.ts");
    const options = { isSynthetic: run.manifest.synthetic, lengthS: durationS(inf_file.inf) };
    const { png } = await drawGroups(groups, markIfSynthetic(options, inf_file.inf.object));
    return {
      input_singlepulse_files: singlepulse_files.map((input) => input.given),
      groups_file: GROUPS_FILE,
      num_groups: groups.length,
      num_noise_groups: noiseCount,
      top_groups: groups.slice(0, LISTED_GROUPS).map(groupRow),
      output_files: [
        GROUPS_FILE,
        await run.files.writeArtifact("spsummary.txt", formatRankCounts(groups)),
        await run.files.writeArtifact("groups.png", png),
      ],
      notes,
    };
  },
});
