import type { FoldCube, FoldTrial } from "../../../signal/folding/fold_cube.ts";

/** Per profile: count, mean and variance of the samples, bins, mean and variance of a bin, chi². */
export const STATS_PER_PROFILE = 7;
export const POSITION_BYTES = 16;

/** A period in seconds and its two derivatives; zeros where the fold has none in that frame. */
export type PeriodTerms = [periodS: number, first: number, second: number];

/** A fold, as prepfold saves it. */
export interface Pfd {
  dataFile: string;
  candidate: string;
  telescope: string;
  /** show_pfd writes its plot and .bestprof under this name, such as `x.pfd.ps/CPS`. */
  plotDevice: string;
  /** Sexagesimal, or "Unknown". */
  ra: string;
  dec: string;
  /** 1 for a time series, which has no band and no DM of its own. */
  numChannels: number;
  lowChannelMhz: number;
  channelWidthMhz: number;
  /** The part of the file that was folded, as fractions of it. */
  startFraction: number;
  endFraction: number;
  /** 0 where the fold has none in that frame. */
  topocentricMjd: number;
  barycentricMjd: number;
  velocityOverC: number;
  /** The frame of `cube` and `best`. */
  isBarycentric: boolean;
  topocentric: PeriodTerms;
  barycentric: PeriodTerms;
  foldSecondDerivativeHzS2: number;
  /** Period, eccentricity, size, periastron angle and time, and the two rates of change. */
  orbit: Float64Array;
  /** prepfold's pstep, pdstep, dmstep, ndmfact and npfact. */
  searchSteps: Int32Array;
  trialDms: Float64Array;
  trialPeriodsS: Float64Array;
  trialPeriodDerivatives: Float64Array;
  /** prepfold shares a sample among the bins it touches. Other folds put it into one. */
  folded: "shared samples" | "whole samples" | "events";
  /** Its spin is read from, and written to, `topocentric` and `barycentric`. */
  readonly best: Readonly<FoldTrial>;
  cube: FoldCube;
}

/** Null for a fold without a band: one of events, or of a series in an older file. */
export function foldDm({ best, numChannels, lowChannelMhz }: Pfd): number | null {
  return numChannels > 1 || lowChannelMhz > 0 ? best.dm : null;
}

export function samplesFolded({ counts, numSubbands }: FoldCube): number {
  return counts.reduce((sum, count, at) => at % numSubbands ? sum : sum + count, 0);
}

/** The share of the bins that stays independent when prepfold folds; its chi-square allows for it. */
export function independentShare(periodS: number, numBins: number, sampleTimeS: number): number {
  const samplesPerBin = periodS / numBins / sampleTimeS;
  return 0.96 * samplesPerBin * (1 + samplesPerBin ** 1.806) ** (-1 / 1.806);
}
