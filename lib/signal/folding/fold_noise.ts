import { median } from "../statistics/robust.ts";
import type { FoldTrial } from "./fold_cube.ts";
import { FoldSums } from "./fold_sums.ts";
import { type Harmonics, tablesFor } from "./profile_harmonics.ts";
import { PulseMatcher } from "./pulse_matcher.ts";

const LEAST_PARTS = 4;
/** Harmonics within this factor of each other share one measurement. */
const POOLED_RATIO = 1.3;
/** A measured level replaces the white one when it is this many of its errors away. */
const CLEAR_SIGMAS = 2.5;
/** Noise never falls towards 0 Hz, but a median of few powers often does, and so inflates the S/N. */
const LEAST_TRUSTED_POWERS = 60;
/** A fold that shares samples among bins damps the high harmonics, their signal with their noise. */
const LEAST_SHARE_OF_WHITE = 0.4;

/** A transform across the parts gives the powers of the Fourier bins around a harmonic. */
function powersAround(parts: Harmonics[], harmonic: number): number[] {
  const [cos, sin] = tablesFor(parts.length);
  return Array.from({ length: parts.length - 1 }, (_, neighbour) => {
    let [real, imaginary] = [0, 0];
    for (let at = 0; at < parts.length; at++) {
      const [angle, part] = [(neighbour + 1) * at % parts.length, parts[at]];
      real += part[2 * harmonic] * cos[angle] - part[2 * harmonic + 1] * sin[angle];
      imaginary += part[2 * harmonic] * sin[angle] + part[2 * harmonic + 1] * cos[angle];
    }
    return real ** 2 + imaginary ** 2;
  });
}

/** `keptShares` say how much of each harmonic's noise is still in the parts. */
function measureNoise(parts: Harmonics[], white: number, keptShares: number[]): number[] {
  const powers = keptShares.map((kept, at) => powersAround(parts, at).map((power) => power / kept));
  const noise = new Array<number>(powers.length);
  for (let last = powers.length - 1; last >= 0;) {
    const first = Math.min(last, Math.floor((last + 1) / POOLED_RATIO));
    const pooled = powers.slice(Math.max(0, first - 1), last + 2).flat();
    const measured = median(pooled) / Math.LN2;
    const isClear = Math.abs(Math.log(measured / white)) * Math.LN2 >
      CLEAR_SIGMAS / Math.sqrt(pooled.length);
    const above: number | undefined = noise[last + 1];
    const least = pooled.length < LEAST_TRUSTED_POWERS
      ? above ?? white
      : Math.min(white, above ?? LEAST_SHARE_OF_WHITE * white);
    noise.fill(Math.max(least, isClear ? measured : white), first, last + 1);
    last = first - 1;
  }
  return noise;
}

/**
 * The noise in each harmonic, as this very fold shows it at the trial's DM: with red noise, hum and
 * other bursts. Each part's own pulse is taken out first, since pulsars vary.
 */
export function harmonicNoise(sums: FoldSums, trial: FoldTrial): number[] {
  const [parts, white] = [sums.byPart(trial), sums.whiteVariance];
  const ones = new Array<number>(sums.numHarmonics).fill(1);
  if (parts.length < LEAST_PARTS || !(white > 0)) return ones.fill(white);
  const matcher = new PulseMatcher(measureNoise(parts, white, ones));
  const pulse = matcher.match(sums.total(trial));
  const [template, weights] = [matcher.template(pulse), matcher.weightsOf(pulse)];
  const rest = matcher.shares(parts, pulse)
    .map((share, at) => parts[at].map((value, index) => value - share * template[index]));
  const keptShares = matcher.noise.map((noise, at) => 1 - (weights[at] ?? 0) ** 2 * noise / 4);
  return measureNoise(rest, white, keptShares);
}
