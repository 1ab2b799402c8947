import { z } from "zod";
import { type Band, channelMhz } from "../signal/dedispersion/dispersion.ts";
import { epochSchema } from "./epoch.ts";

export const MAX_CHANNELS = 2 ** 18;

export const frameSchema = z.enum(["topocentric", "barycentric"]);
export type Frame = z.infer<typeof frameSchema>;

export const frameName = (isBarycentric: boolean): Frame =>
  isBarycentric ? "barycentric" : "topocentric";

/** Raw data or a time series, which is data of one channel. Parsing a Recording gives this. */
export const observationSchema = z.object({
  /** In order of time. */
  files: z.array(z.string()),
  /** As its reader names it: "SIGPROC filterbank", "PSRFITS", "PRESTO time series". */
  format: z.string(),
  sourceName: z.string(),
  telescope: z.string(),
  instrument: z.string().optional(),
  beam: z.number().nullable(),
  position: z.object({ raDeg: z.number(), decDeg: z.number() }).nullable(),
  start: epochSchema,
  frame: frameSchema,
  numChannels: z.number(),
  /** Its centre. For a series, that of the top channel in its sum; 0 if it is not radio data. */
  topChannelMhz: z.number(),
  /** Positive, whatever the order in the file. */
  channelWidthMhz: z.number(),
  sampleTimeS: z.number(),
  /** Without any padding. */
  numSamples: z.number(),
  bitsPerSample: z.number(),
  /** Null unless it is a time series. */
  dedispersedDm: z.number().nullable(),
  /** How many channels were added up to give each of its own: 1 for raw data. */
  summedChannels: z.number(),
});
export type Observation = z.infer<typeof observationSchema>;

/** Data with a band, which can be dedispersed, and not a time series. */
export function hasBand({ numChannels }: Pick<Observation, "numChannels">): boolean {
  return numChannels > 1;
}

export function bottomChannelMhz(band: Band): number {
  return channelMhz(band, band.numChannels - 1);
}

/** The channels that were observed, which a series has summed. */
export function observedBand(observation: Observation): Band {
  const { numChannels, summedChannels, topChannelMhz, channelWidthMhz } = observation;
  return { numChannels: numChannels * summedChannels, topChannelMhz, channelWidthMhz };
}

export function centreMhz(observation: Observation): number {
  return channelMhz(observation, (observedBand(observation).numChannels - 1) / 2);
}

export function durationS(sampling: Pick<Observation, "numSamples" | "sampleTimeS">): number {
  return sampling.numSamples * sampling.sampleTimeS;
}
