import { quote } from "../../errors.ts";
import { MAX_CHANNELS } from "../../observation/observation.ts";
import { badFile, parseNumber, readText, rowsOf } from "../text.ts";

const LAYOUT = "Each line is `channel weight`, with channel 0 the lowest frequency.";

/** A .weights file, as channel to weight. */
export async function readWeights(path: string): Promise<Map<number, number>> {
  const weights = new Map<number, number>();
  for (const { line, lineNumber, words } of rowsOf(await readText(path))) {
    const cells = words.map(parseNumber);
    const [channel, weight] = cells as number[];
    const isSound = cells.length >= 2 && !cells.includes(null) && Number.isInteger(channel) &&
      channel >= 0 && channel < MAX_CHANNELS && weight >= 0 && !weights.has(channel);
    if (!isSound) {
      const cause = `has ${quote(line)} on line ${lineNumber}, which is no new channel and weight`;
      throw badFile(path, cause, LAYOUT);
    }
    weights.set(channel, weight);
  }
  if (weights.size === 0) throw badFile(path, "lists no channel", LAYOUT);
  return weights;
}

export function formatWeights(numChannels: number, zapped: number[]): string {
  const isZapped = new Set(zapped);
  const lines = Array.from(
    { length: numChannels },
    (_, at) => `${at} ${Number(!isZapped.has(at))}\n`,
  );
  return `# Channel (0 is the lowest frequency) and weight\n${lines.join("")}`;
}

/** The first and last of each run of consecutive numbers; `sorted` ascends. */
export function toRanges(sorted: number[]): [number, number][] {
  const ranges: [number, number][] = [];
  for (const value of sorted) {
    const last = ranges.at(-1);
    if (last?.[1] === value - 1) last[1] = value;
    else ranges.push([value, value]);
  }
  return ranges;
}

/** As PRESTO's -ignorechan takes it: `0:31,50`. */
export function formatRanges(sorted: number[]): string {
  return toRanges(sorted).map(([first, last]) => first === last ? first : `${first}:${last}`)
    .join();
}

/** A .zapchans or .ignorechan file: channels and `first:last` ranges, by commas or lines. */
export async function readChannelList(path: string): Promise<number[]> {
  // By a range's first channel: repeated wide ranges then cost no more than one.
  const ends: number[] = [];
  for (const { line, lineNumber } of rowsOf(await readText(path))) {
    for (const range of line.split(/[\s,]+/).filter(Boolean)) {
      const [, first, last = first] = /^(\d+)(?::(\d+))?$/.exec(range) ?? [];
      if (!(+first <= +last && +last < MAX_CHANNELS)) {
        throw badFile(path, `has ${quote(range)} on line ${lineNumber}, which is no channel`);
      }
      ends[+first] = Math.max(ends[+first] ?? 0, +last + 1);
    }
  }
  const channels: number[] = [];
  for (let at = 0, end = 0; at < Math.max(end, ends.length); at++) {
    end = Math.max(end, ends[at] ?? 0);
    if (at < end) channels.push(at);
  }
  return channels;
}
