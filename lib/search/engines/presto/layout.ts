/** How a batch of DMs is cut into PRESTO calls. Pure, so that estimates and commands agree. */
import { stagedBlockSamples } from "../../../presto/raw_data.ts";
import { MAX_DOPPLER } from "../../../signal/constants.ts";
import { channelDelayS, channelSmearS, sweepS } from "../../../signal/dedispersion/dispersion.ts";
import { goodFftLength } from "../../../signal/fourier/fft_length.ts";
import type { SearchPlan } from "../../planning/search_plan.ts";
import type { Recording } from "../../../formats/recording.ts";
import { ALLOWED_LOSSES, type DmPass } from "../../planning/dm_plan.ts";

export const MAX_SUBBANDS = 4096;
// accelsearch works in steps of about 1000 bins, and searches nothing of a shorter spectrum.
const MIN_FFT_SAMPLES = 4096;
// single_pulse_search.py detrends by 1000 samples, which eats pulses much wider than this.
const WIDEST_BOXCAR_SAMPLES = 30;
const AVERAGING_STEP = 16;
const MIN_AVERAGED_SAMPLES = 100;

export interface SeriesShape {
  sampleTimeS: number;
  realSamples: number;
  /** With its padding. */
  numSamples: number;
}

export function seriesShape(
  { numSamples, sampleTimeS, inf }: Recording,
  { frame }: Pick<SearchPlan, "frame">,
  downsample: number,
): SeriesShape {
  if (inf) {
    return { sampleTimeS, realSamples: numSamples, numSamples: inf.numSamples };
  }
  const stretch = frame === "barycentric" ? 1 + MAX_DOPPLER : 1;
  const realSamples = Math.ceil(numSamples * stretch / downsample);
  return { sampleTimeS: sampleTimeS * downsample, realSamples, numSamples: fftLength(realSamples) };
}

function fftLength(realSamples: number): number {
  return goodFftLength(Math.max(realSamples, MIN_FFT_SAMPLES));
}

export function segmentShape(series: SeriesShape, numSegments: number): SeriesShape {
  const realSamples = Math.floor(series.realSamples / numSegments);
  return { ...series, realSamples, numSamples: fftLength(realSamples) };
}

/** Wide pulses are searched in copies of the series that are averaged by these factors. */
export function pulseLevels(
  series: SeriesShape,
  maxWidthS: number,
): { factor: number; widthS: number }[] {
  const levels = [];
  for (let factor = 1;; factor *= AVERAGING_STEP) {
    const reachS = (WIDEST_BOXCAR_SAMPLES + 0.5) * factor * series.sampleTimeS;
    const isLast = reachS >= maxWidthS ||
      series.realSamples / (factor * AVERAGING_STEP) < MIN_AVERAGED_SAMPLES;
    levels.push({ factor, widthS: isLast ? maxWidthS : reachS });
    if (isLast) return levels;
  }
}

export function divisors(count: number, most: number): number[] {
  return Array.from({ length: Math.min(count, most) }, (_, at) => at + 1)
    .filter((divisor) => count % divisor === 0);
}

/** The sweep across the lowest subband, which is the longest. */
export function subbandSweepS(band: Recording, numSubbands: number, dm: number): number {
  const { numChannels } = band;
  return channelDelayS(band, numChannels - 1, dm) -
    channelDelayS(band, numChannels - numChannels / numSubbands, dm);
}

/** The fewest subbands that `suits` takes and whose sweep fits a block; PRESTO stops otherwise. */
export function chooseSubbands(
  band: Recording,
  dm: number,
  suits: (numSubbands: number) => boolean,
): number {
  const counts = divisors(band.numChannels, MAX_SUBBANDS);
  const blockS = 0.99 * stagedBlockSamples(band) * band.sampleTimeS;
  return counts.find((count) => suits(count) && subbandSweepS(band, count, dm) < blockS) ??
    counts[counts.length - 1];
}

/**
 * Subbands are formed at the middle DM. The error at the ends stays under half the blurred width of
 * the narrowest pulse that the trials are planned for.
 */
export function dedispersionSubbands(band: Recording, dms: DmPass): number {
  const halfSpan = (dms.numDms - 1) * dms.dmStep / 2;
  const blurS = Math.hypot(
    Math.min(sweepS(band, dms.dmStep), ...ALLOWED_LOSSES.map(({ widthS }) => widthS)),
    dms.downsample * band.sampleTimeS,
    channelSmearS(band, band.numChannels - 1, dms.dmLow),
  );
  return chooseSubbands(
    band,
    dms.dmLow + halfSpan,
    (count) => subbandSweepS(band, count, halfSpan) <= blurS / 2,
  );
}

/** `count` consecutive parts of nearly equal size. */
export function splitEvenly<T>(items: T[], count: number): T[][] {
  const edge = (part: number): number => Math.round(part * items.length / count);
  return Array.from({ length: count }, (_, part) => items.slice(edge(part), edge(part + 1)));
}
