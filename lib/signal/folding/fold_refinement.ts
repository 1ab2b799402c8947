import { meanOf } from "../statistics/robust.ts";
import type { FoldTrial } from "./fold_cube.ts";
import { harmonicNoise } from "./fold_noise.ts";
import { FoldSums } from "./fold_sums.ts";
import { addShifted, type Harmonics } from "./profile_harmonics.ts";
import { findPeak, type PulseMatch, PulseMatcher } from "./pulse_matcher.ts";

const ROUNDS = 3;
const GRID_STEPS = 6;

export interface RefinedFold {
  trial: FoldTrial;
  pulse: PulseMatch;
  /** With the noise of the fold at that trial. */
  matcher: PulseMatcher;
}

/** The sum of profiles that are each moved earlier by `turns(index)`. */
function sumShifted(pieces: Harmonics[], turns: (index: number) => number): Harmonics {
  const sum = new Float64Array(pieces[0].length);
  pieces.forEach((piece, at) => addShifted(sum, piece, turns(at)));
  return sum;
}

/** Climbs to the best DM, frequency and, with `drifts`, frequency derivative near `start`. */
export function refineFold(sums: FoldSums, start: FoldTrial, drifts: boolean): RefinedFold {
  const { cube: { numParts }, lengthS, turnsPerDm } = sums;
  const trial = { ...start };
  let matcher = new PulseMatcher(harmonicNoise(sums, trial));
  let pulse = matcher.match(sums.total(trial));
  /** How far to step along `levers`, each of which moves its piece by that many turns. */
  function climb(pieces: Harmonics[], levers: number[], least?: number): number {
    const span = Math.max(...levers) - Math.min(...levers);
    const middle = meanOf(levers);
    const near = matcher.match(sumShifted(pieces, () => 0), pulse.widthTurns);
    const snrAt = (step: number): number =>
      matcher.match(sumShifted(pieces, (at) => step * (levers[at] - middle)), near.widthTurns, near)
        .snr;
    return findPeak(snrAt, 0, Math.min(0.75, 4 * near.widthTurns) / span, GRID_STEPS, least);
  }
  for (let round = 0; round < ROUNDS; round++) {
    // One part says nothing of the frequency, and two nothing of its drift.
    if (numParts >= 2) trial.frequencyHz += climb(sums.byPart(trial), sums.partMidS.map((s) => -s));
    if (drifts && numParts >= 3) {
      const drift = climb(sums.byPart(trial), sums.partMidS.map((s) => s * (lengthS - s) / 2));
      // Turning about the middle keeps the two spin parameters independent.
      trial.frequencyDerivativeHzS += drift;
      trial.frequencyHz -= drift * lengthS / 2;
    }
    if (turnsPerDm[0] > 0) trial.dm += climb(sums.bySubband(trial), turnsPerDm, -trial.dm);
    if (round === 0) matcher = new PulseMatcher(harmonicNoise(sums, trial));
    pulse = matcher.match(sums.total(trial));
  }
  return { trial, pulse, matcher };
}
