/** A band as PRESTO's products give it: channel 0 is the lowest. */
export interface RisingBand {
  lowChannelMhz: number;
  channelWidthMhz: number;
  numChannels: number;
}

export function risingChannelMhz(band: RisingBand, channel: number): number {
  return Number((band.lowChannelMhz + channel * band.channelWidthMhz).toPrecision(13));
}

export function highChannelMhz(band: RisingBand): number {
  return risingChannelMhz(band, band.numChannels - 1);
}
