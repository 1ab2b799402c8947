import { dispersionDelayS } from "../dedispersion/dispersion.ts";
import type { FoldCube, FoldTrial } from "./fold_cube.ts";
import { addShifted, dot, type Harmonics, toBins, toHarmonics } from "./profile_harmonics.ts";

/** Adds a cube up at any DM and spin. Shifts are made on harmonics, so they blur nothing. */
export class FoldSums {
  readonly numHarmonics: number;
  readonly lengthS: number;
  readonly partMidS: number[] = [];
  /** Of one complex harmonic in white noise, per subband and summed over the parts. */
  readonly subbandVariances: number[];
  readonly #partLengthsS: number[] = [];
  readonly #cells: Harmonics[] = [];
  #partsAtDm: { dm: number; parts: Harmonics[] } | null = null;

  /** With `equalise`, each subband is scaled to unit noise, so that a loud one cannot dominate. */
  constructor(readonly cube: FoldCube, { equalise = false }: { equalise?: boolean } = {}) {
    const { numParts, numSubbands, numBins, counts, variances } = cube;
    this.numHarmonics = Math.floor((numBins - 1) / 2);
    const noise = new Array<number>(numSubbands).fill(0);
    counts.forEach((count, cell) => noise[cell % numSubbands] += count * variances[cell]);
    const weights = noise.map((variance) => !equalise ? 1 : variance > 0 ? variance ** -0.5 : 0);
    this.subbandVariances = noise.map((variance, subband) => variance * weights[subband] ** 2);
    for (let cell = 0; cell < numParts * numSubbands; cell++) {
      const profile = cube.sums.subarray(cell * numBins, (cell + 1) * numBins);
      this.#cells.push(toHarmonics(profile, this.numHarmonics, weights[cell % numSubbands]));
    }
    let elapsedS = 0;
    for (let part = 0; part < numParts; part++) {
      const partS = Math.max(...counts.subarray(part * numSubbands, (part + 1) * numSubbands)) *
        cube.sampleTimeS;
      this.partMidS.push(elapsedS + partS / 2);
      this.#partLengthsS.push(partS);
      elapsedS += partS;
    }
    this.lengthS = elapsedS;
  }

  get whiteVariance(): number {
    return this.subbandVariances.reduce((sum, variance) => sum + variance, 0);
  }

  /** Takes out what all subbands hold at the same phase, in whatever strength each has it at the time. */
  removeUndispersed(): void {
    const { numSubbands, frequencyHz, frequencyDerivativeHzS } = this.cube;
    const common = this.byPart({ dm: 0, frequencyHz, frequencyDerivativeHzS });
    this.#cells.forEach((cell, at) => {
      const profile = common[Math.floor(at / numSubbands)];
      const share = dot(profile, cell) / dot(profile, profile) || 0;
      profile.forEach((value, index) => cell[index] -= share * value);
    });
    this.#partsAtDm = null;
  }

  /** The profile in phase bins, around zero. */
  toProfile(harmonics: Harmonics): Float64Array {
    const { numBins } = this.cube;
    return toBins(harmonics, numBins).map((value) => value / numBins);
  }

  #subbandTurns(subband: number, dm: number): number {
    const { subbandMhz, frequencyHz, numSubbands } = this.cube;
    if (numSubbands === 1) return 0;
    return frequencyHz * dispersionDelayS(dm, subbandMhz[subband], subbandMhz[numSubbands - 1]);
  }

  /** By how much earlier a part must be moved to follow the trial. */
  partTurns(part: number, trial: FoldTrial): number {
    const timeS = this.partMidS[part];
    const drift = trial.frequencyDerivativeHzS - this.cube.frequencyDerivativeHzS;
    return -timeS * (trial.frequencyHz - this.cube.frequencyHz + drift * timeS / 2);
  }

  #blank(): Harmonics {
    return new Float64Array(2 * this.numHarmonics);
  }

  /** One profile per part, aligned. */
  byPart(trial: FoldTrial): Harmonics[] {
    const { numSubbands } = this.cube;
    if (this.#partsAtDm?.dm !== trial.dm) {
      const parts = this.partMidS.map(() => this.#blank());
      for (let subband = 0; subband < numSubbands; subband++) {
        const turns = this.#subbandTurns(subband, trial.dm);
        parts.forEach((sum, part) =>
          addShifted(sum, this.#cells[part * numSubbands + subband], turns)
        );
      }
      this.#partsAtDm = { dm: trial.dm, parts };
    }
    return this.#partsAtDm.parts.map((harmonics, part) => {
      const aligned = this.#blank();
      addShifted(aligned, harmonics, this.partTurns(part, trial));
      return aligned;
    });
  }

  /** One profile per part and subband, aligned, as [part][subband]. */
  byCell(trial: FoldTrial): Harmonics[] {
    const { numSubbands } = this.cube;
    return this.#cells.map((cell, at) => {
      const [part, aligned] = [Math.floor(at / numSubbands), this.#blank()];
      const turns = this.#subbandTurns(at % numSubbands, trial.dm) + this.partTurns(part, trial);
      addShifted(aligned, cell, turns);
      return aligned;
    });
  }

  /** For each subband, how much later a pulse comes than in the highest, at DM 1. */
  get turnsPerDm(): number[] {
    return this.subbandVariances.map((_, subband) => this.#subbandTurns(subband, 1));
  }

  /** One profile per subband, lowest first, aligned. */
  bySubband(trial: FoldTrial): Harmonics[] {
    const { numParts, numSubbands } = this.cube;
    return this.subbandVariances.map((_, subband) => {
      const sum = this.#blank();
      for (let part = 0; part < numParts; part++) {
        const turns = this.#subbandTurns(subband, trial.dm) + this.partTurns(part, trial);
        addShifted(sum, this.#cells[part * numSubbands + subband], turns);
      }
      return sum;
    });
  }

  total(trial: FoldTrial): Harmonics {
    const sum = this.#blank();
    for (const part of this.byPart(trial)) addShifted(sum, part, 0);
    return sum;
  }

  /** Per part, how often a phase of the aligned profile comes round: the mean over the subbands. */
  passages(trial: FoldTrial, phase: number): number[] {
    const { frequencyHz, frequencyDerivativeHzS } = this.cube;
    const turnsAt = (timeS: number): number =>
      timeS * (frequencyHz + frequencyDerivativeHzS * timeS / 2);
    return this.partMidS.map((midS, part) => {
      const halfS = this.#partLengthsS[part] / 2;
      return this.subbandVariances.reduce((mean, variance, subband) => {
        const at = phase + this.#subbandTurns(subband, trial.dm) + this.partTurns(part, trial);
        const count = Math.floor(turnsAt(midS + halfS) - at) -
          Math.floor(turnsAt(midS - halfS) - at);
        return mean + count * variance / this.whiteVariance;
      }, 0);
    });
  }

  /** Of the profile against a flat one, with white noise assumed. */
  reducedChi2(trial: FoldTrial): number {
    const total = this.total(trial);
    return dot(total, total) / this.whiteVariance / this.numHarmonics;
  }
}
