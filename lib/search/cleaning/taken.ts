// What the cleaner took, and why.
import type { Gaps } from "../../candidates/candidate.ts";
import type { Span } from "../../signal/interference/blank_spectra.ts";
import { Cause, type CauseName } from "../../signal/interference/causes.ts";
import { blockAt, blockStart, type CellGrid, rowOf } from "../../signal/interference/cells.ts";
import type { Cleaning } from "../../signal/interference/cleaning.ts";

/** Shares of all the samples. None is counted twice. */
export type Taken = Partial<Record<CauseName | "impulse", number>>;

const REASONS: Record<keyof Taken, string> = {
  dead: "channels that hold one constant value",
  dropout: "flat or repeated spectra (dropouts, saturation or padding)",
  absurd: "samples that are absurd or not numbers",
  given: "mask_file",
  interference: "masked as interference",
  step: "steps in the gain",
  impulse: "undispersed impulses",
};

/** How many samples of each block lie in any of the spans. */
export function samplesInSpans(grid: CellGrid, spans: Span[]): Int32Array {
  const counts = new Int32Array(grid.numBlocks);
  let reached = 0;
  for (const [from, to] of spans.toSorted((a, b) => a[0] - b[0])) {
    for (reached = Math.max(reached, from); reached < to;) {
      const block = blockAt(grid, reached);
      const end = Math.min(to, blockStart(grid, block + 1));
      counts[block] += end - reached;
      reached = end;
    }
  }
  return counts;
}

/** `realShares` say how much of each block is left. */
export function countTaken(
  cleaning: Cleaning,
  dropouts: Span[],
  impulses: Span[],
): { taken: Taken; realShares: Float32Array } {
  const { numChannels, numBlocks, numSamples, causes } = cleaning;
  const dropped = samplesInSpans(cleaning, dropouts);
  const blanked = samplesInSpans(cleaning, [...dropouts, ...impulses]);
  const names = Object.keys(Cause) as CauseName[];
  const samples = new Float64Array(1 + names.length);
  const realShares = new Float32Array(numBlocks);
  let impulseSamples = 0;
  for (let block = 0; block < numBlocks; block++) {
    const length = blockStart(cleaning, block + 1) - blockStart(cleaning, block);
    for (const cause of rowOf(causes, numChannels, block)) {
      samples[cause || Cause.dropout] += cause ? length : dropped[block];
      if (cause) continue;
      impulseSamples += blanked[block] - dropped[block];
      realShares[block] += (1 - blanked[block] / length) / numChannels;
    }
  }
  const total = numChannels * numSamples;
  const taken = {
    ...Object.fromEntries(names.map((name) => [name, samples[Cause[name]] / total])),
    impulse: impulseSamples / total,
  };
  return { taken, realShares };
}

/** The mean of `realShares` between two fractions of the data. Nothing past their end is real. */
export function realShareOf(realShares: Float32Array, from: number, to: number): number {
  const [start, end] = [from * realShares.length, to * realShares.length];
  let sum = 0;
  for (let block = Math.floor(start); block < Math.min(end, realShares.length); block++) {
    sum += realShares[block] * (Math.min(end, block + 1) - Math.max(start, block));
  }
  return sum / (end - start) || 0;
}

export function shareTaken(taken: Taken): number {
  return Math.min(1, Object.values(taken).reduce((sum, share) => sum + share, 0));
}

/** The largest first. */
export function gapsOf(taken: Taken): Gaps {
  return (Object.entries(taken) as [keyof Taken, number][])
    .filter(([, share]) => share > 0)
    .sort((a, b) => b[1] - a[1])
    .map(([name, share]) => ({
      what: `${Number((100 * share).toPrecision(2))}% of the data`,
      why: REASONS[name],
    }));
}
