import { mjdOf } from "../../observation/epoch.ts";
import { bottomChannelMhz, MAX_CHANNELS, type Observation } from "../../observation/observation.ts";
import { badFile } from "../text.ts";

const SAMPLE_BITS = [1, 2, 4, 8, 16, 32];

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
export function checkHeader(path: string, header: Observation): void {
  const { numChannels, bitsPerSample, sampleTimeS, channelWidthMhz } = header;
  const startMjd = mjdOf(header.start);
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
