import { SPEED_OF_LIGHT_M_S } from "../formats/accel.ts";
import { type Pfd, writePfd } from "../formats/pfd.ts";
import { PulseMatcher, type RefinedFold, refineFold } from "../signal/fold_refinement.ts";
import { FoldSums } from "../signal/fold_sums.ts";
import { evenness } from "../signal/significance.ts";
import { describeMains } from "./harmonics.ts";
import type { SourceFacts } from "./source.ts";
import {
  doubts,
  type Draft,
  type Finding,
  isUneven,
  judgeDm,
  judgeTimeSeries,
  passes,
  rejects,
} from "./verdicts.ts";

const LEAST_PIECES = 4;
const MAX_SHARED_HARMONIC = 256;

/** A refined fold and the tests that can be made on it. */
export class MeasuredFold {
  readonly refined: RefinedFold;
  readonly #sums: FoldSums;
  readonly #matcher: PulseMatcher;

  constructor(private readonly pfd: Pfd, dm: number, private readonly drifts: boolean) {
    this.#sums = new FoldSums(pfd.cube, { equalise: true });
    this.refined = refineFold(this.#sums, dm, drifts);
    this.#matcher = new PulseMatcher(this.refined.noise);
  }

  get snr(): number {
    return this.refined.pulse.snr;
  }

  get midFrequencyHz(): number {
    const { frequencyHz, frequencyDerivativeHzS } = this.refined.trial;
    return frequencyHz + frequencyDerivativeHzS * this.#sums.lengthS / 2;
  }

  /** The S/N that is left without the harmonics that fall on a harmonic of another signal. */
  snrApartFrom(other: MeasuredFold): number {
    const { trial, noise } = this.refined;
    const drift = (fold: MeasuredFold): number => fold.refined.trial.frequencyDerivativeHzS;
    const { lengthS } = this.#sums;
    const ownNoise = noise.map((variance, at) => {
      const n = Math.round((at + 1) * this.midFrequencyHz / other.midFrequencyHz);
      const apartHz = Math.abs((at + 1) * this.midFrequencyHz - n * other.midFrequencyHz);
      const toleranceHz = 1.1 / lengthS +
        Math.abs((at + 1) * drift(this) - n * drift(other)) * lengthS / 2;
      return n >= 1 && n <= MAX_SHARED_HARMONIC && apartHz < toleranceHz ? Infinity : variance;
    });
    return new PulseMatcher(ownNoise).match(this.#sums.total(trial)).snr;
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

  vet(facts: SourceFacts): Finding[] {
    const { trial, dmError, snrAtZeroDm } = this.refined;
    const origin = dmError === null || snrAtZeroDm === null
      ? judgeTimeSeries(trial.dm)
      : judgeDm(trial.dm, dmError, this.snr, snrAtZeroDm);
    const isDispersed = dmError !== null && origin.allows === "strong";
    const mains = describeMains(this.midFrequencyHz, 1 / facts.lengthS);
    // Real pulsars spin at these frequencies too; dispersion tells them apart.
    const mainsFinding = !mains
      ? []
      : [isDispersed ? passes(`near ${mains}, but dispersed`) : rejects(`at ${mains}`)];
    return [...mainsFinding, origin, ...this.#judgeBand(), ...this.#judgeTime(isDispersed)];
  }

  /** The fields of a candidate that the fold measures. */
  measurements(): Partial<Draft> {
    const { trial, pulse, dmError } = this.refined;
    const frequencyHz = this.midFrequencyHz;
    return {
      dm: trial.dm,
      dmError: dmError ?? 0,
      snr_or_sigma: this.snr,
      period_sec: 1 / frequencyHz,
      frequency_hz: frequencyHz,
      acceleration_m_s2: this.drifts
        ? SPEED_OF_LIGHT_M_S * trial.frequencyDerivativeHzS / frequencyHz
        : null,
      width_sec: pulse.widthTurns / frequencyHz,
      evidence: { suffix: ".pfd", write: (path) => writePfd(path, { ...this.pfd, best: trial }) },
    };
  }
}
