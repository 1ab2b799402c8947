import { z } from "zod";
import { bottomChannelMhz, durationS, type Observation } from "../../lib/formats/observation.ts";
import { formatSexagesimal } from "../../lib/formats/sky.ts";
import { parseKeyValues } from "../../lib/formats/text.ts";
import { openRawData, stageRawData } from "../../lib/presto/raw_data.ts";
import { productError } from "../../lib/runs/workspace.ts";
import type { Tool, Values } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { maybeText } from "../parameters.ts";

const headerShape = {
  file_format: z.string(),
  telescope: z.string(),
  source_name: z.string(),
  mjd_start: z.number(),
  ra: maybeText,
  dec: maybeText,
  sample_time_us: z.number(),
  central_freq_mhz: z.number(),
  low_channel_mhz: z.number(),
  high_channel_mhz: z.number(),
  channel_width_mhz: z.number(),
  num_channels: z.int(),
  total_bandwidth_mhz: z.number(),
  duration_s: z.number(),
  bits_per_sample: z.int(),
};

/** From our own reader, which is right also where PRESTO's is not. */
export function headerFields(observation: Observation): Values<typeof headerShape> {
  const { position, topChannelMhz, channelWidthMhz, numChannels } = observation;
  const tidy = (value: number): number => Number(value.toPrecision(13));
  return {
    file_format: observation.format,
    telescope: observation.telescope,
    source_name: observation.sourceName,
    mjd_start: observation.startMjd,
    ra: position && formatSexagesimal(position.raDeg / 15),
    dec: position && formatSexagesimal(position.decDeg),
    sample_time_us: tidy(observation.sampleTimeS * 1e6),
    central_freq_mhz: tidy((topChannelMhz + bottomChannelMhz(observation)) / 2),
    low_channel_mhz: tidy(bottomChannelMhz(observation)),
    high_channel_mhz: tidy(topChannelMhz),
    channel_width_mhz: tidy(channelWidthMhz),
    num_channels: numChannels,
    total_bandwidth_mhz: tidy(numChannels * channelWidthMhz),
    duration_s: tidy(durationS(observation)),
    bits_per_sample: observation.bitsPerSample,
  };
}

export const readfile: Tool = defineRunTool({
  name: "readfile",
  description: "Read the header of a filterbank or PSRFITS file with PRESTO.",
  profiles: ["core"],
  needs: { programs: ["readfile"] },
  withoutPresto: "Or call presto_inspect_file, which needs no PRESTO.",
  files: { input_file: file(openRawData, "Raw data") },
  result: { ...headerShape, raw_fields: z.record(z.string(), z.string()) },
  async run({ input_file }, run) {
    const { names } = await stageRawData(run, input_file);
    const printed = parseKeyValues((await run.exec(["readfile", ...names])).stdout);
    if (!printed.has("Number of channels")) throw productError("readfile printed no header");
    return { ...headerFields(input_file.observation), raw_fields: Object.fromEntries(printed) };
  },
});
