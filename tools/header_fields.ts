import { z } from "zod";
import { bottomChannelMhz, durationS } from "../lib/observation/observation.ts";
import { positionFields } from "../lib/observation/sky.ts";
import type { Values } from "./define.ts";
import { maybeText } from "./parameters.ts";
import type { Recording } from "../lib/formats/recording.ts";
import { mjdOf } from "../lib/observation/epoch.ts";

/** Without the digits that only rounding made. */
export function tidy(value: number, digits = 13): number {
  return Number(value.toPrecision(digits));
}

export const headerShape = {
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
export function headerFields(observation: Recording): Values<typeof headerShape> {
  const { position, topChannelMhz, channelWidthMhz, numChannels } = observation;
  return {
    file_format: observation.format,
    telescope: observation.telescope,
    source_name: observation.sourceName,
    mjd_start: mjdOf(observation.start),
    ...positionFields(position),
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
