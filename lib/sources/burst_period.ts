const SHORTEST_PERIOD_S = 0.05;
/** Bursts further apart than this are not tied to each other by a count of turns. */
const LONGEST_PAUSE_S = 3600;
/** Of a turn: pulses that stray further show no period. */
const WIDEST_STRAY = 0.2;

export interface BurstPeriod {
  periodS: number;
  errorS: number;
  /** That bursts at random times fit some period as well. */
  chance: number;
}

/** Each sitting's times, from its first burst. */
function sittingsOf(timesS: number[]): number[][] {
  const sittings: number[][] = [];
  for (const timeS of timesS.toSorted((a, b) => a - b)) {
    const last = sittings.at(-1);
    if (last && timeS - last.at(-1)! < LONGEST_PAUSE_S) last.push(timeS);
    else sittings.push([timeS]);
  }
  return sittings.map((times) => times.map((timeS) => timeS - times[0]));
}

/** By least squares, with a phase of its own for each sitting. */
function refine(
  sittings: number[][],
  trialS: number,
  precisionS: number,
): Omit<BurstPeriod, "chance"> {
  const lessMean = (values: number[]): number[] => {
    const mean = values.reduce((a, b) => a + b) / values.length;
    return values.map((value) => value - mean);
  };
  const times = sittings.flatMap(lessMean);
  const turns = sittings.flatMap((one) => lessMean(one.map((timeS) => Math.round(timeS / trialS))));
  const leverage = turns.reduce((sum, turn) => sum + turn ** 2, 0);
  const periodS = turns.reduce((sum, turn, at) => sum + turn * times[at], 0) / leverage;
  const squares = turns.reduce((sum, turn, at) => sum + (times[at] - turn * periodS) ** 2, 0);
  const scatterS = Math.sqrt(squares / (times.length - sittings.length - 1));
  return { periodS, errorS: Math.max(precisionS, scatterS) / Math.sqrt(leverage) };
}

/**
 * The period that the intervals between bursts are least likely to be whole multiples of by chance.
 * Null with fewer than two intervals. No time counts as better known than `precisionS`.
 */
export function findBurstPeriod(timesS: number[], precisionS: number): BurstPeriod | null {
  const sittings = sittingsOf(timesS);
  const lagsS = sittings.flatMap((times) => times.slice(1)).sort((a, b) => a - b);
  // The longest interval sets the trial periods, and the others test them.
  const spanS = lagsS.pop() ?? 0;
  if (lagsS.length === 0) return null;
  const mostTurns = Math.floor(spanS / Math.max(SHORTEST_PERIOD_S, precisionS / WIDEST_STRAY));
  let best = { trialS: 0, logChance: 0 };
  for (let turns = lagsS.length > 1 ? 2 : 1; turns <= mostTurns; turns++) {
    const trialS = spanS / turns;
    let stray = precisionS / trialS;
    for (const lagS of lagsS) {
      stray = Math.max(stray, Math.abs(lagS / trialS - Math.round(lagS / trialS)));
      if (stray > WIDEST_STRAY) break;
    }
    if (stray > WIDEST_STRAY) continue;
    // Every longer period was tried too, and each doubling of the count of turns is a new chance.
    const logChance = lagsS.length * Math.log(2 * stray) +
      Math.log(turns * Math.log(2 * mostTurns + 1));
    if (logChance < best.logChance) best = { trialS, logChance };
  }
  if (best.trialS === 0) return null;
  return { ...refine(sittings, best.trialS, precisionS), chance: Math.exp(best.logChance) };
}
