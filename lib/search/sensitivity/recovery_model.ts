import type { Threshold } from "../../formats/sensitivity.ts";

const FAINTEST_SNR = 3;
const BRIGHTEST_SNR = 150;
/** Where most searches of clean data have their threshold. */
const FIRST_SNR = 10;
// A fit says little about S/Ns far above any that was tried.
const MOST_EXTRAPOLATION = 1.5;

function logSpaced(low: number, high: number, count: number): number[] {
  return Array.from({ length: count }, (_, at) => low * (high / low) ** (at / (count - 1)));
}

// Noise moves a S/N of 10 by 1, which alone gives a width of about 0.06.
const CURVES = logSpaced(FAINTEST_SNR / 2, 4 * BRIGHTEST_SNR, 600).flatMap((midSnr) =>
  logSpaced(0.03, 0.5, 16).map((width) => ({ midSnr, width }))
);

/**
 * The chance of recovery as a logistic curve in log S/N. Every curve of a grid is weighed by how
 * well it explains the trials, which gives intervals even for few trials or one-sided outcomes.
 */
export class RecoveryModel {
  readonly #logWeights = new Float64Array(CURVES.length);
  #brightestTried = 0;
  injected = 0;
  recovered = 0;

  add(snr: number, isRecovered: boolean): void {
    this.injected++;
    if (isRecovered) this.recovered++;
    this.#brightestTried = Math.max(this.#brightestTried, snr);
    CURVES.forEach(({ midSnr, width }, at) => {
      const logOdds = Math.log(snr / midSnr) / width;
      this.#logWeights[at] -= Math.log1p(Math.exp(isRecovered ? -logOdds : logOdds));
    });
  }

  /** The given quantiles of the S/N at which `share` of the pulsars is recovered. */
  #quantiles(share: number, levels: number[]): number[] {
    const best = this.#logWeights.reduce((most, value) => Math.max(most, value), -Infinity);
    const ranked = CURVES.map(({ midSnr, width }, at) => ({
      snr: midSnr * (share / (1 - share)) ** width,
      weight: Math.exp(this.#logWeights[at] - best),
    })).sort((a, b) => a.snr - b.snr);
    const total = ranked.reduce((sum, { weight }) => sum + weight, 0);
    return levels.map((level) => {
      let below = 0;
      return ranked.find(({ weight }) => (below += weight) >= level * total)!.snr;
    });
  }

  /** Where a trial tells most about the S/N for `share`, as far as is known. */
  nextSnr(share: number): number {
    const snr = this.injected === 0
      ? FIRST_SNR * (share / (1 - share)) ** 0.2
      : this.#quantiles(share, [0.5])[0];
    // Rising by steps keeps a bright trial from swamping the others in its copy.
    const ceiling = Math.min(BRIGHTEST_SNR, 2 * Math.max(this.#brightestTried, FIRST_SNR));
    return Math.max(FAINTEST_SNR, Math.min(ceiling, snr));
  }

  /** The median and a 95% interval; null for whatever the trials do not show. */
  threshold(share: number): Threshold {
    if (this.injected === 0) return { value: null, low: null, high: null };
    const [low, value, high] = this.#quantiles(share, [0.025, 0.5, 0.975]);
    const reach = MOST_EXTRAPOLATION * this.#brightestTried;
    const [hasHit, hasMiss] = [this.recovered > 0, this.recovered < this.injected];
    const shown = (snr: number, isKnown: boolean): number | null =>
      isKnown && snr <= reach ? Number(snr.toPrecision(3)) : null;
    return {
      value: shown(value, hasHit && hasMiss),
      low: shown(Math.min(low, reach), hasMiss),
      high: shown(high, hasHit),
    };
  }
}
