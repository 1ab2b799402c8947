import { quickFftLength, realFft } from "../../../signal/fourier/fft.ts";
import { MAX_PEAKS, searchHarmonics } from "../../../signal/fourier/harmonic_search.ts";
import { meanOf } from "../../../signal/statistics/robust.ts";
import { whiten } from "../../../signal/fourier/whitening.ts";
import type { PeriodicHit } from "../../../candidates/detection.ts";
import type { Hits, Series } from "../method.ts";
import { type FourierPass, type FourierSettings, toFourierHit } from "./settings.ts";

/** A signal must turn this often in a segment to be told from a drift. */
const MIN_TURNS = 2;

/** Whitening fits a model to the whole spectrum, which is as good as a mean of this many bins. */
const LEVEL_BINS = 200;

let scratch = new Float32Array();

/** `padded` starts with the segment's `count` samples, and becomes its whitened spectrum. */
function makeSpectrum(padded: Float32Array, count: number, series: Series): void {
  const mean = meanOf(padded, 0, count);
  for (let at = 0; at < count; at++) padded[at] -= mean;
  realFft(padded.fill(0, count), scratch);
  whiten(padded);
  const lengthS = padded.length * series.sampleTimeS;
  for (const { frequencyHz, widthHz } of series.zapped) {
    const low = Math.max(0, Math.floor((frequencyHz - widthHz / 2) * lengthS));
    padded.fill(0, 2 * low, 2 * Math.ceil((frequencyHz + widthHz / 2) * lengthS) + 2);
  }
}

function searchSegment(
  series: Series,
  { minHz, maxHz }: FourierSettings,
  pass: FourierPass,
  segment: number,
): PeriodicHit[] {
  const count = Math.floor(series.samples.length / pass.numSegments);
  const padded = new Float32Array(quickFftLength(count));
  if (scratch.length < padded.length) scratch = new Float32Array(padded.length);
  padded.set(series.samples.subarray(segment * count, (segment + 1) * count));
  makeSpectrum(padded, count, series);
  const [lengthS, dataShare] = [padded.length * series.sampleTimeS, count / padded.length];
  const minBin = Math.max(minHz * lengthS, MIN_TURNS / dataShare);
  const range = { minBin, maxBin: maxHz * lengthS, numHarmonics: pass.numHarmonics, dataShare };
  return searchHarmonics(padded, scratch, range).map(({ bin, numHarmonics, power }) => {
    const steady = { frequencyDerivativeHzS: 0, frequencySecondDerivativeHzS2: 0 };
    const peak = { ...steady, frequencyHz: bin / lengthS, numHarmonics, power };
    return toFourierHit(peak, pass, { dm: series.dm, segment, levelBins: LEVEL_BINS });
  });
}

export function searchSpectra(series: Series, settings: FourierSettings): Hits {
  const spectra = settings.passes.filter((pass) => series.samples.length >= pass.numSegments)
    .flatMap((pass) =>
      Array.from({ length: pass.numSegments }, (_, at) => searchSegment(series, settings, pass, at))
    );
  const isCut = spectra.some((peaks) => peaks.length >= MAX_PEAKS);
  const crowded = isCut ? [`only a spectrum's ${MAX_PEAKS} strongest peaks are kept`] : [];
  return { periodic: spectra.flat(), crowded };
}
