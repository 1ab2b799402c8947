const MAX_SUBBANDS = 64;

/** The largest count up to `most` that divides the channels, as `-nsub` must. */
export function subbandCount(numChannels: number, most: number = MAX_SUBBANDS): number {
  let count = Math.min(numChannels, most);
  while (numChannels % count !== 0) count--;
  return count;
}

/** prepfold silently drops the blocks that do not fill a part, so pick the count that drops fewest. */
export function partCount(numBlocks: number, preferred = 32): number {
  if (numBlocks <= 1.5 * preferred) return Math.max(1, numBlocks);
  const cost = (count: number): number =>
    numBlocks % count / numBlocks + 1e-4 * Math.abs(count - preferred);
  let best = preferred;
  for (let count = Math.ceil(preferred / 2); count <= Math.min(numBlocks, 2 * preferred); count++) {
    if (cost(count) < cost(best)) best = count;
  }
  return best;
}

/** A power of two, which get_TOAs.py needs, with bins no narrower than about a sample. */
export function profileBins(periodS: number, sampleTimeS: number): number {
  const most = periodS < 0.05 ? 64 : 128;
  return Math.max(8, Math.min(most, 2 ** Math.round(Math.log2(periodS / sampleTimeS))));
}

/** The grid of the surveys' folds. prepfold's default has 25 million trials on raw data. */
export function refinementFlags(periodS: number): string[] {
  const steps = ["-pstep", "1", "-pdstep", "2", "-dmstep", periodS < 0.05 ? "2" : "1"];
  return ["-npfact", "1", "-ndmfact", "1", ...steps, ...periodS >= 0.5 ? ["-nopdsearch"] : []];
}
