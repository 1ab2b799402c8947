import type { Pulse } from "../detection.ts";

/** What noise may add to the tail of a bright pulse. */
const NOISE_MARGIN_SIGMA = 4.5;
/** An uneven band or a peaked profile makes parts of the tail brighter than its mean. */
export const TAIL_MARGIN = 1.25;
/** Where no raw data will tell a pulse's brightest subbands from a second pulse. */
export const WIDE_TAIL_MARGIN = 3;
/** A pulse's wings reach this many of its widths from its centre. */
const WING_WIDTHS = 1.25;
export const WHOLE_BAND: [number, number] = [0, 1];

/** The events that one pulse makes at many DMs and widths. */
export interface PulseGroup<Hit extends Pulse = Pulse> {
  best: Hit;
  /** By falling sigma. */
  members: Hit[];
}

/**
 * The sigma that a pulse gives to a boxcar with the hit's time, width, DM and band: 0 unless their
 * sweeps meet. `sweepPerDmS` is the delay across the band at DM 1.
 */
export function predictedSigma(pulse: Pulse, hit: Pulse, sweepPerDmS: number): number {
  const own = pulse.part ?? WHOLE_BAND, other = hit.part ?? WHOLE_BAND;
  // How much later the hit is, at the top of the band and then per share of the sweep.
  const lagS = hit.timeS - pulse.timeS, slopeS = (hit.dm - pulse.dm) * sweepPerDmS || 1e-12;
  const meeting = -lagS / slopeS;
  const reach = (WING_WIDTHS * pulse.widthS + hit.widthS) / Math.abs(slopeS);
  const shared = Math.min(own[1], other[1], meeting + reach) -
    Math.max(own[0], other[0], meeting - reach);
  if (shared <= 0) return 0;
  const areaS = Math.min(
    shared * Math.min(pulse.widthS, hit.widthS),
    pulse.widthS * hit.widthS / Math.abs(slopeS),
  );
  return pulse.sigma * areaS /
    Math.sqrt((own[1] - own[0]) * pulse.widthS * (other[1] - other[0]) * hit.widthS);
}

/** Whether noise and these pulses together, or a share of them, can give the hit. */
export function explain(
  pulses: Pulse[],
  hit: Pulse,
  sweepPerDmS: number,
  share = TAIL_MARGIN,
): boolean {
  let predicted = 0;
  for (const pulse of pulses) predicted += predictedSigma(pulse, hit, sweepPerDmS);
  return predicted > 0 && hit.sigma <= share * predicted + NOISE_MARGIN_SIGMA;
}

/** Things by their time, for finding those whose sweeps may meet that of one of `hits`. */
export class Timeline<Item> {
  /** How far apart two pulses can be at the top of the band, and still meet. */
  readonly reachS: number;
  readonly #slots = new Map<number, Item[]>();

  constructor(hits: Pulse[], sweepPerDmS: number) {
    const most = (value: (hit: Pulse) => number): number =>
      hits.reduce((top, hit) => Math.max(top, value(hit)), 0);
    this.reachS = most((hit) => hit.dm) * sweepPerDmS + 8 * most((hit) => hit.widthS) || 1;
  }

  add(timeS: number, item: Item): void {
    const slot = Math.floor(timeS / this.reachS);
    for (const near of [slot - 1, slot, slot + 1]) {
      if (!this.#slots.get(near)?.push(item)) this.#slots.set(near, [item]);
    }
  }

  /** In the order in which they were added. */
  near(timeS: number): Item[] {
    return this.#slots.get(Math.floor(timeS / this.reachS)) ?? [];
  }
}

/** Brightest first. A hit joins the brightest pulse that explains it. */
export function groupPulses<Hit extends Pulse>(
  hits: Hit[],
  sweepPerDmS: number,
  share = TAIL_MARGIN,
): PulseGroup<Hit>[] {
  const groups: PulseGroup<Hit>[] = [];
  const timeline = new Timeline<PulseGroup<Hit>>(hits, sweepPerDmS);
  const sorted = hits.toSorted((a, b) => b.sigma - a.sigma || a.timeS - b.timeS || a.dm - b.dm);
  for (const hit of sorted) {
    const group = timeline.near(hit.timeS).find(({ best }) =>
      explain([best], hit, sweepPerDmS, share)
    );
    if (group) group.members.push(hit);
    else timeline.add(hit.timeS, groups[groups.push({ best: hit, members: [hit] }) - 1]);
  }
  return groups;
}
