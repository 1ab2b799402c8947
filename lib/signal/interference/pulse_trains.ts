// One pulse of a nearby pulsar can look undispersed. Together they give themselves away by their period.
import type { Pulse } from "./impulses.ts";

/** Pulses of one source differ in width by no more than this. */
const WIDTH_RATIO = 2.5;
/** Periods are tried from a pulse to each of the next few, with up to two turns unseen between. */
const NEXT_PULSES = 6;
const TURNS_BETWEEN = [1, 2, 3];
/** A train is scored by its log odds against chance, if it shows in this share of its turns. */
const SEEN_SHARE = 0.4;
const TRAIN_SCORE = 9;
const LOST_SCORE = 7;
const RATE_PULSES = 8;

/** The pulses that follow the first at a period; none if chance could give as many. */
function follow(alike: Pulse[], first: number, period: number, width: number): Pulse[] {
  const origin = alike[first].centre;
  const members = [alike[first]];
  let [score, bestScore, bestCount, lastTurn, next] = [0, 0, 0, 0, first + 1];
  for (let turn = 1; next < alike.length && score > bestScore - LOST_SCORE; turn++) {
    const expected = origin + turn * period;
    const slack = (width / 3 + 1) * (lastTurn ? turn / lastTurn : 1);
    while (next < alike.length && alike[next].centre < expected - slack) next++;
    if (!(alike[next]?.centre <= expected + slack)) {
      score += Math.log(1 - SEEN_SHARE);
      continue;
    }
    const [low, high] = [
      Math.max(0, next - RATE_PULSES),
      Math.min(alike.length - 1, next + RATE_PULSES),
    ];
    const chance = 2 * slack * (high - low) / (alike[high].centre - alike[low].centre + 1);
    // The second pulse set the period, so it proves nothing.
    if (lastTurn) score += Math.log(SEEN_SHARE / Math.min(1, chance));
    members.push(alike[next]);
    [period, lastTurn] = [(alike[next++].centre - origin) / turn, turn];
    if (score > bestScore) [bestScore, bestCount] = [score, members.length];
  }
  return bestScore > TRAIN_SCORE ? members.slice(0, bestCount) : [];
}

/** The pulses that recur at a steady period. They are left for the search to find and judge. */
export function findTrains(pulses: Pulse[]): Set<Pulse> {
  const inTrains = new Set<Pulse>();
  const sorted = pulses.toSorted((a, b) => a.centre - b.centre);
  const classOf = ({ width }: Pulse): number => 2 ** Math.round(Math.log2(width));
  for (const width of new Set(sorted.map(classOf))) {
    const alike = sorted.filter((one) =>
      one.width < WIDTH_RATIO * width && one.width > width / WIDTH_RATIO
    );
    alike.forEach((pulse, first) => {
      for (const other of alike.slice(first + 1, first + 1 + NEXT_PULSES)) {
        for (const turns of TURNS_BETWEEN) {
          const period = (other.centre - pulse.centre) / turns;
          if (period < 2 * width || (inTrains.has(pulse) && inTrains.has(other))) continue;
          for (const member of follow(alike, first, period, width)) inTrains.add(member);
        }
      }
    });
  }
  return inTrains;
}
