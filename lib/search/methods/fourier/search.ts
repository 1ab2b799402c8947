import { quickFftLength, realFft } from "../../../signal/fourier/fft.ts";
import { MAX_PEAKS, searchHarmonics } from "../../../signal/fourier/harmonic_search.ts";
import { CYCLES_PER_W } from "../../../signal/fourier/power_plane.ts";
import { Workspace } from "../../../signal/kernels.ts";
import { meanOf } from "../../../signal/statistics/robust.ts";
import { whiten } from "../../../signal/fourier/whitening.ts";
import type { PeriodicHit } from "../../../candidates/detection.ts";
import type { Hits, Series } from "../method.ts";
import { type FourierSettings, toFourierHit } from "./settings.ts";

/** A signal must turn this often in a segment to be told from a drift. */
const MIN_TURNS = 2;

/** Whitening fits a model to the whole spectrum, which is as good as a mean of this many bins. */
const LEVEL_BINS = 200;

/** Fills `padded` with the whitened spectrum of some samples. */
function makeSpectrum(padded: Float32Array, samples: Float32Array, series: Series): void {
  padded.set(samples);
  // Padding at the mean leaves no step at the end.
  if (samples.length < padded.length) padded.fill(meanOf(samples), samples.length);
  realFft(padded);
  whiten(padded);
  const lengthS = padded.length * series.sampleTimeS;
  for (const { frequencyHz, widthHz } of series.zapped) {
    const low = Math.max(0, Math.floor((frequencyHz - widthHz / 2) * lengthS));
    padded.fill(0, 2 * low, 2 * Math.ceil((frequencyHz + widthHz / 2) * lengthS) + 2);
  }
}

/** The hits of each pass. All of them cut the series into as many segments. */
function searchSegment(
  series: Series,
  { minHz, maxHz, passes }: FourierSettings,
  segment: number,
): PeriodicHit[][] {
  using space = new Workspace();
  const count = Math.floor(series.samples.length / passes[0].numSegments);
  const spectrum = space.floats(quickFftLength(count));
  makeSpectrum(spectrum, series.samples.subarray(segment * count, (segment + 1) * count), series);
  const [lengthS, dataS] = [spectrum.length * series.sampleTimeS, count * series.sampleTimeS];
  const dataShare = count / spectrum.length;
  const minBin = Math.max(minHz * lengthS, MIN_TURNS / dataShare);
  return passes.map((pass, at) => {
    // A search spoils its spectrum.
    const own = at < passes.length - 1 ? spectrum.slice() : spectrum;
    const peaks = searchHarmonics(own, { ...pass, minBin, maxBin: maxHz * lengthS, dataShare });
    return peaks.map(({ bin, z, w, numHarmonics, power }) => {
      const peak = {
        frequencyHz: bin / lengthS - w * CYCLES_PER_W / dataS,
        frequencyDerivativeHzS: z / dataS ** 2,
        frequencySecondDerivativeHzS2: w / dataS ** 3,
        ...{ numHarmonics, power },
      };
      return toFourierHit(peak, pass, { dm: series.dm, segment, levelBins: LEVEL_BINS });
    });
  });
}

export function searchSpectra(series: Series, settings: FourierSettings): Hits {
  const possible = settings.passes.filter((pass) => series.samples.length >= pass.numSegments);
  const spectra = [...Map.groupBy(possible, (pass) => pass.numSegments)]
    .flatMap(([length, passes]) =>
      Array.from({ length }, (_, at) => searchSegment(series, { ...settings, passes }, at)).flat()
    );
  const isCut = spectra.some((peaks) => peaks.length >= MAX_PEAKS);
  const crowded = isCut ? [`only a spectrum's ${MAX_PEAKS} strongest peaks are kept`] : [];
  return { periodic: spectra.flat(), crowded };
}
