import { meanOf } from "../statistics/robust.ts";
import type { FoldCube } from "./fold_cube.ts";

/**
 * Weighs each part by the share of it that is real data, in place: what fills a gap holds noise and no
 * pulse. `realShareOf` takes two times from the fold's start.
 */
export function weighParts(
  cube: FoldCube,
  realShareOf: (fromS: number, toS: number) => number,
): void {
  const { numParts, numSubbands, numBins, counts, sums, variances, sampleTimeS } = cube;
  let endS = 0;
  const shares = Array.from({ length: numParts }, (_, part) => {
    const count = Math.max(...counts.subarray(part * numSubbands, (part + 1) * numSubbands));
    return realShareOf(endS, endS += count * sampleTimeS);
  });
  const best = Math.max(...shares);
  for (let cell = 0; cell < variances.length && best > 0; cell++) {
    const weight = shares[Math.floor(cell / numSubbands)] / best;
    const profile = sums.subarray(cell * numBins, (cell + 1) * numBins);
    const level = meanOf(profile);
    profile.set(profile.map((sum) => level + weight * (sum - level)));
    variances[cell] *= weight ** 2;
  }
}
