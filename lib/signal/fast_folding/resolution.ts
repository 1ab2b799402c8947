/**
 * A profile's bins last at most this long at a period of 1 s, and grow with the root of the period.
 * Slower pulsars have smaller duty cycles, and every doubling of the bin then costs the same.
 */
const BIN_AT_ONE_SECOND_S = 0.01;

export function longestBinS(periodS: number): number {
  return BIN_AT_ONE_SECOND_S * Math.sqrt(periodS);
}

/** The period from which bins of this length are fine enough. */
export function periodForBinS(binS: number): number {
  return (binS / BIN_AT_ONE_SECOND_S) ** 2;
}

/** Peaks are measured again in bins this short. */
export function finestBinS(minPeriodS: number): number {
  return longestBinS(minPeriodS) / 2;
}
