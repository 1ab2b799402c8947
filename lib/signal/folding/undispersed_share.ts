// Undispersed interference whose spectrum changes with time has sidebands, and in a whole fold those
// sweep across the band like a pulsar. Within one part, its subbands still differ in strength alone.
import type { RefinedFold } from "./fold_refinement.ts";
import type { FoldSums } from "./fold_sums.ts";
import { addShifted, type Harmonics } from "./profile_harmonics.ts";
import { filteredPower, response } from "./pulse_matcher.ts";

/** Of each harmonic, the part that is out of phase with that of `common`. */
function without(profile: Harmonics, common: Harmonics): Harmonics {
  return profile.map((value, index) => {
    const at = index - index % 2;
    const overlap = profile[at] * common[at] + profile[at + 1] * common[at + 1];
    return value - (common[index] * overlap / (common[at] ** 2 + common[at + 1] ** 2) || 0);
  });
}

/**
 * The share of a fold's sweep that undispersed profiles explain, one for each part and at any
 * strength in each subband: near 0 for a pulsar, and near 1 for a sideband.
 */
export function undispersedShare(
  sums: FoldSums,
  { trial, matcher, pulse }: RefinedFold,
): { share: number; error: number } {
  const [weights, atZeroDm] = [matcher.weightsOf(pulse), { ...trial, dm: 0 }];
  const [swept, common] = [sums.byPart(trial), sums.byPart(atZeroDm)];
  if (filteredPower(common, weights) <= filteredPower(swept, weights)) {
    return { share: 0, error: 0 };
  }

  const template = matcher.template(pulse);
  const subbands = sums.turnsPerDm.flatMap((turnsPerDm, at) => {
    const [turns, model] = [turnsPerDm * trial.dm, new Float64Array(template.length)];
    addShifted(model, template, -turns);
    return sums.subbandVariances[at] > 0 ? [{ at, phase: pulse.phase + turns, model }] : [];
  });
  // What the subbands have in common goes out with the undispersed profile, a pulsar's too.
  const mean = new Float64Array(template.length).map((_, index) =>
    subbands.reduce((sum, { model }) => sum + model[index], 0) / subbands.length
  );
  const cells = sums.byCell(atZeroDm);
  let [left, leftOfPulsar] = [0, 0];
  for (const { at, phase, model } of subbands) {
    const own = model.map((value, index) => value - mean[index]);
    common.forEach((profile, part) => {
      left += response(without(cells[part * sums.cube.numSubbands + at], profile), weights, phase);
      leftOfPulsar += response(without(own, profile), weights, phase);
    });
  }
  const keptShare = leftOfPulsar / (subbands.length * common.length);
  return { share: 1 - left / (keptShare * pulse.snr), error: keptShare ** -0.5 / pulse.snr };
}
