import type { RefinedFold } from "./fold_refinement.ts";
import type { FoldSums } from "./fold_sums.ts";
import type { Harmonics } from "./profile_harmonics.ts";
import { filterWeights, gaussianHarmonics, PulseMatcher, response } from "./pulse_matcher.ts";
import { meanOf } from "../statistics/robust.ts";

const LEAST_PARTS = 8;

/**
 * How many sigma the sum of `shares` lies from zero, once what goes with `surplus` is taken out.
 * White noise gives the sum a scatter of 1. A pulsar's pulses vary too, which the shares show.
 */
function sigmaOfSum(shares: number[], surplus: number[]): number {
  const count = shares.length;
  const [meanShare, meanSurplus] = [meanOf(shares), meanOf(surplus)];
  const offsets = surplus.map((value) => value - meanSurplus);
  const spread = meanOf(offsets.map((offset) => offset ** 2));
  const slope = spread > 1e-9 ? meanOf(offsets.map((x, at) => x * shares[at])) / spread : 0;
  const sum = Math.abs(count * (meanShare - slope * meanSurplus));
  const residuals = shares.map((share, at) => share - meanShare - slope * offsets[at]);
  const freedom = count - 2;
  const studentT = sum / (Math.hypot(...residuals) * Math.sqrt(count / freedom));
  return Math.min(sum, Math.sqrt((freedom - 0.5) * Math.log1p(studentT ** 2 / freedom)));
}

/** How a pulse's harmonics change with its width, less the part that a change of height gives. */
function widening(shape: number[], noise: number[]): number[] {
  const powers = shape.map((size, at) => size ** 2 / noise[at]);
  const middle = meanOf(powers.map((power, at) => power * (at + 1) ** 2)) / meanOf(powers);
  return shape.map((size, at) => size * ((at + 1) ** 2 - middle));
}

/**
 * For a fold that holds `multiple` evenly spaced pulses, by how many sigma they differ: in height,
 * width or place, and in whatever a pulse at any phase shows. Both are 0 if it has too few parts.
 */
export function unequalPulses(
  sums: FoldSums,
  { trial, pulse }: RefinedFold,
  multiple: number,
): { atPulse: number; anywhere: number } {
  const parts = sums.byPart(trial);
  if (parts.length < LEAST_PARTS) return { atPulse: 0, anywhere: 0 };
  // A part may hold one more of a pulse than of the others, which must not pass for a difference.
  const counts = Array.from(
    { length: multiple },
    (_, at) => sums.passages(trial, pulse.phase + at / multiple),
  );
  const surplus = counts[0].map((count, part) => count - meanOf(counts.map((row) => row[part])));
  const height = gaussianHarmonics(sums.numHarmonics, pulse.widthTurns);
  // Equal pulses have only the harmonics that are left out here.
  const noise = height.map((_, at) => (at + 1) % multiple === 0 ? Infinity : sums.whiteVariance);
  function sigmaOf(shape: number[], pieces: Harmonics[]): number {
    const weights = filterWeights(noise, shape);
    return sigmaOfSum(pieces.map((piece) => response(piece, weights, pulse.phase)), surplus);
  }
  // A small shift shows as the pulse's slope, whose harmonics are turned by a right angle.
  const turned = parts.map((part) => part.map((_, at) => at % 2 ? part[at - 1] : -part[at + 1]));
  const sigmas = [
    sigmaOf(height, parts),
    sigmaOf(widening(height, noise), parts),
    sigmaOf(height.map((size, at) => size * (at + 1)), turned),
  ];
  const matcher = new PulseMatcher(noise);
  return {
    atPulse: Math.max(...sigmas),
    anywhere: sigmaOfSum(matcher.shares(parts, matcher.match(sums.total(trial))), surplus),
  };
}
