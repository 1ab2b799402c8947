import type { RefinedFold } from "../../signal/folding/fold_refinement.ts";
import type { FoldSums } from "../../signal/folding/fold_sums.ts";
import { addShifted, type Harmonics } from "../../signal/folding/profile_harmonics.ts";
import { meanOf, median, quantile, robustSigma } from "../../signal/statistics/robust.ts";
import type { Range } from "./numbers.ts";
import type { Raster } from "./raster.ts";

// A fold's profiles as the eye needs them: level, alike in noise, and smoothed to the pulse.

/** A harmonic with this much more noise than the quiet ones belongs to the baseline. */
const RED_RATIO = 2.5;
/** A running median over this many widths passes under the pulse. */
const BASELINE_WIDTHS = 8;
/** Rows are joined until the pulse has this S/N in each. */
const VISIBLE_SNR = 3.5;
const LEAST_ROWS = 8;
/** A row that is noisier than this times the usual one is scaled down to that. */
const LOUD_RATIO = 1.5;
/** A narrower pulse would be a line of a pixel or two, so only the phases around it are shown. */
const NARROW_TURNS = 0.025;
const SHOWN_WIDTHS = 16;

function around(profile: ArrayLike<number>, first: number, count: number): number[] {
  const { length } = profile;
  return Array.from(
    { length: count },
    (_, at) => profile[((first + at) % length + length) % length],
  );
}

/** `of` each stretch of about that share of the values, put at its middle. The ends are joined. */
export function running(
  values: ArrayLike<number>,
  share: number,
  of: (stretch: number[]) => number,
): number[] {
  const reach = Math.floor(share * values.length / 2);
  return Array.from(values, (_, at) => of(around(values, at - reach, 2 * reach + 1)));
}

export class FoldProfiles {
  /** In units of its noise. */
  readonly whole: number[];
  readonly phases: Range;
  /** Null where the noise is white, and the baseline is then flat. */
  readonly #baselineTurns: number | null;

  constructor(private readonly sums: FoldSums, private readonly fold: RefinedFold) {
    const { trial, pulse: { phase, widthTurns }, matcher: { noise } } = fold;
    const white = median(noise);
    const numRed = noise.findIndex((level) => level <= RED_RATIO * white);
    const turns = Math.max(BASELINE_WIDTHS * widthTurns, 1 / (4 * numRed));
    this.#baselineTurns = turns < 0.5 ? turns : null;
    const sigma = Math.sqrt(2 * noise.length * white) / sums.cube.numBins;
    this.whole = this.#level(sums.total(trial)).map((value) => value / (sigma || 1));
    const reach = Math.max(SHOWN_WIDTHS * widthTurns, 0.05);
    this.phases = widthTurns < NARROW_TURNS ? [phase - reach, phase + reach] : [0, 2];
  }

  #level(harmonics: Harmonics): number[] {
    const profile = [...this.sums.toProfile(harmonics)];
    const flat = median(profile);
    const baseline = this.#baselineTurns && running(profile, this.#baselineTurns, median);
    return profile.map((value, at) => value - (baseline ? baseline[at] : flat));
  }

  /** A row holds a turn or more, or a steady slow pulsar would look intermittent. */
  overTime(): Raster {
    const { trial } = this.fold;
    return this.#raster(this.sums.byPart(trial), this.sums.lengthS * trial.frequencyHz);
  }

  overBand(): Raster {
    return this.#raster(this.sums.bySubband(this.fold.trial), Infinity);
  }

  #raster(pieces: Harmonics[], mostRows: number): Raster {
    const { snr, widthTurns, phase } = this.fold.pulse;
    const wanted = Math.min(mostRows, Math.max(LEAST_ROWS, (snr / VISIBLE_SNR) ** 2));
    const perRow = Math.ceil(pieces.length / Math.max(1, Math.floor(wanted)));
    const rowOf = (piece: number): number =>
      Math.floor(piece * Math.floor(pieces.length / perRow) / pieces.length);
    const isFaint = snr / Math.sqrt(pieces.length / perRow) < 2 * VISIBLE_SNR;
    const rows = [...Map.groupBy(pieces, (_, at) => rowOf(at)).values()].map((group) => {
      const sum = new Float64Array(group[0].length);
      for (const piece of group) addShifted(sum, piece, 0);
      const row = this.#level(sum).map((value) => value / group.length);
      return isFaint ? running(row, widthTurns, meanOf) : row;
    });
    const sigmas = rows.map(robustSigma);
    const loudest = LOUD_RATIO * median(sigmas.filter(Boolean));
    const { numBins } = this.sums.cube;
    const [first, end] = this.phases.map((turns) => Math.round(turns * numBins));
    // A flat row is masked or dead.
    const scaled = rows.map((row, at) =>
      row.map((value) => row.some(Boolean) ? value * Math.min(1, loudest / sigmas[at] || 1) : NaN)
    );
    const heights = scaled.map((row) => around(row, Math.round(phase * numBins), 1)[0]);
    return {
      rows: pieces.map((_, at) => around(scaled[rowOf(at)], first, end - first)),
      peak: quantile(heights.filter(Number.isFinite), 0.8),
    };
  }
}
