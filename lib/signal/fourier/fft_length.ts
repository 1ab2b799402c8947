/** The least multiple of 16 from `atLeast` up whose only prime factors are 2, 3, 5 and 7. */
export function goodFftLength(atLeast: number): number {
  let best = Infinity;
  for (let sevens = 16; sevens < best; sevens *= 7) {
    for (let fives = sevens; fives < best; fives *= 5) {
      for (let threes = fives; threes < best; threes *= 3) {
        let length = threes;
        while (length < atLeast) length *= 2;
        best = Math.min(best, length);
      }
    }
  }
  return best;
}
