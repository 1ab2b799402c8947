import { logChanceOfPower } from "../statistics/significance.ts";
import {
  DRIFT_STEPS,
  driftTrials,
  findCoarsePeaks,
  type HarmonicPeak,
  type HarmonicRange,
  MAX_COARSE_PEAKS,
} from "./harmonic_sums.ts";
import { PowerPlane, strayBins, type Tone } from "./power_plane.ts";

/** For one trial drift. */
const MAX_LOG_CHANCE = Math.log(1e-6);
/** The coarse search is lenient, since a peak gains power once it is refined. */
const COARSE_LENIENCE = Math.log(10);
export const MAX_PEAKS = 100;
/** A coarse peak with less of its power left than this was the echo of a signal since erased. */
const STANDING_SHARE = 0.7;
/** Another number of harmonics is worth refining if it starts with this share of the best log chance. */
const RIVAL_SHARE = 0.6;
/** A harmonic beyond those summed still belongs to a signal while it has this power. */
const CLEAR_POWER = 5;
const MAX_FAINT_HARMONICS = 8;
/** Harmonics that drift further than this are too spread out to disturb anything. */
const MAX_STRAY_BINS = 2000;
const DIVISORS = [2, 3, 5, 7];
const MAX_FUNDAMENTAL_HARMONICS = 128;
/** Well above what the side lobes of a tone reach. */
const GAP_SHARE = 0.3;
const TONE_SHARE = 0.6;

function scaled({ bin, z, w }: Tone, factor: number): Tone {
  return { bin: bin * factor, z: z * factor, w: w * factor };
}

class PeakFinder {
  readonly #maxLogChance: number;
  /** The first step of the top harmonic along each axis that is searched. */
  readonly #steps: Tone[];

  constructor(private readonly plane: PowerPlane, private readonly range: HarmonicRange) {
    this.#maxLogChance = MAX_LOG_CHANCE - 1.5 * Math.log(driftTrials(range).length);
    this.#steps = [
      { bin: 0.4, z: 0, w: 0 },
      ...range.zmax ? [{ bin: 0, z: 0.8 * DRIFT_STEPS.z, w: 0 }] : [],
      ...range.wmax ? [{ bin: 0, z: 0, w: 0.8 * DRIFT_STEPS.w }] : [],
    ];
  }

  #peakAt({ bin, z, w }: Tone, numHarmonics: number): HarmonicPeak {
    const power = this.plane.summedPower({ bin, z, w }, numHarmonics);
    return { bin, z, w, numHarmonics, power, logChance: logChanceOfPower(power, numHarmonics) };
  }

  /** Moves a peak to the frequency and drift at which its sum is greatest. */
  #climb(start: Tone, numHarmonics: number): HarmonicPeak {
    let [best, power] = [start, this.plane.summedPower(start, numHarmonics)];
    const moves = (step: Tone, size: number): boolean => {
      const next = {
        bin: best.bin + size * step.bin,
        z: best.z + size * step.z,
        w: best.w + size * step.w,
      };
      const nextPower = this.plane.summedPower(next, numHarmonics);
      if (nextPower <= power) return false;
      [best, power] = [next, nextPower];
      return true;
    };
    for (let share = 1, round = 0; share > 0.025 && round < 40; round++) {
      const size = share / numHarmonics;
      if (!this.#steps.filter((step) => moves(step, size) || moves(step, -size)).length) share /= 2;
    }
    return this.#peakAt(best, numHarmonics);
  }

  /** The best frequency, drift and number of harmonics near a coarse peak. */
  #refine(coarse: HarmonicPeak): HarmonicPeak {
    const first = this.#climb(coarse, coarse.numHarmonics);
    const most = Math.min(this.range.numHarmonics, this.plane.spectrum.length / 2 / first.bin);
    let best = first;
    for (let count = 1; count <= most; count *= 2) {
      if (count === first.numHarmonics) continue;
      if (this.#peakAt(best, count).logChance > RIVAL_SHARE * best.logChance) continue;
      const other = this.#climb(best, count);
      if (other.logChance < best.logChance) best = other;
    }
    return best;
  }

  /** Whether the harmonics of a fraction of a peak's frequency fill the gaps between the peak's own. */
  #fillsGaps(peak: HarmonicPeak, divisor: number): boolean {
    const all = this.#peakAt(scaled(peak, 1 / divisor), peak.numHarmonics * divisor);
    const [power, count] = [all.power - peak.power, all.numHarmonics - peak.numHarmonics];
    const ownExcess = peak.power / peak.numHarmonics - 1;
    return power / count - 1 > GAP_SHARE * ownExcess &&
      logChanceOfPower(power, count) < MAX_LOG_CHANCE;
  }

  /**
   * A narrow pulse has more harmonics than are summed, and red noise hides its lowest, so a multiple
   * of its frequency can give the highest sum. The fundamental then comes with the longer sum.
   */
  #toFundamental(peak: HarmonicPeak): HarmonicPeak {
    const divisor = DIVISORS.find((divisor) =>
      peak.bin / divisor >= this.range.minBin &&
      peak.numHarmonics * divisor <= MAX_FUNDAMENTAL_HARMONICS && this.#fillsGaps(peak, divisor)
    );
    if (!divisor) return peak;
    return this.#toFundamental(this.#climb(scaled(peak, 1 / divisor), peak.numHarmonics * divisor));
  }

  /** A tone that lies on a high harmonic of a fainter signal must not lend that its power. */
  #dominantTone(peak: HarmonicPeak): HarmonicPeak | null {
    for (let order = 3; order <= peak.numHarmonics; order++) {
      if (this.plane.power(peak, order) <= TONE_SHARE * peak.power) continue;
      const tone = this.#climb(scaled(peak, order), 1);
      return tone.bin <= this.range.maxBin && tone.logChance <= this.#maxLogChance ? tone : null;
    }
    return null;
  }

  /** Blanks a signal's harmonics in the spectrum, with their side lobes. */
  #erase(peak: HarmonicPeak): void {
    const spans: [number, number][] = [];
    const stray = strayBins(peak, this.range.dataShare);
    for (let order = 1, faint = 0; faint < MAX_FAINT_HARMONICS; order++) {
      if (order > peak.numHarmonics && order * stray > MAX_STRAY_BINS) break;
      const [centre, power] = [order * peak.bin, this.plane.power(peak, order)];
      faint = power < CLEAR_POWER && order > peak.numHarmonics ? faint + 1 : 0;
      const reach = 1 + Math.sqrt(power / 20) + order * stray;
      if (faint === 0) {
        spans.push([Math.max(1, Math.ceil(centre - reach)), Math.floor(centre + reach)]);
      }
    }
    for (const [first, last] of spans) this.plane.spectrum.fill(0, 2 * first, 2 * last + 2);
  }

  findAll(): HarmonicPeak[] {
    const peaks: HarmonicPeak[] = [];
    const coarseLogChance = this.#maxLogChance + COARSE_LENIENCE;
    let waiting: HarmonicPeak[] = [], cutAt = -Infinity, listedAfter = -1;
    while (peaks.length < MAX_PEAKS) {
      // A very bright signal can fill the list with its echoes, so that others were cut from it.
      if ((waiting[0]?.logChance ?? 0) > cutAt && peaks.length > listedAfter) {
        waiting = findCoarsePeaks(this.plane, this.range, coarseLogChance);
        [cutAt, listedAfter] = [waiting[MAX_COARSE_PEAKS - 1]?.logChance ?? 0, peaks.length];
      }
      const coarse = waiting.shift();
      if (!coarse) break;
      const left = this.#peakAt(coarse, coarse.numHarmonics);
      if (left.power < STANDING_SHARE * coarse.power) {
        const place = waiting.findLastIndex((other) => other.logChance < left.logChance) + 1;
        if (left.logChance <= coarseLogChance) waiting.splice(place, 0, left);
        continue;
      }
      const refined = this.#refine(coarse);
      const tone = this.#dominantTone(refined);
      if (tone) waiting.unshift(coarse);
      else if (refined.logChance > this.#maxLogChance) continue;
      peaks.push(this.#toFundamental(tone ?? refined));
      this.#erase(peaks.at(-1)!);
    }
    return peaks;
  }
}

/**
 * The distinct signals in a whitened spectrum, roughly the strongest first; it is spoilt. Each is
 * erased once found, or its echoes at fractions of its frequency would crowd out a faint neighbour.
 */
export function searchHarmonics(
  spectrum: Float32Array,
  range: HarmonicRange,
): HarmonicPeak[] {
  using plane = new PowerPlane(spectrum, range.dataShare);
  return new PeakFinder(plane, range).findAll();
}
