import { type PeriodTerms, type Pfd, writePfd } from "../../formats/folds/pfd.ts";
import { SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import type { FoldTrial } from "../../signal/folding/fold_cube.ts";
import { type RefinedFold, refineFold } from "../../signal/folding/fold_refinement.ts";
import { FoldSums } from "../../signal/folding/fold_sums.ts";
import { PulseMatcher } from "../../signal/folding/pulse_matcher.ts";
import { unequalPulses } from "../../signal/folding/unequal_pulses.ts";
import { beneathInterference } from "./beneath_interference.ts";
import type { PeriodicSignal } from "./echoes.ts";
import { doubts, type Draft, type Finding } from "../verdicts.ts";
import {
  bottomChannelMhz,
  type Frame,
  hasBand,
  type Observation,
} from "../../observation/observation.ts";
import { epochAfter, epochOf, mjdOf } from "../../observation/epoch.ts";
import { type FoldErrors, foldErrors } from "../../signal/folding/fold_errors.ts";
import { snrAmongCells, type Spread, spreadOver } from "../../signal/folding/fold_spread.ts";
import { meanOf } from "../../signal/statistics/robust.ts";
import { addShifted } from "../../signal/folding/profile_harmonics.ts";

const MAX_ALIASED_HARMONIC = 256;
const MATCH_BINS = 1.1;
const LEAK_SHARE = 0.7;
const PULSES_PER_TURN = [1, 2, 3, 4, 5];
const RIVAL_MARGIN = 1.1;
// Equal pulses pass these once or twice in a thousand folds.
const LEAST_AT_PULSE_SIGMA = 3.5;
const LEAST_ANYWHERE_SIGMA = 4.8;
const LEAST_DRIFT_SIGMA = 3;
const BIN_DAMPING = 2;
const ALIAS_CONTRAST = 20;

/** A refined fold, and how it stands to others. */
export class MeasuredFold {
  readonly sums: FoldSums;
  readonly refined: RefinedFold;
  readonly errors: FoldErrors;
  /** It is measured with a brighter, undispersed signal of the same period taken out. */
  readonly isBeneathInterference: boolean;
  readonly #drifts: boolean;
  /** From the fold's own frame to that of the results, at its middle. */
  readonly #doppler: number;
  /** How a signal that is steady in the frame of the results drifts in the fold's own. */
  readonly #frameDriftHzS: number;
  readonly #startS: number;
  readonly #isBarycentric: boolean;
  #cellSnr?: number;
  #overTime?: Spread & { numPieces: number };

  /** With `drifts`, the frequency's derivative is refined too. The fold began at `startS` in the file. */
  constructor(
    private readonly pfd: Pfd,
    { dm, drifts, frame, startS }: { dm: number; drifts: boolean; frame: Frame; startS: number },
  ) {
    const sums = new FoldSums(pfd.cube, { equalise: true });
    const start = { ...pfd.best, dm };
    const whole = refineFold(sums, start, drifts);
    const cleaned = beneathInterference(sums, whole, start, drifts);
    [this.sums, this.refined] = cleaned ?? [sums, whole];
    this.isBeneathInterference = cleaned !== null;
    this.errors = foldErrors(this.sums, this.refined);
    const { isBarycentric, topocentric, barycentric } = pfd;
    // Raw data are folded in the telescope's frame, and the fold notes the period in both.
    const needsShift = frame === "barycentric" && !isBarycentric && barycentric[0] > 0;
    const halfS = sums.lengthS / 2;
    const midPeriodS = ([periodS, first, second]: PeriodTerms): number =>
      periodS + halfS * (first + second * halfS / 2);
    const midDerivative = ([, first, second]: PeriodTerms): number => first + second * halfS;
    this.#doppler = needsShift ? midPeriodS(topocentric) / midPeriodS(barycentric) : 1;
    this.#frameDriftHzS = needsShift
      ? (midDerivative(barycentric) - midDerivative(topocentric)) * pfd.cube.frequencyHz ** 2
      : 0;
    [this.#drifts, this.#startS, this.#isBarycentric] = [drifts, startS, frame === "barycentric"];
  }

  get signal(): PeriodicSignal {
    const { trial, matcher: { noise } } = this.refined;
    const total = this.sums.total(trial);
    const powers = noise.map((level, at) =>
      (total[2 * at] ** 2 + total[2 * at + 1] ** 2) / Math.min(level, this.sums.whiteVariance)
    );
    // The bins damp the last harmonics, and a pulse that they do not resolve goes on beyond them.
    const beyond = Math.max(0, meanOf(powers, powers.length >> 1) - 1) * BIN_DAMPING;
    return {
      ...trial,
      frequencyHz: this.midFrequencyHz * this.#doppler,
      frequencyErrorHz: 2 * this.errors.frequencyHz,
      timeS: this.#startS + this.sums.lengthS / 2,
      timeShare: this.overTime.share,
      powerOf: (harmonic) => 2 * harmonic > powers.length ? beyond : powers[harmonic - 1],
    };
  }

  get cellSnr(): number {
    return this.#cellSnr ??= snrAmongCells(this.sums, this.refined);
  }

  /** In pieces of a turn or more, or a steady slow pulsar would look intermittent. */
  get overTime(): Spread & { numPieces: number } {
    if (this.#overTime) return this.#overTime;
    const parts = this.sums.byPart(this.refined.trial);
    const turns = Math.floor(this.sums.lengthS * this.midFrequencyHz + 0.01);
    const numPieces = Math.max(1, Math.min(parts.length, turns));
    const pieces = Array.from({ length: numPieces }, () => new Float64Array(parts[0].length));
    parts.forEach((part, at) =>
      addShifted(pieces[Math.floor(at * numPieces / parts.length)], part, 0)
    );
    return this.#overTime = { ...spreadOver(pieces, this.refined), numPieces };
  }

  get snr(): number {
    return this.refined.pulse.snr;
  }

  get midFrequencyHz(): number {
    const { frequencyHz, frequencyDerivativeHzS } = this.refined.trial;
    const halfS = this.sums.lengthS / 2;
    return frequencyHz + halfS * (frequencyDerivativeHzS + this.#driftByMiddle / 2);
  }

  /** What a jerk that was folded out adds to the frequency's derivative. */
  get #driftByMiddle(): number {
    return this.pfd.foldSecondDerivativeHzS2 * this.sums.lengthS / 2;
  }

  /** Whether this is only what a stronger signal leaks into a fold at another period. */
  isLeakOf(stronger: MeasuredFold, neededSnr: number): boolean {
    const { trial } = this.refined;
    const atItsDm = this.sums.total({ ...trial, dm: stronger.refined.trial.dm });
    if (this.refined.matcher.match(atItsDm).snr < LEAK_SHARE * this.snr) return false;
    const own = this.#matcherApartFrom(stronger).match(this.sums.total(trial));
    return own.snr < Math.min(neededSnr, LEAK_SHARE * this.snr);
  }

  /** How many equal pulses a turn holds: more than one if it was folded at a multiple of the period. */
  get pulsesPerTurn(): number {
    const { trial, matcher: { noise } } = this.refined;
    const total = this.sums.total(trial);
    const snrs = PULSES_PER_TURN.map((count) => {
      const isOwn = (harmonicAt: number): boolean => (harmonicAt + 1) % count === 0;
      return new PulseMatcher(noise.filter((_, at) => isOwn(at)))
        .match(total.filter((_, at) => isOwn(at >> 1))).snr;
    });
    return PULSES_PER_TURN[snrs.indexOf(Math.max(...snrs))];
  }

  /** Whether this fold, at a multiple of the other's period, is the better one: as with an interpulse. */
  isFundamentalOf(faster: MeasuredFold): boolean {
    if (this.snr > RIVAL_MARGIN * faster.snr) return true;
    const ratio = faster.midFrequencyHz / this.midFrequencyHz;
    const multiple = Math.round(ratio);
    if (multiple < 2 || Math.abs(ratio - multiple) > 0.1) return false;
    const { atPulse, anywhere } = unequalPulses(this.sums, this.refined, multiple);
    return atPulse >= LEAST_AT_PULSE_SIGMA || anywhere >= LEAST_ANYWHERE_SIGMA;
  }

  /** Harmonics of a very bright signal beyond the Nyquist frequency come back below it, at other DMs. */
  judgeAlias(stronger: MeasuredFold[]): Finding[] {
    const mirroredHz = 1 / this.sums.cube.sampleTimeS - this.midFrequencyHz;
    const source = stronger.find(({ snr, midFrequencyHz: hz }) =>
      snr > ALIAS_CONTRAST * this.snr && mirroredHz < MAX_ALIASED_HARMONIC * hz &&
      Math.abs(mirroredHz - Math.round(mirroredHz / hz) * hz) < MATCH_BINS / this.sums.lengthS
    );
    if (!source) return [];
    return [doubts(`may be an alias of the signal at ${source.midFrequencyHz.toPrecision(6)} Hz`)];
  }

  /** Leaves out the harmonics that fall on a harmonic of another signal. */
  #matcherApartFrom(other: MeasuredFold): PulseMatcher {
    const { noise } = this.refined.matcher;
    const drift = (fold: MeasuredFold): number => fold.refined.trial.frequencyDerivativeHzS;
    const { lengthS } = this.sums;
    const ownNoise = noise.map((variance, at) => {
      const n = Math.round((at + 1) * this.midFrequencyHz / other.midFrequencyHz);
      const apartHz = Math.abs((at + 1) * this.midFrequencyHz - n * other.midFrequencyHz);
      const toleranceHz = MATCH_BINS / lengthS / other.overTime.share +
        Math.abs((at + 1) * drift(this) - n * drift(other)) * lengthS / 2;
      return n >= 1 && apartHz < toleranceHz ? Infinity : variance;
    });
    return new PulseMatcher(ownNoise);
  }

  /** The best trial, without its drift if noise can give that: a reader takes a drift for an orbit. */
  #reportedTrial(): FoldTrial {
    const { trial } = this.refined;
    if (!this.#drifts || this.#driftByMiddle) return trial;
    const steady = {
      ...trial,
      frequencyHz: this.midFrequencyHz - this.#frameDriftHzS * this.sums.lengthS / 2,
      frequencyDerivativeHzS: this.#frameDriftHzS,
    };
    const { snr } = this.refined.matcher.match(this.sums.total(steady));
    return this.snr ** 2 - snr ** 2 < LEAST_DRIFT_SIGMA ** 2 ? steady : trial;
  }

  /** In the frame of the results. */
  epochMjd(observation: Observation, intoFoldS: number): number {
    const { barycentricMjd } = this.pfd;
    return mjdOf(
      this.#isBarycentric && barycentricMjd > 0
        ? epochAfter(epochOf(barycentricMjd), intoFoldS)
        : epochAfter(observation.start, this.#startS + intoFoldS),
    );
  }

  /** The fields of a candidate that the fold measures. */
  measurements(observation: Observation): Partial<Draft> {
    const { refined: { pulse }, errors, sums: { lengthS } } = this;
    const trial = this.#reportedTrial();
    const { frequencyHz } = this.signal;
    const toAcceleration = (drift: number): number | null =>
      this.#drifts ? SPEED_OF_LIGHT_M_S * drift / frequencyHz : null;

    return {
      dm: trial.dm,
      dm_error: errors.dm,
      snr_or_sigma: this.snr,
      period_sec: 1 / frequencyHz,
      period_error_sec: errors.frequencyHz / frequencyHz ** 2,
      frequency_hz: frequencyHz,
      epoch_mjd: this.epochMjd(observation, lengthS / 2),
      acceleration_m_s2: toAcceleration(
        trial.frequencyDerivativeHzS + this.#driftByMiddle - this.#frameDriftHzS,
      ),
      acceleration_error_m_s2: toAcceleration(errors.frequencyDerivativeHzS),
      width_sec: pulse.widthTurns / frequencyHz,
      band_mhz: hasBand(observation)
        ? [bottomChannelMhz(observation), observation.topChannelMhz]
        : null,

      evidence: { suffix: ".pfd", write: (path) => writePfd(path, { ...this.pfd, best: trial }) },
    };
  }
}
