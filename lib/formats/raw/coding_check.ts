import { MAX_CHANNELS } from "../../observation/observation.ts";
import type { SampleCoding } from "./decoding.ts";

const PLACES = 16;
const PLACE_VALUES = 2 ** 16;
const [LEAST_PLACE_SAMPLES, MOST_PLACE_SAMPLES] = [8, 512];
const MOST_JUDGED_CHANNELS = 512;
/** A burst, or a few wild channels, must not turn a file: this is more than one place holds. */
const LEAST_SHARE_AGAINST_SIGN = 0.1;
/** Well set levels put a third of 2-bit samples in the outer two, and the wrong sign two thirds. */
const MOST_OUTER_SHARE = 0.6;
const LEAST_SIGMA_AGAINST_ORDER = 4.5;

export interface StoredSamples {
  numSamples: number;
  numChannels: number;
  numPolarisations: number;
  /** As they lie in the file, unscaled: [time][polarisation][channel]. It may give fewer. */
  read(firstSample: number, count: number, coding: SampleCoding): Promise<Float32Array>;
}

/** Unsigned codes from places all along the file. Only a first polarisation is sure to be power. */
interface Probe {
  places: Float32Array[];
  numChannels: number;
  spectrumValues: number;
}

async function readProbe(stored: StoredSamples, coding: SampleCoding): Promise<Probe> {
  const { numSamples, numChannels, numPolarisations } = stored;
  const spectrumValues = numChannels * numPolarisations;
  const stride = Math.floor(numSamples / PLACES);
  const wanted = Math.max(LEAST_PLACE_SAMPLES, Math.floor(PLACE_VALUES / spectrumValues));
  const count = Math.min(wanted, MOST_PLACE_SAMPLES, stride);
  const places: Float32Array[] = [];
  while (count >= LEAST_PLACE_SAMPLES && places.length < PLACES) {
    places.push(await stored.read(places.length * stride, count, { ...coding, isSigned: false }));
  }
  return { places, numChannels, spectrumValues };
}

/**
 * Whole numbers lie on a ring, which unsigned ones cut at code 0 and signed ones half way round.
 * A channel's noise is of one piece, so it seldom lies close on both sides of the true cut.
 */
function contradictsSign(
  { places, numChannels, spectrumValues }: Probe,
  coding: SampleCoding,
): boolean {
  const numCodes = 2 ** coding.bits;
  const reach = Math.max(2, numCodes / 16);
  function countAcross(cut: number, codes: Float32Array, channel: number): number {
    let [above, below] = [0, 0];
    for (let at = channel; at < codes.length; at += spectrumValues) {
      const past = (codes[at] - cut) & (numCodes - 1);
      // Clipping fills the code at either end.
      if (past >= 1 && past <= reach) above++;
      else if (past < numCodes - 1 && past >= numCodes - 1 - reach) below++;
    }
    return Math.min(above, below);
  }
  const cuts = coding.isSigned ? [numCodes / 2, 0] : [0, numCodes / 2];
  const step = Math.ceil(numChannels / MOST_JUDGED_CHANNELS);
  let [asked, against, agreeing] = [0, 0, 0];
  for (const codes of places) {
    for (let channel = 0; channel < numChannels; channel += step, asked++) {
      const [declared, other] = cuts.map((cut) => countAcross(cut, codes, channel));
      if (declared > 2 * other) against++;
      else if (other > 0) agreeing++;
    }
  }
  return against > LEAST_SHARE_AGAINST_SIGN * asked && against > 4 * agreeing;
}

function isMostlyOuter({ places, numChannels, spectrumValues }: Probe, isSigned: boolean): boolean {
  let [outer, count] = [0, 0];
  for (const codes of places) {
    for (let channel = 0; channel < numChannels; channel++) {
      const levels = [0, 0, 0, 0];
      for (let at = channel; at < codes.length; at += spectrumValues) levels[codes[at]]++;
      // A blanked channel, or one of two levels, says nothing.
      if (levels.filter(Boolean).length < 3) continue;
      outer += isSigned ? levels[1] + levels[2] : levels[0] + levels[3];
      count += codes.length / spectrumValues;
    }
  }
  return count > 1000 && outer > MOST_OUTER_SHARE * count;
}

/**
 * Neighbouring channels are alike in level and share some noise. Where two bytes meet, the inner
 * two channels are neighbours if the order is right, and the outer two if it is wrong.
 */
function contradictsOrder({ places, numChannels, spectrumValues }: Probe, bits: number): boolean {
  const perByte = 8 / bits;
  if (numChannels % perByte !== 0 || places.length === 0) return false;
  const count = places.reduce((sum, codes) => sum + codes.length / spectrumValues, 0);
  const levels = new Float64Array(numChannels);
  for (const codes of places) {
    for (let at = 0; at < codes.length; at += spectrumValues) {
      for (let channel = 0; channel < numChannels; channel++) {
        levels[channel] += codes[at + channel];
      }
    }
  }
  const likeLevel = (a: number, b: number): number => -Math.abs(levels[a] - levels[b]);
  function likeNoise(a: number, b: number): number {
    let sum = 0;
    for (const codes of places) {
      for (let at = 0; at < codes.length; at += spectrumValues) {
        sum += codes[at + a] * codes[at + b];
      }
    }
    return sum - levels[a] * levels[b] / count;
  }
  const sigmas = [likeLevel, likeNoise].map((likeness) => {
    let [lead, votes] = [0, 0];
    for (let next = perByte; next < numChannels; next += perByte) {
      const vote = Math.sign(
        likeness(next - perByte, next + perByte - 1) - likeness(next - 1, next),
      );
      lead += vote;
      votes += Math.abs(vote);
    }
    return lead / Math.sqrt(votes || 1);
  });
  return Math.max(...sigmas) > LEAST_SIGMA_AGAINST_ORDER && Math.min(...sigmas) > -3;
}

/** The header's coding, except where the samples clearly contradict it. */
export async function settleCoding(
  declared: SampleCoding,
  stored: StoredSamples,
): Promise<{ coding: SampleCoding; warnings: string[] }> {
  const { bits } = declared;
  const [coding, warnings] = [{ ...declared }, [] as string[]];
  // An impossible header is refused later, by its cause.
  const isSized = stored.numChannels >= 1 && stored.numChannels <= MAX_CHANNELS;
  if (!isSized || ![1, 2, 4, 8, 16].includes(bits)) return { coding, warnings };
  const probe = await readProbe(stored, declared);
  const [said, other] = declared.isSigned ? ["signed", "unsigned"] : ["unsigned", "signed"];
  if (bits === 2 && isMostlyOuter(probe, declared.isSigned)) {
    warnings.push(
      `Read as ${said}, most samples are at the outer two levels. Either the sampler was ` +
        `driven too hard, or they are ${other} and a search will miss signals.`,
    );
  }
  if (bits >= 4 && contradictsSign(probe, declared)) {
    coding.isSigned = !declared.isSigned;
    warnings.push(
      `The samples are read as ${other}: as ${said}, which the header implies, their noise wraps around.`,
    );
  }
  if (bits < 8 && contradictsOrder(probe, bits)) {
    coding.isBigEndian = !declared.isBigEndian;
    warnings.push(
      `Each byte is read from its ${coding.isBigEndian ? "high" : "low"} bits on: ` +
        "in the order that the header implies, neighbouring channels do not match.",
    );
  }
  return { coding, warnings };
}
