/** PRESTO's value, 1/2.41e-4, so that both engines give one DM for one signal. */
const DISPERSION_S_MHZ2 = 1 / 2.41e-4;

export interface Band {
  numChannels: number;
  topChannelMhz: number;
  channelWidthMhz: number;
}

export interface SampledBand extends Band {
  sampleTimeS: number;
  numSamples: number;
}

/** Channels are counted from the top. */
export function channelMhz(band: Band, channel: number): number {
  return band.topChannelMhz - channel * band.channelWidthMhz;
}

export function dispersionDelayS(dm: number, lowMhz: number, highMhz: number): number {
  return lowMhz === highMhz ? 0 : DISPERSION_S_MHZ2 * dm * (lowMhz ** -2 - highMhz ** -2);
}

/** How much later a pulse arrives in a channel than at the top of the band. */
export function channelDelayS(band: Band, channel: number, dm: number): number {
  return dispersionDelayS(dm, channelMhz(band, channel), band.topChannelMhz);
}

export function sweepS(band: Band, dm: number): number {
  return channelDelayS(band, band.numChannels - 1, dm);
}

/** The sweep inside one channel, which no dedispersion removes. */
export function channelSmearS(band: Band, channel: number, dm: number): number {
  return 2 * DISPERSION_S_MHZ2 * dm * band.channelWidthMhz / channelMhz(band, channel) ** 3;
}
