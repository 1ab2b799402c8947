import { formatSinglepulse, parseSinglepulse, type PulseEvent } from "./singlepulse.ts";
import { badFile, MAX_LIST_BYTES, parseNumber, readText } from "../text.ts";

/** rrattrap's ranks. Those from 3 to 6 peak ever more clearly at one DM. */
export const RANK = { undecided: 0, noise: 1, interference: 2, best: 6 };
/** Those that a groups file holds, best first. */
export const LISTED_RANKS = [6, 5, 4, 3, 0, 2];

export interface RankedGroup {
  rank: number;
  /** By falling sigma. */
  events: PulseEvent[];
}

export function isGroupsText(text: string): boolean {
  return /^\s*(Number of rank \d+ groups:|Group of \d+ single pulses)/.test(text);
}

export function extent<Key extends string>(
  items: Record<Key, number>[],
  key: Key,
): [low: number, high: number] {
  const values = Float64Array.from(items, (item) => item[key]).sort();
  return [values[0], values[values.length - 1]];
}

function formatGroup({ rank, events }: RankedGroup): string {
  const [[lowDm, highDm], [firstS, lastS]] = [extent(events, "dm"), extent(events, "timeS")];
  const lines = Object.entries({
    "Min DM (cm-3 pc):": lowDm,
    "Max DM (cm-3 pc):": highDm,
    "Center time (s):": (firstS + lastS) / 2,
    "Duration (s):": lastS - firstS,
    "Max sigma:": events[0].sigma,
    "Rank:": rank,
  }).map(([label, value]) => `\t${label.padEnd(18)}${value.toFixed(6)}\n`);
  const table = formatSinglepulse(events.toSorted((a, b) => a.dm - b.dm));
  return `Group of ${events.length} single pulses: \n${lines.join("")}\n${table}\n`;
}

export function formatRankCounts(groups: RankedGroup[]): string {
  return LISTED_RANKS.toSorted().map((rank) =>
    `Number of rank ${rank} groups: ${groups.filter((group) => group.rank === rank).length} \n`
  ).join("");
}

/** The groups.txt of PRESTO's rrattrap. */
export function formatGroups(groups: RankedGroup[]): string {
  return `${formatRankCounts(groups)}\n${groups.map(formatGroup).join("")}`;
}

export async function readGroups(path: string): Promise<RankedGroup[]> {
  const text = await readText(path, MAX_LIST_BYTES);
  if (!isGroupsText(text)) {
    throw badFile(path, "is no list of pulse groups", "Make one with presto_rrattrap.");
  }
  const [counts, ...blocks] = text.split(/^[ \t]*Group of /m);
  const groups = blocks.map((block, at) => {
    const rank = parseNumber(/Rank:\s*(\S+)/.exec(block)?.[1]);
    const table = rank === null ? "" : block.slice(block.indexOf("Rank:")).replace(/.*/, "");
    const { events, unmeasuredCount } = parseSinglepulse(path, table);
    if (rank === null || events.length + unmeasuredCount !== parseInt(block)) {
      throw badFile(path, `is cut or damaged in group ${at + 1}`);
    }
    return { rank, events: events.sort((a, b) => b.sigma - a.sigma) };
  });
  // PRESTO counts groups of ranks that it may be set not to list, but always lists the best.
  const promised = Number(/rank 6 groups: (\d+)/.exec(counts)?.[1] ?? 0);
  if (groups.filter((group) => group.rank === RANK.best).length < promised) {
    throw badFile(path, "is cut: it holds fewer groups than it counts");
  }
  return groups.filter((group) => group.events.length > 0);
}
