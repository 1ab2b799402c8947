const PROGRESS =
  /Amount (?:of search )?complete =\s*(\d+)%|Folded (\d+) points of (\d+)|Tasks finished: (\d+) of (\d+)/gi;

/** The last sign of progress in a piece of PRESTO's output, or of our runner's. */
export function parseProgress(output: string): { done: number; total: number } | null {
  const last = [...output.slice(-400).matchAll(PROGRESS)].at(-1);
  if (!last) return null;
  const [done, total = 100] = last.slice(1).filter(Boolean).map(Number);
  return total > 0 ? { done: Math.min(done, total), total } : null;
}
