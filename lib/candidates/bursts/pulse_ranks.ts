import { LISTED_RANKS, RANK, type RankedGroup } from "../../formats/pulses/pulse_groups.ts";
import type { PulseEvent } from "../../formats/pulses/singlepulse.ts";
import { eventWidthS } from "../../presto/pulse_events.ts";
import { groupPulses, type PulseGroup, WIDE_TAIL_MARGIN } from "./pulse_groups.ts";

const DEFAULT_MIN_GROUP = 3;
const BRIGHT_SIGMA = 8;
const INTERFERENCE_DM = 2;
/** A peak counts as one when it is this much higher than the flank. */
const PEAK_RATIO = 1.15;

export interface RankRules {
  /** The delay across the band at DM 1. */
  sweepPerDmS: number;
  sampleTimeS: number;
  /** Those that were searched; the events' own are added. */
  dms: number[];
  /** Smaller groups are noise. By default 3, unless they are bright or fewer DMs were searched. */
  minGroup?: number;
}

function rankOf(group: PulseGroup, dms: number[], minGroup: number | undefined): number {
  const { best, members } = group;
  const seenAt = members.map(({ dm }) => dm).sort((a, b) => a - b);
  const isBright = best.sigma > BRIGHT_SIGMA;
  const least = minGroup ?? (isBright ? 1 : Math.min(DEFAULT_MIN_GROUP, dms.length));
  if (members.length < least) return RANK.noise;
  // Members come by falling sigma, so the first found is the strongest.
  const isFainter = (where: (dm: number) => boolean): boolean =>
    PEAK_RATIO * (members.find(({ dm }) => where(dm))?.sigma ?? 0) < best.sigma;
  if (!isFainter((dm) => dm < INTERFERENCE_DM)) return RANK.interference;
  const fadesBelow = isFainter((dm) => dm === dms[0]);
  const fadesAbove = isFainter((dm) => dm === dms.at(-1));
  const hasFlanks = isFainter((dm) => dm === seenAt[0]) && isFainter((dm) => dm === seenAt.at(-1));
  if (!fadesBelow || !fadesAbove) return RANK.undecided;
  return 3 + Number(hasFlanks) + 2 * Number(isBright);
}

/** Groups events as a search does, and ranks each group by its sigma against DM. Best first. */
export function rankGroups(
  events: PulseEvent[],
  rules: RankRules,
): { groups: RankedGroup[]; noiseCount: number } {
  // Event files give the DM to two decimals.
  const all = [...rules.dms, ...events.map(({ dm }) => dm)].map((dm) => Number(dm.toFixed(2)));
  const dms = [...new Set(all)].sort((a, b) => a - b);
  const hits = events.map((event) => ({
    ...event,
    dm: Number(event.dm.toFixed(2)),
    widthS: eventWidthS(event, rules.sampleTimeS),
  }));
  const ranked = groupPulses(hits, rules.sweepPerDmS, WIDE_TAIL_MARGIN).map((group) => ({
    rank: rankOf(group, dms, rules.minGroup),
    events: group.members,
  }));
  const groups = LISTED_RANKS.flatMap((rank) => ranked.filter((group) => group.rank === rank));
  return { groups, noiseCount: ranked.length - groups.length };
}
