import { addShifted, type Harmonics, toBins, toHarmonics } from "./profile_harmonics.ts";
import { median } from "../statistics/robust.ts";

const SHIFTS_PER_BIN = 8;

/** Scaled so that a profile has the same harmonics at any number of bins. */
function harmonicsFor(profile: ArrayLike<number>, numBins: number): Harmonics {
  return toHarmonics(profile, (numBins - 1) >> 1, 1 / profile.length);
}

/** The same shape in another number of bins, around zero. */
export function resampleProfile(profile: ArrayLike<number>, numBins: number): Float64Array {
  return toBins(harmonicsFor(profile, numBins), numBins);
}

/** The noise of one bin, from the upper half of the harmonics, where a pulse has least. */
function noiseOf(harmonics: Harmonics, numBins: number): number {
  const powers = Array.from(
    { length: harmonics.length / 2 },
    (_, at) => harmonics[2 * at] ** 2 + harmonics[2 * at + 1] ** 2,
  );
  return Math.sqrt(median(powers.slice(powers.length >> 1)) / Math.LN2 * numBins);
}

/** How far `harmonics` must be moved earlier to lie on `reference`. */
function lagTurns(harmonics: Harmonics, reference: Harmonics): number {
  const cross = harmonics.map((_, at) => {
    const [real, imaginary] = [at - at % 2, at - at % 2 + 1];
    return at === real
      ? harmonics[real] * reference[real] + harmonics[imaginary] * reference[imaginary]
      : harmonics[imaginary] * reference[real] - harmonics[real] * reference[imaginary];
  });
  const match = toBins(cross, SHIFTS_PER_BIN * harmonics.length);
  return match.reduce((best, value, at) => value > match[best] ? at : best, 0) / match.length;
}

/** The best S/N of a boxcar over a profile around zero whose bins have unit noise. */
function boxcarSnr(profile: Float64Array): number {
  const { length } = profile;
  let best = 0;
  for (let start = 0; start < length; start++) {
    for (let width = 1, sum = 0; width <= length / 2; width++) {
      sum += profile[(start + width - 1) % length];
      best = Math.max(best, sum / Math.sqrt(width * (1 - width / length)));
    }
  }
  return best;
}

export interface ProfileInput {
  values: ArrayLike<number>;
  /** Of one bin; measured from the profile if absent. */
  noise?: number;
}

export interface ProfileSum {
  /** In units of its noise, with the peak in the middle. */
  profile: Float64Array;
  snr: number;
  inputSnrs: number[];
}

/** Aligns the profiles on the strongest, and weights each by its S/N. */
export function sumProfiles(inputs: ProfileInput[], numBins: number): ProfileSum {
  const scaled = inputs.map(({ values, noise }) => {
    const harmonics = harmonicsFor(values, numBins);
    const sigma = noise ? noise * Math.sqrt(numBins / values.length) : noiseOf(harmonics, numBins);
    // A template has no noise to speak of.
    const floor = 1e-6 * Math.hypot(...harmonics) || 1;
    return harmonics.map((value) => value / Math.max(sigma, floor));
  });
  const inputSnrs = scaled.map((harmonics) => boxcarSnr(toBins(harmonics, numBins)));
  const strongest = scaled[inputSnrs.indexOf(Math.max(...inputSnrs))];
  const norm = Math.hypot(...inputSnrs) || 1;
  const sum = new Float64Array(strongest.length);
  for (const [at, harmonics] of scaled.entries()) {
    const weighted = harmonics.map((value) => value * inputSnrs[at] / norm);
    addShifted(sum, weighted, lagTurns(harmonics, strongest));
  }
  const bins = toBins(sum, numBins);
  const shift = bins.indexOf(Math.max(...bins)) + Math.ceil(numBins / 2);
  const profile = bins.map((_, bin) => bins[(bin + shift) % numBins]);
  return { profile, snr: boxcarSnr(profile), inputSnrs };
}
