import { type Pfd, writePfd } from "../../formats/folds/pfd.ts";
import { SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import type { FoldTrial } from "../../signal/folding/fold_cube.ts";
import { type RefinedFold, refineFold } from "../../signal/folding/fold_refinement.ts";
import { FoldSums } from "../../signal/folding/fold_sums.ts";
import { PulseMatcher } from "../../signal/folding/pulse_matcher.ts";
import { evenness } from "../../signal/statistics/significance.ts";
import { unequalPulses } from "../../signal/folding/unequal_pulses.ts";
import { beneathInterference } from "./beneath_interference.ts";
import type { FoldedSignal } from "./echoes.ts";
import { describeMains } from "../harmonics.ts";
import {
  doubts,
  type Draft,
  type Finding,
  isUneven,
  judgeDm,
  judgeTimeSeries,
  passes,
  rejects,
} from "../verdicts.ts";
import { durationS, type Frame, type Observation } from "../../observation/observation.ts";

const LEAST_PIECES = 4;
const MAX_ALIASED_HARMONIC = 256;
const LEAST_RESOLVED_BINS = 2;
const MATCH_BINS = 1.1;
const LEAK_SHARE = 0.7;
const RIVAL_MARGIN = 1.1;
// Equal pulses pass these once or twice in a thousand folds.
const LEAST_AT_PULSE_SIGMA = 3.5;
const LEAST_ANYWHERE_SIGMA = 4.8;
const LEAST_DRIFT_SIGMA = 3;
const ALIAS_CONTRAST = 20;

/** A refined fold and the tests that can be made on it. */
export class MeasuredFold {
  readonly refined: RefinedFold;
  readonly signal: FoldedSignal;
  /** It is measured with a brighter, undispersed signal of the same period taken out. */
  readonly #isBeneathInterference: boolean;
  readonly #drifts: boolean;
  readonly #sums: FoldSums;
  readonly #matcher: PulseMatcher;

  /** With `drifts`, the frequency's derivative is refined too. `frame` is that of the results. */
  constructor(
    private readonly pfd: Pfd,
    { dm, drifts, frame }: { dm: number; drifts: boolean; frame: Frame },
  ) {
    this.#drifts = drifts;
    this.#sums = new FoldSums(pfd.cube, { equalise: true });
    this.refined = refineFold(this.#sums, dm, drifts);
    const cleaned = beneathInterference(this.#sums, this.refined, dm, drifts);
    if (cleaned) [this.#sums, this.refined] = cleaned;
    this.#isBeneathInterference = cleaned !== null;
    this.#matcher = new PulseMatcher(this.refined.noise);
    this.signal = this.#describe(frame);
  }

  #describe(frame: Frame): FoldedSignal {
    const { trial, pulse: { widthTurns } } = this.refined;
    const { isBarycentric, topocentric: [topocentricS], barycentric: [barycentricS] } = this.pfd;
    // prepfold folds raw data in the telescope's frame, and notes the period in both.
    const needsShift = frame === "barycentric" && !isBarycentric && barycentricS > 0;
    return {
      ...trial,
      frequencyHz: this.midFrequencyHz * (needsShift ? topocentricS / barycentricS : 1),
      amplitude: this.#sums.highestAmplitude(trial),
      widthTurns: widthTurns * this.pfd.cube.numBins < LEAST_RESOLVED_BINS ? 0 : widthTurns,
    };
  }

  get snr(): number {
    return this.refined.pulse.snr;
  }

  get midFrequencyHz(): number {
    const { frequencyHz, frequencyDerivativeHzS } = this.refined.trial;
    return frequencyHz + frequencyDerivativeHzS * this.#sums.lengthS / 2;
  }

  /** Whether this is only what a stronger signal leaks into a fold at another period. */
  isLeakOf(stronger: MeasuredFold, neededSnr: number): boolean {
    const { trial } = this.refined;
    const atItsDm = this.#sums.total({ ...trial, dm: stronger.refined.trial.dm });
    if (this.#matcher.match(atItsDm).snr < LEAK_SHARE * this.snr) return false;
    const own = this.#matcherApartFrom(stronger).match(this.#sums.total(trial));
    return own.snr < Math.min(neededSnr, LEAK_SHARE * this.snr);
  }

  /** Whether this fold, at a multiple of the other's period, is the better one: as with an interpulse. */
  isFundamentalOf(faster: MeasuredFold): boolean {
    if (this.snr > RIVAL_MARGIN * faster.snr) return true;
    const ratio = faster.midFrequencyHz / this.midFrequencyHz;
    const multiple = Math.round(ratio);
    if (multiple < 2 || Math.abs(ratio - multiple) > 0.1) return false;
    const { atPulse, anywhere } = unequalPulses(this.#sums, this.refined, multiple);
    return atPulse >= LEAST_AT_PULSE_SIGMA || anywhere >= LEAST_ANYWHERE_SIGMA;
  }

  /** Harmonics of a very bright signal beyond the Nyquist frequency come back below it, at other DMs. */
  judgeAlias(stronger: MeasuredFold[]): Finding[] {
    const mirroredHz = 1 / this.#sums.cube.sampleTimeS - this.midFrequencyHz;
    const source = stronger.find(({ snr, midFrequencyHz: hz }) =>
      snr > ALIAS_CONTRAST * this.snr && mirroredHz < MAX_ALIASED_HARMONIC * hz &&
      Math.abs(mirroredHz - Math.round(mirroredHz / hz) * hz) < MATCH_BINS / this.#sums.lengthS
    );
    if (!source) return [];
    return [doubts(`may be an alias of the signal at ${source.midFrequencyHz.toPrecision(6)} Hz`)];
  }

  /** Leaves out the harmonics that fall on a harmonic of another signal. */
  #matcherApartFrom(other: MeasuredFold): PulseMatcher {
    const { noise } = this.refined;
    const drift = (fold: MeasuredFold): number => fold.refined.trial.frequencyDerivativeHzS;
    const { lengthS } = this.#sums;
    const ownNoise = noise.map((variance, at) => {
      const n = Math.round((at + 1) * this.midFrequencyHz / other.midFrequencyHz);
      const apartHz = Math.abs((at + 1) * this.midFrequencyHz - n * other.midFrequencyHz);
      const toleranceHz = MATCH_BINS / lengthS +
        Math.abs((at + 1) * drift(this) - n * drift(other)) * lengthS / 2;
      return n >= 1 && apartHz < toleranceHz ? Infinity : variance;
    });
    return new PulseMatcher(ownNoise);
  }

  #judgeBand(): Finding[] {
    const { trial, pulse } = this.refined;
    const subbands = this.#sums.bySubband(trial).filter((_, at) =>
      this.#sums.subbandVariances[at] > 0
    );
    if (subbands.length < LEAST_PIECES) return [];
    const isNarrow = isUneven(evenness(this.#matcher.shares(subbands, pulse), 1 / 8));
    return [isNarrow ? rejects("confined to a few channels") : passes("spread over the band")];
  }

  #judgeTime(isDispersed: boolean): Finding[] {
    const { trial, pulse } = this.refined;
    const shares = this.#matcher.shares(this.#sums.byPart(trial), pulse);
    // Each piece must hold a whole turn, or a steady slow pulsar would look intermittent.
    const count = Math.min(shares.length, Math.floor(this.#sums.lengthS * trial.frequencyHz));
    if (count < LEAST_PIECES) return [];
    const pieces = new Array<number>(count).fill(0);
    shares.forEach((share, at) => pieces[Math.floor(at * count / shares.length)] += share);
    if (!isUneven(evenness(pieces, 1 / 5))) return [passes("present throughout")];
    // A dispersed signal that comes and goes may be a nulling or eclipsed pulsar.
    return [(isDispersed ? doubts : rejects)("present in only part of the time")];
  }

  vet(observation: Observation): Finding[] {
    const { trial, dmError, snrAtZeroDm } = this.refined;
    const origin = dmError === null || snrAtZeroDm === null
      ? judgeTimeSeries(trial.dm)
      : this.#isBeneathInterference
      ? passes("dispersed: it stays when interference of the same period is subtracted")
      : judgeDm("fold", { dm: trial.dm, dmError }, this.snr, snrAtZeroDm);
    const isDispersed = dmError !== null && origin.allows === "strong";
    const mains = describeMains(this.midFrequencyHz, 1 / durationS(observation));
    // Real pulsars spin at these frequencies too; dispersion tells them apart.
    const mainsFinding = !mains
      ? []
      : [isDispersed ? passes(`near ${mains}, but dispersed`) : rejects(`at ${mains}`)];
    return [...mainsFinding, origin, ...this.#judgeBand(), ...this.#judgeTime(isDispersed)];
  }

  /** The best trial, without its drift if noise can give that: a reader takes a drift for an orbit. */
  #reportedTrial(): FoldTrial {
    const { trial } = this.refined;
    if (!this.#drifts) return trial;
    const steady = { ...trial, frequencyHz: this.midFrequencyHz, frequencyDerivativeHzS: 0 };
    const { snr } = this.#matcher.match(this.#sums.total(steady));
    return this.snr ** 2 - snr ** 2 < LEAST_DRIFT_SIGMA ** 2 ? steady : trial;
  }

  /** The fields of a candidate that the fold measures. */
  measurements(): Partial<Draft> {
    const { pulse, dmError } = this.refined;
    const trial = this.#reportedTrial();
    const { frequencyHz } = this.signal;
    return {
      dm: trial.dm,
      dm_error: dmError,
      snr_or_sigma: this.snr,
      period_sec: 1 / frequencyHz,
      frequency_hz: frequencyHz,
      acceleration_m_s2: this.#drifts
        ? SPEED_OF_LIGHT_M_S * trial.frequencyDerivativeHzS / frequencyHz
        : null,
      width_sec: pulse.widthTurns / frequencyHz,
      evidence: { suffix: ".pfd", write: (path) => writePfd(path, { ...this.pfd, best: trial }) },
    };
  }
}
