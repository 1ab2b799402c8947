import { addShifted, type Harmonics } from "../../signal/folding/profile_harmonics.ts";
import {
  filterWeights,
  findPeak,
  PulseMatcher,
  response,
} from "../../signal/folding/pulse_matcher.ts";

export interface Profile {
  harmonics: Harmonics;
  /** The variance of each harmonic. */
  noise: number[];
}

/** Where a template lies in a profile. */
export interface Lag {
  turns: number;
  errorTurns: number;
  snr: number;
}

/** Each is moved earlier by its `turns`. */
export function addProfiles<P extends Profile>(
  profiles: P[],
  turns: (profile: P) => number,
): Profile {
  const harmonics = new Float64Array(profiles[0].harmonics.length);
  for (const profile of profiles) addShifted(harmonics, profile.harmonics, turns(profile));
  const noise = profiles[0].noise.map((_, at) =>
    profiles.reduce((sum, one) => sum + one.noise[at], 0)
  );
  return { harmonics, noise };
}

function highestTurns(harmonics: Harmonics, weights: number[]): number {
  return findPeak((turns) => response(harmonics, weights, turns), 0, 0.5, 4 * weights.length);
}

/** The fit of a template's harmonics to a profile's (Taylor 1992), each weighted by its own noise. */
export function measureLag({ harmonics, noise }: Profile, template: Harmonics): Lag {
  const sizes = Array.from(
    { length: template.length / 2 },
    (_, at) => Math.hypot(template[2 * at], template[2 * at + 1]),
  );
  const cross = new Float64Array(template.length);
  sizes.forEach((size, at) => {
    const [cos, sin] = [template[2 * at] / size || 0, template[2 * at + 1] / size || 0];
    cross[2 * at] = harmonics[2 * at] * cos + harmonics[2 * at + 1] * sin;
    cross[2 * at + 1] = harmonics[2 * at + 1] * cos - harmonics[2 * at] * sin;
  });
  const weights = filterWeights(noise, sizes);
  const turns = highestTurns(cross, weights);
  const snr = response(cross, weights, turns);
  const sharpness = Math.hypot(
    ...weights.map((weight, at) => (at + 1) * weight * Math.sqrt(noise[at] / 2)),
  );
  return { turns, snr, errorTurns: 1 / (2 * Math.PI * sharpness * snr) };
}

/** Arrival times are those of the peak. */
export function withPeakAtZero(harmonics: Harmonics): Harmonics {
  const centred = new Float64Array(harmonics.length);
  addShifted(centred, harmonics, highestTurns(harmonics, new Array(harmonics.length / 2).fill(1)));
  return centred;
}

/** Keeps the harmonics as far as they stand out of the noise, which would else match itself. */
function smoothed({ harmonics, noise }: Profile): Harmonics {
  let [gain, best] = [0, { gain: -Infinity, count: 0 }];
  noise.forEach((variance, at) => {
    gain += (harmonics[2 * at] ** 2 + harmonics[2 * at + 1] ** 2) / variance - 3;
    if (gain > best.gain) best = { gain, count: at + 1 };
  });
  return harmonics.slice(0, 2 * best.count);
}

/** The sum of profiles, weighted by S/N and lined up on the strongest and then on their sum. */
export function makeTemplate(profiles: Profile[]): Harmonics {
  const snrs = profiles.map(({ harmonics, noise }) => new PulseMatcher(noise).match(harmonics).snr);
  const weighted = profiles.map(({ harmonics, noise }, at) => {
    const weight = snrs[at] / Math.sqrt(noise.at(-1)!);
    return {
      harmonics: harmonics.map((one) => one * weight),
      noise: noise.map((one) => one * weight ** 2),
    };
  });
  const sumOn = (template: Harmonics): Harmonics =>
    smoothed(addProfiles(weighted, (one) => measureLag(one, template).turns));
  return withPeakAtZero(sumOn(sumOn(smoothed(profiles[snrs.indexOf(Math.max(...snrs))]))));
}
