const MAX_RATIO_TERM = 16;
// A narrow pulse has far more harmonics than are ever summed.
const MAX_WHOLE_HARMONIC = 128;

/** `frequency` is `n / m` times the reference. */
export interface Ratio {
  n: number;
  m: number;
}

/**
 * The simplest ratio at which harmonic m of `frequencyHz` meets harmonic n of `referenceHz`, to
 * within `toleranceHz(n, m)`; null if there is none.
 */
export function findRatio(
  frequencyHz: number,
  referenceHz: number,
  toleranceHz: (n: number, m: number) => number,
  maxTerm: number = MAX_RATIO_TERM,
): Ratio | null {
  for (let m = 1; m <= maxTerm; m++) {
    const n = Math.round(m * frequencyHz / referenceHz);
    const most = m === 1 && maxTerm === MAX_RATIO_TERM ? MAX_WHOLE_HARMONIC : maxTerm;
    if (n < 1 || n > most) continue;
    if (Math.abs(m * frequencyHz - n * referenceHz) <= toleranceHz(n, m)) return { n, m };
  }
  return null;
}

export function formatRatio({ n, m }: Ratio): string {
  return m === 1 ? String(n) : `${n}/${m}`;
}

const MAINS_HZ = [50, 60];
// Grids wander by about this share.
const MAINS_WANDER = 0.002;

/** In words, the harmonic of the mains that a frequency sits on; null if none. */
export function describeMains(frequencyHz: number, resolutionHz: number): string | null {
  for (const mainsHz of MAINS_HZ) {
    const n = Math.round(frequencyHz / mainsHz);
    if (n < 1 || n > MAX_RATIO_TERM) continue;
    if (Math.abs(frequencyHz - n * mainsHz) > MAINS_WANDER * frequencyHz + resolutionHz) continue;
    return n === 1 ? `the ${mainsHz} Hz mains` : `harmonic ${n} of the ${mainsHz} Hz mains`;
  }
  return null;
}
