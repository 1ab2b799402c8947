/**
 * The sightings of each frequency, which lie within half a Fourier bin or so of its strongest.
 * `ranked` is by falling strength, and so is each line.
 */
export function groupIntoLines<T>(
  ranked: T[],
  binOf: (item: T) => number,
  mayBegin: (item: T, lineCount: number) => boolean = () => true,
): T[][] {
  const lines = new Map<number, T[]>();
  for (const item of ranked) {
    const at = Math.round(2 * binOf(item));
    const line = lines.get(at) ?? lines.get(at - 1) ?? lines.get(at + 1);
    if (line) line.push(item);
    else if (mayBegin(item, lines.size)) lines.set(at, [item]);
  }
  return [...lines.values()];
}
