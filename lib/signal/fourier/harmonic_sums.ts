import { logChanceOfPower } from "../statistics/significance.ts";

/** Sums are formed this many at a time, to stay in the cache. A multiple of every harmonic count. */
const BLOCK_SUMS = 4096;
/** Lenient, since a peak gains power once its frequency is refined. */
const COARSE_LOG_CHANCE = Math.log(1e-5);
export const MAX_COARSE_PEAKS = 4000;

/** A peak in the sum of the powers at a fundamental and its harmonics. */
export interface HarmonicPeak {
  /** Of the fundamental, in Fourier bins. */
  bin: number;
  numHarmonics: number;
  power: number;
  logChance: number;
}

export interface HarmonicRange {
  minBin: number;
  maxBin: number;
  /** Sums of 1, 2, 4, ... harmonics are searched, up to this. */
  numHarmonics: number;
  /** How much of the transformed series was data and not padding. */
  dataShare: number;
}

function powerForLogChance(logChance: number, numHarmonics: number): number {
  let power = numHarmonics - logChance;
  for (let round = 0; round < 20; round++) {
    power += logChanceOfPower(power, numHarmonics) - logChance;
  }
  return power;
}

/** Powers at every half bin. Those between bins come from their neighbours: interbinning. */
export function fillHalfBinPowers(
  spectrum: Float32Array,
  powers: Float32Array,
  dataShare: number,
): void {
  // Padding makes neighbouring bins alike, which changes the noise of their difference.
  const angle = 2 * Math.PI * dataShare;
  const scale = 1 / (2 - 2 * Math.sin(angle) / angle);
  const last = spectrum.length - 2;
  for (let at = 0; at < last; at += 2) {
    const re = spectrum[at], im = spectrum[at + 1];
    const stepRe = re - spectrum[at + 2], stepIm = im - spectrum[at + 3];
    powers[at] = re * re + im * im;
    powers[at + 1] = (stepRe * stepRe + stepIm * stepIm) * scale;
  }
  powers.fill(0, last);
}

/**
 * Adds harmonics `low` and `numHarmonics - low`, and gives the highest sum. Sum i has its top
 * harmonic at half bin `first + i`.
 */
function addHarmonicPair(
  sums: Float32Array,
  powers: Float32Array,
  first: number,
  numHarmonics: number,
  low: number,
): number {
  const shift = 31 - Math.clz32(numHarmonics);
  const high = numHarmonics - low | 0;
  const lowFirst = Math.imul(first >> shift, low), highFirst = Math.imul(first >> shift, high);
  const weight = low === high ? 0.5 : 1;
  let highest = 0, a = numHarmonics >> 1, b = a;
  for (let at = 0, end = sums.length | 0; at < end; at++, a = a + low | 0, b = b + high | 0) {
    const pair = powers[lowFirst + (a >> shift) | 0] + powers[highFirst + (b >> shift) | 0];
    const sum = sums[at] += weight * pair;
    if (sum > highest) highest = sum;
  }
  return highest;
}

function placesOfPeaks(sums: Float32Array, threshold: number): number[] {
  const places: number[] = [];
  for (let at = 0; at < sums.length; at++) {
    if (sums[at] < threshold) continue;
    const risesAfter = at + 1 < sums.length && sums[at + 1] > sums[at];
    if (!risesAfter && (at === 0 || sums[at - 1] < sums[at])) places.push(at);
  }
  return places;
}

function strongest(peaks: HarmonicPeak[]): HarmonicPeak[] {
  return peaks.sort((a, b) => a.logChance - b.logChance).slice(0, MAX_COARSE_PEAKS);
}

/** The peaks that still stand after some powers were blanked, the strongest first. */
export function rescore(powers: Float32Array, peaks: HarmonicPeak[]): HarmonicPeak[] {
  const rescored = peaks.map(({ bin, numHarmonics }) => {
    let power = 0;
    for (let order = 1; order <= numHarmonics; order++) {
      power += powers[Math.round(2 * order * bin)];
    }
    return { bin, numHarmonics, power, logChance: logChanceOfPower(power, numHarmonics) };
  });
  return strongest(rescored.filter((peak) => peak.logChance <= COARSE_LOG_CHANCE));
}

/** Local peaks on a grid on which the top harmonic steps by half a bin, the strongest first. */
export function findCoarsePeaks(powers: Float32Array, range: HarmonicRange): HarmonicPeak[] {
  const stages = Array.from({ length: Math.floor(Math.log2(range.numHarmonics)) + 1 }, (_, at) => ({
    numHarmonics: 1 << at,
    threshold: powerForLogChance(COARSE_LOG_CHANCE, 1 << at),
  }));
  const end = Math.min(powers.length, Math.ceil(2 * range.maxBin * range.numHarmonics) + 1);
  const buffer = new Float32Array(BLOCK_SUMS);
  let peaks: HarmonicPeak[] = [];
  for (let first = 0; first < end; first += BLOCK_SUMS) {
    const sums = buffer.subarray(0, end - first);
    sums.set(powers.subarray(first, first + sums.length));
    for (const { numHarmonics, threshold } of stages) {
      // The even harmonics are in the sums from the stage before.
      let highest = Infinity;
      for (let low = 1; 2 * low <= numHarmonics; low += 2) {
        highest = addHarmonicPair(sums, powers, first, numHarmonics, low);
      }
      if (highest < threshold) continue;
      for (const at of placesOfPeaks(sums, threshold)) {
        const [bin, power] = [(first + at) / (2 * numHarmonics), sums[at]];
        if (bin < range.minBin || bin > range.maxBin) continue;
        peaks.push({ bin, numHarmonics, power, logChance: logChanceOfPower(power, numHarmonics) });
      }
    }
    if (peaks.length > 4 * MAX_COARSE_PEAKS) peaks = strongest(peaks);
  }
  return strongest(peaks);
}
