import type { SkyPosition } from "./sky.ts";
import { badFile } from "../formats/text.ts";

export const MAX_CHANNELS = 2 ** 18;
const SAMPLE_BITS = [1, 2, 4, 8, 16, 32];

/** The time and frequency grid of raw data. Frequencies are those of channel centres. */
export interface Grid {
  numChannels: number;
  topChannelMhz: number;
  /** Positive, whatever the order in the file. */
  channelWidthMhz: number;
  sampleTimeS: number;
  numSamples: number;
}

export interface ObservationHeader extends Grid {
  sourceName: string;
  telescope: string;
  position: SkyPosition | null;
  startMjd: number;
  bitsPerSample: number;
}

export interface Spectra extends Disposable {
  /** Total intensity, one spectrum after another, each from the top channel down. */
  read(firstSample: number, count: number): Promise<Float32Array>;
}

/** One raw data file, whatever its format. */
export interface Observation extends ObservationHeader {
  path: string;
  format: "SIGPROC filterbank" | "PSRFITS";
  numPolarisations: number;
  isAscending: boolean;
  /** The DM at which a file with one channel was dedispersed. */
  referenceDm?: number;
  /** PRESTO reads whole blocks of this many spectra. */
  blockSamples: number;
  /** The fewest bits that hold what `read` gives without loss. */
  losslessBits: number;
  /** Why PRESTO would misread the file as it is; empty if it would not. */
  prestoFaults: string[];
  warnings: string[];
  open(): Promise<Spectra>;
}

export function bottomChannelMhz(grid: Grid): number {
  return grid.topChannelMhz - (grid.numChannels - 1) * grid.channelWidthMhz;
}

/** A band as PRESTO's products give it: channel 0 is the lowest. */
export interface RisingBand {
  lowChannelMhz: number;
  channelWidthMhz: number;
  numChannels: number;
}

export function channelMhz(band: RisingBand, channel: number): number {
  return Number((band.lowChannelMhz + channel * band.channelWidthMhz).toPrecision(13));
}

export function highChannelMhz(band: RisingBand): number {
  return channelMhz(band, band.numChannels - 1);
}

export function durationS(grid: Pick<Grid, "numSamples" | "sampleTimeS">): number {
  return grid.numSamples * grid.sampleTimeS;
}

/** The step of a table of two or more channels. Dedispersion takes them as evenly spaced. */
export function evenStepMhz(path: string, channelsMhz: number[] | Float64Array): number {
  const stepMhz = (channelsMhz[channelsMhz.length - 1] - channelsMhz[0]) / (channelsMhz.length - 1);
  // Tables are often rounded. A step that is no number is left to `checkHeader`.
  const isOff = (mhz: number, at: number): boolean =>
    Math.abs(mhz - channelsMhz[0] - at * stepMhz) > Math.abs(stepMhz) / 4 + 1e-7 * mhz;
  if (!channelsMhz.some(isOff)) return stepMhz;
  const remedy = "Search each evenly spaced part of the band as a file of its own.";
  throw badFile(path, "lists channels that are not evenly spaced", remedy);
}

/** Refuses a header whose numbers cannot be, before anything is sized by them. */
export function checkHeader(path: string, header: ObservationHeader): void {
  const { numChannels, bitsPerSample, sampleTimeS, channelWidthMhz, startMjd } = header;
  const faults: [boolean, string][] = [
    [
      Number.isInteger(numChannels) && numChannels >= 1 && numChannels <= MAX_CHANNELS,
      `${numChannels} channels (1 to ${MAX_CHANNELS} are allowed)`,
    ],
    [SAMPLE_BITS.includes(bitsPerSample), `${bitsPerSample} bits per sample`],
    [sampleTimeS >= 1e-10 && sampleTimeS <= 1e4, `a sample time of ${sampleTimeS} s`],
    [channelWidthMhz > 0 || numChannels === 1, `a channel width of ${channelWidthMhz} MHz`],
    [
      bottomChannelMhz(header) > 0 && header.topChannelMhz < 1e7,
      `a band from ${bottomChannelMhz(header)} to ${header.topChannelMhz} MHz`,
    ],
    [startMjd >= 0 && startMjd < 1e6, `a start at MJD ${startMjd}`],
  ];
  const fault = faults.find(([isSound]) => !isSound);
  if (fault) {
    throw badFile(path, `has an impossible header: ${fault[1].replaceAll("NaN", "(none)")}`);
  }
}
