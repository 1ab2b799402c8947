import {
  fillHalfBinPowers,
  findCoarsePeaks,
  type HarmonicPeak,
  type HarmonicRange,
} from "./harmonic_sums.ts";
import { logChanceOfPower } from "./significance.ts";

const MAX_LOG_CHANCE = Math.log(1e-6);
const MAX_PEAKS = 100;
/** Bins on each side from which a power is interpolated; they hold 99% of a tone. */
const KERNEL_REACH = 16;
/** A harmonic beyond those summed still belongs to a signal while it has this power. */
const CLEAR_POWER = 5;
const MAX_FAINT_HARMONICS = 4;

/** The power between bins, by Fourier interpolation. Noise keeps its mean of 1. */
export function interpolatedPower(spectrum: Float32Array, bin: number): number {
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

/** Marks the bins that a signal's harmonics fill, with their side lobes. */
function claimBins(spectrum: Float32Array, peak: HarmonicPeak, claimed: Set<number>): void {
  let faint = 0;
  for (let order = 1; faint < MAX_FAINT_HARMONICS; order++) {
    const centre = order * peak.bin;
    const power = interpolatedPower(spectrum, centre);
    faint = power < CLEAR_POWER && order > peak.numHarmonics ? faint + 1 : 0;
    if (faint > 0) continue;
    const reach = 1 + Math.sqrt(power / 20);
    for (let bin = Math.ceil(centre - reach); bin <= centre + reach; bin++) claimed.add(bin);
  }
}

/** Whether a peak is nothing without the bins that stronger signals fill. */
function isExplained(powers: Float32Array, peak: HarmonicPeak, claimed: Set<number>): boolean {
  let power = 0, count = 0;
  for (let order = 1; order <= peak.numHarmonics; order++) {
    if (claimed.has(Math.round(order * peak.bin))) continue;
    power += powers[Math.round(2 * order * peak.bin)] ?? 0;
    count++;
  }
  return count < peak.numHarmonics && logChanceOfPower(power, count) > MAX_LOG_CHANCE;
}

/**
 * The distinct signals in a whitened spectrum, roughly the strongest first. The echoes of a bright
 * one at fractions of its frequency are left out, or they would crowd out a faint neighbour.
 * `scratch` is at least as long as the spectrum.
 */
export function searchHarmonics(
  spectrum: Float32Array,
  scratch: Float32Array,
  range: HarmonicRange,
): HarmonicPeak[] {
  const powers = scratch.subarray(0, spectrum.length);
  fillHalfBinPowers(spectrum, powers);
  const claimed = new Set<number>();
  const peaks: HarmonicPeak[] = [];
  for (const coarse of findCoarsePeaks(powers, range)) {
    if (isExplained(powers, coarse, claimed)) continue;
    const peak = refine(spectrum, coarse, range.numHarmonics);
    if (peak.logChance > MAX_LOG_CHANCE || isExplained(powers, peak, claimed)) continue;
    if (peaks.push(peak) === MAX_PEAKS) break;
    claimBins(spectrum, peak, claimed);
  }
  return peaks;
}
