import { MAX_PULSES, searchBoxcars } from "../../../signal/pulses/boxcar.ts";
import { quickFftLength, realFft } from "../../../signal/fourier/fft.ts";
import { MAX_PEAKS, searchHarmonics } from "../../../signal/fourier/harmonic_search.ts";
import { meanOf } from "../../../signal/statistics/robust.ts";
import { whiten } from "../../../signal/fourier/whitening.ts";
import type { BatchResult, PeriodicHit, PulseHit, ZappedBand } from "../engine.ts";
import type { SearchPlan } from "../../planning/plan_types.ts";

/** A signal must turn this often in a segment to be told from a drift. */
const MIN_TURNS = 2;

export interface SeriesJob extends Pick<SearchPlan, "periodic" | "singlePulse"> {
  /** The series, with room for the padding of its FFT. It is overwritten. */
  row: Float32Array;
  numSamples: number;
  /** After downsampling. */
  sampleTimeS: number;
  downsample: number;
  dm: number;
  /** In the frame of the series. */
  zapped: Omit<ZappedBand, "isBarycentric">[];
}

export type SeriesResult = Pick<BatchResult, "periodic" | "pulses" | "failed" | "crowded">;

let scratch = new Float32Array();

function findPulses(job: SeriesJob): PulseHit[] {
  const { row, numSamples, sampleTimeS, downsample, dm, singlePulse } = job;
  if (!singlePulse) return [];
  const pulses = searchBoxcars(row.subarray(0, numSamples), scratch, {
    thresholdSigma: singlePulse.thresholdSigma,
    maxWidthSamples: singlePulse.maxWidthS / sampleTimeS,
  });
  return pulses.map(({ firstSample, widthSamples, sigma }) => ({
    dm,
    sigma,
    // A raw sample stands for the time of its centre.
    timeS: (firstSample + widthSamples / 2 - 0.5 / downsample) * sampleTimeS,
    widthS: widthSamples * sampleTimeS,
  }));
}

/** `padded` starts with the segment's `count` samples, and becomes its whitened spectrum. */
function makeSpectrum(padded: Float32Array, count: number, job: SeriesJob): void {
  const mean = meanOf(padded, 0, count);
  for (let at = 0; at < count; at++) padded[at] -= mean;
  realFft(padded.fill(0, count), scratch);
  whiten(padded);
  const lengthS = padded.length * job.sampleTimeS;
  for (const { frequencyHz, widthHz } of job.zapped) {
    const low = Math.max(0, Math.floor((frequencyHz - widthHz / 2) * lengthS));
    padded.fill(0, 2 * low, 2 * Math.ceil((frequencyHz + widthHz / 2) * lengthS) + 2);
  }
}

function findPeriodic(job: SeriesJob): PeriodicHit[] {
  const { row, numSamples, sampleTimeS, dm, periodic } = job;
  if (!periodic) return [];
  // The whole series comes last, so that its FFT can take its place.
  const passes = [...periodic.passes.entries()].sort((a, b) => b[1].numSegments - a[1].numSegments);
  return passes.flatMap(([pass, { numSegments, numHarmonics }], order) => {
    const count = Math.floor(numSamples / numSegments);
    const isInPlace = numSegments === 1 && order === passes.length - 1;
    const padded = isInPlace ? row : new Float32Array(quickFftLength(count));
    const lengthS = padded.length * sampleTimeS;
    const dataShare = count / padded.length;
    const minBin = Math.max(periodic.minHz * lengthS, MIN_TURNS / dataShare);
    const range = { minBin, maxBin: periodic.maxHz * lengthS, numHarmonics, dataShare };
    return Array.from({ length: count > 0 ? numSegments : 0 }, (_, segment) => {
      if (!isInPlace) padded.set(row.subarray(segment * count, (segment + 1) * count));
      makeSpectrum(padded, count, job);
      return searchHarmonics(padded, scratch, range).map((peak) => ({
        ...{ dm, pass, segment, numHarmonics: peak.numHarmonics, power: peak.power },
        frequencyHz: peak.bin / lengthS,
        frequencyDerivativeHzS: 0,
        frequencySecondDerivativeHzS2: 0,
      }));
    }).flat();
  });
}

function crowdingOf(periodic: PeriodicHit[], pulses: PulseHit[]): string[] {
  const spectra = Map.groupBy(periodic, ({ pass, segment }) => `${pass} ${segment}`);
  const hasMostPeaks = spectra.values().some((peaks) => peaks.length >= MAX_PEAKS);
  return [
    ...hasMostPeaks ? [`only a spectrum's ${MAX_PEAKS} strongest peaks are kept`] : [],
    ...pulses.length >= MAX_PULSES ? [`only a DM's ${MAX_PULSES} strongest pulses are kept`] : [],
  ];
}

export function searchSeries(job: SeriesJob): SeriesResult {
  const { row, numSamples, dm } = job;
  if (row.subarray(0, numSamples).every((value) => value === row[0])) {
    return { periodic: [], pulses: [], failed: [{ dm, why: "its series is one constant value" }] };
  }
  if (scratch.length < row.length) scratch = new Float32Array(row.length);
  const pulses = findPulses(job);
  const periodic = findPeriodic(job);
  const crowded = crowdingOf(periodic, pulses).map((why) => ({ dm, why }));
  return { periodic, pulses, failed: [], crowded };
}
