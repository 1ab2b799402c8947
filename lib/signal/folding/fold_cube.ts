import { dispersionDelayS } from "../dedispersion/dispersion.ts";

/** Data folded by part of the observation, subband and phase bin, as in a PRESTO .pfd. */
export interface FoldCube {
  numParts: number;
  /** Subband 0 is the lowest. A time series has one. */
  numSubbands: number;
  numBins: number;
  /** [part][subband][bin]. Channels are dedispersed within a subband; subbands are not aligned. */
  sums: Float64Array;
  /** [part][subband]: how many samples were folded, and one sample's mean and variance. */
  counts: Float64Array;
  means: Float64Array;
  variances: Float64Array;
  /** The frequency to which each subband was dedispersed: that of its top channel. */
  subbandMhz: Float64Array;
  sampleTimeS: number;
  /** What it was folded with; they hold at its start. */
  frequencyHz: number;
  frequencyDerivativeHzS: number;
}

/** A DM and a spin at which to add a cube up. */
export interface FoldTrial {
  dm: number;
  frequencyHz: number;
  frequencyDerivativeHzS: number;
}

/** How much later a pulse comes in the lowest subband than in the highest. */
export function sweepTurns({ frequencyHz, subbandMhz }: FoldCube, dm: number): number {
  return frequencyHz * dispersionDelayS(dm, subbandMhz[0], subbandMhz[subbandMhz.length - 1]);
}
