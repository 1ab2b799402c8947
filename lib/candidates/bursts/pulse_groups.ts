import type { Pulse } from "../detection.ts";

// What noise may add to the tail of a bright pulse.
const NOISE_MARGIN_SIGMA = 5;
// An uneven band makes parts of the tail brighter than its mean.
const TAIL_MARGIN = 1.5;
/** Two sweeps that differ by fewer widths overlap in most of the band. */
const LEAST_CROSSING_WIDTHS = 4;
const MAX_CROSSING = 3;

/** The events that one pulse makes at many DMs and widths. */
export interface PulseGroup {
  best: Pulse;
  /** By falling sigma. */
  members: Pulse[];
  dmLow: number;
  dmHigh: number;
}

/** Whether the pulse, smeared at the hit's DM, can give the hit's sigma in a boxcar that wide. */
function fitsTail(
  hit: Pulse,
  pulse: Pulse,
  sweepPerDmS: number,
  boxcarS = Infinity,
): boolean {
  const spreadS = pulse.widthS + Math.abs(pulse.dm - hit.dm) * sweepPerDmS;
  const tailSigma = pulse.sigma * Math.sqrt(pulse.widthS * Math.min(boxcarS, spreadS)) / spreadS;
  return hit.sigma <= TAIL_MARGIN * tailSigma + NOISE_MARGIN_SIGMA;
}

function belongs(hit: Pulse, group: PulseGroup, sweepPerDmS: number): boolean {
  const { best } = group;
  const widthS = Math.max(best.widthS, hit.widthS);
  // At a wrong DM the pulse is smeared from its true time to one extra sweep away.
  const smearS = (best.dm - hit.dm) * sweepPerDmS;
  const lagS = hit.timeS - best.timeS;
  const slackS = 1.5 * (best.widthS + hit.widthS);
  if (lagS < Math.min(0, smearS) - slackS || lagS > Math.max(0, smearS) + slackS) return false;
  const gapS = Math.max(group.dmLow - hit.dm, hit.dm - group.dmHigh, 0) * sweepPerDmS;
  // A burst far off in DM that is too bright for this pulse's tail is a pulse of its own.
  return gapS <= 2 * widthS || fitsTail(hit, best, sweepPerDmS);
}

/** Brightest first. `sweepPerDmS` is the delay across the band at DM 1. */
export function groupPulses(hits: Pulse[], sweepPerDmS: number): PulseGroup[] {
  const most = (value: (hit: Pulse) => number): number =>
    hits.reduce((top, hit) => Math.max(top, value(hit)), 0);
  const reachS = (most((hit) => hit.dm) * sweepPerDmS + 3 * most((hit) => hit.widthS)) || 1;
  const groups: PulseGroup[] = [];
  const byTime = new Map<number, PulseGroup[]>();
  for (
    const hit of hits.toSorted((a, b) => b.sigma - a.sigma || a.timeS - b.timeS || a.dm - b.dm)
  ) {
    const slot = Math.floor(hit.timeS / reachS);
    const group = byTime.get(slot)?.find((candidate) => belongs(hit, candidate, sweepPerDmS));
    if (group) {
      group.members.push(hit);
      [group.dmLow, group.dmHigh] = [Math.min(group.dmLow, hit.dm), Math.max(group.dmHigh, hit.dm)];
      continue;
    }
    const fresh = { best: hit, members: [hit], dmLow: hit.dm, dmHigh: hit.dm };
    groups.push(fresh);
    for (const near of [slot - 1, slot, slot + 1]) {
      if (byTime.has(near)) byTime.get(near)!.push(fresh);
      else byTime.set(near, [fresh]);
    }
  }
  return groups;
}

/**
 * The members that are too sharp for the group's tail, as groups: other bursts whose sweep crosses
 * this one's, or only its brightest subbands. The raw data must tell which.
 */
export function crossingGroups({ best, members }: PulseGroup, sweepPerDmS: number): PulseGroup[] {
  const sharp = members.filter((hit) =>
    Math.abs(hit.dm - best.dm) * sweepPerDmS > LEAST_CROSSING_WIDTHS * hit.widthS &&
    !fitsTail(hit, best, sweepPerDmS, hit.widthS)
  );
  return groupPulses(sharp, sweepPerDmS).slice(0, MAX_CROSSING);
}
