import {
  fillHalfBinPowers,
  findCoarsePeaks,
  type HarmonicPeak,
  type HarmonicRange,
  MAX_COARSE_PEAKS,
  rescore,
} from "./harmonic_sums.ts";
import { logChanceOfPower } from "../statistics/significance.ts";

const MAX_LOG_CHANCE = Math.log(1e-6);
export const MAX_PEAKS = 100;
/** Bins on each side from which a power is interpolated; they hold 99% of a tone. */
const KERNEL_REACH = 16;
/** A harmonic beyond those summed still belongs to a signal while it has this power. */
const CLEAR_POWER = 5;
const MAX_FAINT_HARMONICS = 8;
const DIVISORS = [2, 3, 5, 7];
const MAX_FUNDAMENTAL_HARMONICS = 128;
/** Well above what the side lobes of a tone reach. */
const GAP_SHARE = 0.3;
const TONE_SHARE = 0.6;

/** The power between bins, by Fourier interpolation. Noise keeps its mean of 1. */
function interpolatedPower(spectrum: Float32Array, bin: number): number {
  const below = Math.floor(bin);
  const offset = Math.max(bin - below, 1e-9);
  const end = Math.min(spectrum.length / 2, below + KERNEL_REACH + 1);
  let re = 0, im = 0, energy = 0;
  for (let at = Math.max(0, below - KERNEL_REACH + 1); at < end; at++) {
    const weight = 1 / (below - at + offset);
    re += weight * spectrum[2 * at];
    im += weight * spectrum[2 * at + 1];
    energy += weight * weight;
  }
  return energy > 0 ? (re * re + im * im) / energy : 0;
}

function peakAt(spectrum: Float32Array, bin: number, numHarmonics: number): HarmonicPeak {
  let power = 0;
  for (let order = 1; order <= numHarmonics; order++) {
    power += interpolatedPower(spectrum, order * bin);
  }
  return { bin, numHarmonics, power, logChance: logChanceOfPower(power, numHarmonics) };
}

/** Moves a peak to the frequency at which its sum is greatest. */
function climb(spectrum: Float32Array, start: number, numHarmonics: number): HarmonicPeak {
  let best = peakAt(spectrum, start, numHarmonics);
  for (
    let step = 0.4 / numHarmonics, moves = 0;
    step * numHarmonics > 0.01 && moves < 40;
    moves++
  ) {
    const above = peakAt(spectrum, best.bin + step, numHarmonics);
    const next = above.power > best.power ? above : peakAt(spectrum, best.bin - step, numHarmonics);
    if (next.power > best.power) best = next;
    else step /= 2;
  }
  return best;
}

/** The best frequency and number of harmonics near a coarse peak. */
function refine(spectrum: Float32Array, coarse: HarmonicPeak, maxHarmonics: number): HarmonicPeak {
  const first = climb(spectrum, coarse.bin, coarse.numHarmonics);
  let best = first;
  for (
    let count = 1;
    count <= maxHarmonics && count * first.bin < spectrum.length / 2;
    count *= 2
  ) {
    if (count === first.numHarmonics) continue;
    const other = climb(spectrum, first.bin, count);
    if (other.logChance < best.logChance) best = other;
  }
  return best;
}

/** Whether the harmonics of a fraction of a peak's frequency fill the gaps between the peak's own. */
function fillsGaps(spectrum: Float32Array, peak: HarmonicPeak, divisor: number): boolean {
  const all = peakAt(spectrum, peak.bin / divisor, peak.numHarmonics * divisor);
  const [power, count] = [all.power - peak.power, all.numHarmonics - peak.numHarmonics];
  const ownExcess = peak.power / peak.numHarmonics - 1;
  return power / count - 1 > GAP_SHARE * ownExcess &&
    logChanceOfPower(power, count) < MAX_LOG_CHANCE;
}

/**
 * A narrow pulse has more harmonics than are summed, and red noise hides its lowest, so a multiple
 * of its frequency can give the highest sum. The fundamental then comes with the longer sum.
 */
function toFundamental(spectrum: Float32Array, peak: HarmonicPeak, minBin: number): HarmonicPeak {
  const divisor = DIVISORS.find((divisor) =>
    peak.bin / divisor >= minBin && peak.numHarmonics * divisor <= MAX_FUNDAMENTAL_HARMONICS &&
    fillsGaps(spectrum, peak, divisor)
  );
  if (!divisor) return peak;
  return toFundamental(
    spectrum,
    climb(spectrum, peak.bin / divisor, peak.numHarmonics * divisor),
    minBin,
  );
}

/** A tone that lies on a high harmonic of a fainter signal must not lend that its power. */
function dominantTone(spectrum: Float32Array, peak: HarmonicPeak): HarmonicPeak | null {
  for (let order = 3; order <= peak.numHarmonics; order++) {
    const tone = peakAt(spectrum, order * peak.bin, 1);
    if (tone.power > TONE_SHARE * peak.power) return climb(spectrum, tone.bin, 1);
  }
  return null;
}

/** Blanks a signal's harmonics, with their side lobes, in the spectrum and its half-bin powers. */
function erase(spectrum: Float32Array, powers: Float32Array, peak: HarmonicPeak): void {
  const spans: [number, number][] = [];
  for (let order = 1, faint = 0; faint < MAX_FAINT_HARMONICS; order++) {
    const centre = order * peak.bin;
    const power = interpolatedPower(spectrum, centre);
    faint = power < CLEAR_POWER && order > peak.numHarmonics ? faint + 1 : 0;
    const reach = 1 + Math.sqrt(power / 20);
    if (faint === 0) {
      spans.push([Math.max(1, Math.ceil(centre - reach)), Math.floor(centre + reach)]);
    }
  }
  for (const [first, last] of spans) {
    spectrum.fill(0, 2 * first, 2 * last + 2);
    powers.fill(0, 2 * first - 1, 2 * last + 2);
  }
}

/** The coarse peaks, and the log chance beyond which some may be missing. */
function listPeaks(powers: Float32Array, range: HarmonicRange): [HarmonicPeak[], number] {
  const peaks = findCoarsePeaks(powers, range);
  return [peaks, peaks[MAX_COARSE_PEAKS - 1]?.logChance ?? 0];
}

/**
 * The distinct signals in a whitened spectrum, roughly the strongest first. Each is erased once
 * found, or its echoes at fractions of its frequency would crowd out a faint neighbour. `scratch`
 * is at least as long as the spectrum.
 */
export function searchHarmonics(
  spectrum: Float32Array,
  scratch: Float32Array,
  range: HarmonicRange,
): HarmonicPeak[] {
  const powers = scratch.subarray(0, spectrum.length);
  fillHalfBinPowers(spectrum, powers, range.dataShare);
  const peaks: HarmonicPeak[] = [];
  let [waiting, cutAt] = listPeaks(powers, range);
  while (waiting.length > 0 && peaks.length < MAX_PEAKS) {
    const refined = refine(spectrum, waiting[0], range.numHarmonics);
    const tone = dominantTone(spectrum, refined);
    const peak = tone && tone.bin <= range.maxBin && tone.logChance <= MAX_LOG_CHANCE
      ? tone
      : refined;
    if (peak === refined) waiting.shift();
    if (peak.logChance > MAX_LOG_CHANCE) continue;
    const fundamental = toFundamental(spectrum, peak, range.minBin);
    peaks.push(fundamental);
    erase(spectrum, powers, fundamental);
    waiting = rescore(powers, waiting);
    // A very bright signal can fill the list with its echoes, so that others were cut from it.
    if ((waiting[0]?.logChance ?? 0) > cutAt) [waiting, cutAt] = listPeaks(powers, range);
  }
  return peaks;
}
