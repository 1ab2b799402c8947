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
const MAX_FAINT_HARMONICS = 8;
const DIVISORS = [2, 3, 5, 7];
const MAX_FUNDAMENTAL_HARMONICS = 128;
/** Well above what the side lobes of a tone reach. */
const GAP_SHARE = 0.3;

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

/** A peak's sum without the bins that stronger signals fill. */
function unclaimedSum(
  powers: Float32Array,
  peak: HarmonicPeak,
  claimed?: Set<number>,
): { power: number; count: number } {
  let power = 0, count = 0;
  for (let order = 1; order <= peak.numHarmonics; order++) {
    if (claimed?.has(Math.round(order * peak.bin))) continue;
    power += powers[Math.round(2 * order * peak.bin)] ?? 0;
    count++;
  }
  return { power, count };
}

function isExplained(powers: Float32Array, peak: HarmonicPeak, claimed: Set<number>): boolean {
  const { power, count } = unclaimedSum(powers, peak, claimed);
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
  fillHalfBinPowers(spectrum, powers, range.dataShare);
  const claimed = new Set<number>();
  const peaks: HarmonicPeak[] = [];
  for (const coarse of findCoarsePeaks(powers, range)) {
    if (isExplained(powers, coarse, claimed)) continue;
    const peak = refine(spectrum, coarse, range.numHarmonics);
    if (peak.logChance > MAX_LOG_CHANCE || isExplained(powers, peak, claimed)) continue;
    const longer = toFundamental(spectrum, peak, range.minBin);
    const isOwn =
      unclaimedSum(powers, longer, claimed).power >= 0.9 * unclaimedSum(powers, longer).power;
    const fundamental = isOwn ? longer : peak;
    if (peaks.push(fundamental) === MAX_PEAKS) break;
    claimBins(spectrum, fundamental, claimed);
  }
  return peaks;
}
