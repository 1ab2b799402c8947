import { z } from "zod";
import { readMask } from "../../lib/formats/presto/mask.ts";
import { formatRanges, readWeights } from "../../lib/formats/presto/weights.ts";
import { safeStem, stemOf } from "../../lib/presto/names.ts";
import type { InputFile } from "../../lib/runs/path_guard.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { texts } from "../parameters.ts";

/** A channel's weight is the share of the intervals in which it is not masked. */
async function weightsOfMask(path: string): Promise<Map<number, number>> {
  const { numChannels, intervals, zappedChannels } = await readMask(path);
  const partial = intervals.filter((channels) => channels !== "all");
  const kept = new Float64Array(numChannels).fill(partial.length);
  for (const channels of partial) for (const channel of channels) kept[channel]--;
  for (const channel of zappedChannels) kept[channel] = 0;
  return new Map(kept.map((count) => count / intervals.length).entries());
}

async function openWeights(
  file: InputFile,
): Promise<{ file: InputFile; weights: Map<number, number> }> {
  const read = /\.mask$/i.test(file.name) ? weightsOfMask : readWeights;
  return { file, weights: await read(file.path) };
}

export const weightsToIgnorechan: Tool = defineRunTool({
  name: "weights_to_ignorechan",
  description: "Turn channel weights into a list for PRESTO's -ignorechan.",
  label: "experimental",
  profiles: ["rfi_prep"],
  needs: null,
  files: { weights_file: file(openWeights, ".weights or .mask") },
  input: { threshold: z.number().min(0).max(1).default(0).describe("Highest weight to ignore") },
  echoes: ["weights_file"],
  result: {
    ignorechan_file: z.string(),
    ignorechan: z.string(),
    ignore_channels: z.array(z.int()).describe("0 is the lowest frequency"),
    notes: texts,
  },
  async run({ weights_file: { file, weights }, threshold }, run) {
    const channels = [...weights].filter(([, weight]) => weight <= threshold)
      .map(([channel]) => channel).sort((a, b) => a - b);
    if (channels.length === weights.size) run.warn("Every listed channel is to be ignored.");
    const ignorechan = formatRanges(channels);
    const name = `${safeStem(stemOf(file.name))}.ignorechan`;
    return {
      ignorechan_file: await run.files.writeArtifact(name, `${ignorechan}\n`),
      ignorechan,
      ignore_channels: channels,
      notes: [`presto-mcp found ${channels.length} of ${weights.size} channels to ignore.`],
    };
  },
});
