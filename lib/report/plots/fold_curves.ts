import type { FoldCube, FoldTrial } from "../../signal/folding/fold_cube.ts";
import { type FoldErrors, foldErrors } from "../../signal/folding/fold_errors.ts";
import type { RefinedFold } from "../../signal/folding/fold_refinement.ts";
import { addShifted } from "../../signal/folding/profile_harmonics.ts";
import { type PulseMatch, PulseMatcher } from "../../signal/folding/pulse_matcher.ts";
import { FoldSums } from "../../signal/folding/fold_sums.ts";
import { FoldProfiles } from "./fold_profiles.ts";
import { DM_LABEL, edgesOf, spread, timeUnit } from "./numbers.ts";
import type { Axis } from "./panel.ts";
import type { Rows } from "./raster.ts";
import { harmonicNoise } from "../../signal/folding/fold_noise.ts";

const CURVE_POINTS = 49;
const PLANE_POINTS = 33;

export interface Curve {
  label: string;
  xs: number[];
  snrs: number[];
  best?: number;
}

/** How the S/N of a fold changes around its best trial. */
export class FoldCurves {
  readonly pulse: PulseMatch;
  readonly #sums: FoldSums;
  readonly #matcher: PulseMatcher;
  /** How far the pulse is smeared at the ends of each curve. */
  readonly #reachTurns: number;

  constructor(cube: FoldCube, private readonly best: FoldTrial) {
    this.#sums = new FoldSums(cube, { equalise: true });
    this.#matcher = new PulseMatcher(harmonicNoise(this.#sums, best));
    this.pulse = this.#matcher.match(this.#sums.total(best));
    this.#reachTurns = Math.min(2, 12 * this.pulse.widthTurns);
  }

  get #fold(): RefinedFold {
    return { trial: this.best, pulse: this.pulse, matcher: this.#matcher };
  }

  profiles(): FoldProfiles {
    return new FoldProfiles(this.#sums, this.#fold);
  }

  errors(): FoldErrors {
    return foldErrors(this.#sums, this.#fold);
  }

  #snrAt(changes: Partial<FoldTrial>): number {
    const total = this.#sums.total({ ...this.best, ...changes });
    return this.#matcher.match(total, this.pulse.widthTurns).snr;
  }

  /** The derivative turns about mid-observation, which keeps the two offsets independent. */
  #snrAtSpin(periodOffsetS: number, derivativeOffset: number): number {
    const { frequencyHz, frequencyDerivativeHzS } = this.best;
    const drift = -derivativeOffset * frequencyHz ** 2;
    return this.#snrAt({
      frequencyHz: frequencyHz - periodOffsetS * frequencyHz ** 2 - drift * this.#sums.lengthS / 2,
      frequencyDerivativeHzS: frequencyDerivativeHzS + drift,
    });
  }

  #periodOffsets(count: number): { label: string; xs: number[]; offsets: number[] } {
    const reachS = this.#reachTurns / this.#sums.lengthS / this.best.frequencyHz ** 2;
    const { name, perSecond } = timeUnit(reachS);
    const offsets = spread([-reachS, reachS], count);
    return { label: `Period − best (${name})`, xs: offsets.map((s) => s * perSecond), offsets };
  }

  #derivativeOffsets(count: number): { label: string; xs: number[]; offsets: number[] } {
    const reach = 8 * this.#reachTurns / (this.#sums.lengthS * this.best.frequencyHz) ** 2;
    const exponent = Math.floor(Math.log10(reach));
    const offsets = spread([-reach, reach], count);
    const xs = offsets.map((offset) => offset / 10 ** exponent);
    return { label: `P-dot − best (1e${exponent} s/s)`, xs, offsets };
  }

  /** From DM 0, where interference peaks, unless the peak would then be too narrow to see. */
  byDm(): Curve {
    const [{ dm }, { turnsPerDm }] = [this.best, this.#sums];
    const reach = this.#reachTurns / turnsPerDm[0];
    const xs = [...spread([dm < 2 * reach ? 0 : dm - reach, dm + reach], CURVE_POINTS), dm]
      .sort((a, b) => a - b);
    // The parts are added once, not again at each DM.
    const subbands = this.#sums.bySubband(this.best);
    const snrs = xs.map((trialDm) => {
      const total = new Float64Array(subbands[0].length);
      subbands.forEach((one, at) => addShifted(total, one, (trialDm - dm) * turnsPerDm[at]));
      return this.#matcher.match(total, this.pulse.widthTurns).snr;
    });
    return { label: DM_LABEL, xs, snrs, best: dm };
  }

  byPeriod(): Curve {
    const { label, xs, offsets } = this.#periodOffsets(CURVE_POINTS);
    return { label, xs, snrs: offsets.map((offset) => this.#snrAtSpin(offset, 0)), best: 0 };
  }

  byDrift(): Curve {
    const { label, xs, offsets } = this.#derivativeOffsets(CURVE_POINTS);
    return { label, xs, snrs: offsets.map((offset) => this.#snrAtSpin(0, offset)), best: 0 };
  }

  /** A steady source grows as the root of the time. */
  byTime(): Curve {
    const shares = this.#matcher.shares(this.#sums.byPart(this.best), this.pulse);
    let sum = 0;
    return {
      label: "Time folded (s)",
      xs: spread([0, this.#sums.lengthS], shares.length + 1),
      snrs: [0, ...shares.map((share, at) => (sum += share) * Math.sqrt(shares.length / (at + 1)))],
    };
  }

  spinPlane(): { x: Axis; y: Axis; rows: Rows } {
    const [across, up] = [this.#periodOffsets(PLANE_POINTS), this.#derivativeOffsets(PLANE_POINTS)];
    return {
      x: { label: across.label, range: edgesOf(across.xs) },
      y: { label: up.label, range: edgesOf(up.xs) },
      rows: up.offsets.map((drift) => across.offsets.map((shift) => this.#snrAtSpin(shift, drift))),
    };
  }
}
