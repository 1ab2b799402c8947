import { durationS, type Observation } from "../observation/observation.ts";
import type { SkyPosition } from "../observation/sky.ts";
import { type RawOrSeries, samplingOf } from "../presto/fold_input.ts";
import { sweepS } from "../signal/dedispersion/dispersion.ts";

/** What planning, sifting and vetting need to know of raw data and of a time series alike. */
export interface SourceFacts {
  /** Null for a time series, or for raw data with one channel. */
  observation: Observation | null;
  lengthS: number;
  sampleTimeS: number;
  numSamples: number;
  /** The delay across the band at DM 1; 0 without a band. */
  sweepPerDmS: number;
  /** The DM of a time series. */
  fixedDm: number | null;
  position: SkyPosition | null;
  centreMhz: number;
}

export function factsOf(source: RawOrSeries): SourceFacts {
  const { numSamples, sampleTimeS } = samplingOf(source);
  const sampling = { numSamples, sampleTimeS, lengthS: durationS({ numSamples, sampleTimeS }) };
  if ("inf" in source) {
    const { radio, position } = source.inf;
    const centreMhz = radio ? radio.lowChannelMhz + radio.bandwidthMhz / 2 : 1400;
    return {
      ...sampling,
      observation: null,
      sweepPerDmS: 0,
      fixedDm: radio?.dm ?? 0,
      position,
      centreMhz,
    };
  }
  const { observation } = source;
  const hasBand = observation.numChannels > 1;
  return {
    ...sampling,
    observation: hasBand ? observation : null,
    sweepPerDmS: sweepS(observation, 1),
    fixedDm: hasBand ? null : Math.max(0, observation.referenceDm || 0),
    position: observation.position,
    centreMhz: observation.topChannelMhz -
      observation.channelWidthMhz * (observation.numChannels - 1) / 2,
  };
}
