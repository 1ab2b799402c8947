import { brief, type Coverage } from "../candidates/candidate.ts";
import { listSome } from "../errors.ts";

const NUMBER = /\d+(?:\.\d+)?(?:e-?\d+)?/g;
const MOST_LINES = 30;

/** Texts that differ only in their numbers become one, with the range of each number. */
function withRanges(texts: string[]): string {
  const numbers = texts.map((text) => Array.from(text.matchAll(NUMBER), Number));
  let at = 0;
  return texts[0].replace(NUMBER, (first) => {
    const values = numbers.map((row) => row[at]).sort((a, b) => a - b);
    at++;
    return values[0] === values.at(-1) ? first : `${values[0]}–${values.at(-1)}`;
  });
}

/** With the bounds of what was searched, which a search's own list of gaps takes for granted. */
function gapsOf({ dm_low, dm_high, zmax, not_searched }: Coverage): string[] {
  return [
    `DMs ${dm_low > 0 ? `under ${brief(dm_low)} or ` : ""}over ${brief(dm_high)}`,
    ...zmax ? [`accelerations beyond zmax ${zmax}`] : [],
    ...not_searched.map(({ what, why }) => `${what}: ${why}`),
  ];
}

/** What several searches left out, each kind of gap once. The rare ones come first. */
export function commonGaps(searches: { input_files: string[]; coverage: Coverage }[]): string[] {
  const gaps = searches.flatMap((stored) =>
    gapsOf(stored.coverage).map((text) => ({ stored, text }))
  );
  const lines = [...Map.groupBy(gaps, ({ text }) => text.replace(NUMBER, "#")).values()]
    .sort((a, b) => a.length - b.length).map((alike) => {
      const files = [...new Set(alike.map(({ stored }) => stored))].map((one) =>
        one.input_files[0]
      );
      const where = files.length === searches.length ? "every search" : listSome(files);
      return `${withRanges(alike.map(({ text }) => text))} (in ${where})`;
    });
  const more = lines.length - MOST_LINES;
  return [
    ...lines.slice(0, MOST_LINES),
    ...more > 0 ? [`${more} more, given for each search`] : [],
  ];
}
