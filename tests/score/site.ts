// What a site and a receiver add to the sky. Each fault changes `spectra`, which are in units of
// one channel's noise, and returns what it drew.
import { channelDelayS } from "../../lib/signal/dedispersion/dispersion.ts";
import { lengthOf } from "./draws.ts";

/** The receiver's own power over its noise, as the samples hold it. */
export const MEAN_LEVEL = 8;
const RED_MEMORY_S = 30;

/** Adds `levelAt(timeS)` to a block of channels. `tilt` is the relative excess at the first. */
function paint(spectra, grid, patch, levelAt) {
  const { numChannels, numSamples, sampleTimeS } = grid;
  const { channels: [first, last] = [0, numChannels - 1], fromS = 0, toS = Infinity } = patch;
  const weights = weightsOf(last - first + 1, patch.tilt);
  const end = Math.min(numSamples, toS / sampleTimeS);
  for (let sample = Math.max(0, Math.ceil(fromS / sampleTimeS)); sample < end; sample++) {
    const [level, start] = [levelAt(sample * sampleTimeS), sample * numChannels + first];
    for (let at = 0; at < weights.length; at++) spectra[start + at] += level * weights[at];
  }
}

const weightsOf = (count, tilt = 0) =>
  Float32Array.from({ length: count }, (_, at) => 1 + tilt * (1 - (2 * at + 1) / count));

/** A train of short pulses, heard each time that the antenna turns this way. */
function radar(spectra, grid, draws) {
  const channels = draws.channels(grid, draws.between(0.01, 0.05));
  const [turnS, passS] = [draws.between(4, 13), draws.between(0.04, 0.2)];
  const [gapS, level] = [draws.between(0.001, 0.004), draws.logBetween(3, 20)];
  const pulsesBy = (timeS) => Math.floor(timeS / gapS);
  const perSample = Math.sqrt(Math.max(1, grid.sampleTimeS / gapS));
  for (let atS = draws.between(0, turnS); atS < lengthOf(grid); atS += turnS) {
    paint(spectra, grid, { channels, fromS: atS - 2 * passS, toS: atS + 2 * passS }, (timeS) => {
      const pulses = pulsesBy(timeS + grid.sampleTimeS) - pulsesBy(timeS);
      return level * pulses / perSample * 2 ** -((2 * (timeS - atS) / passS) ** 2);
    });
  }
  return { channels, turnS, passS, gapS, level };
}

function impulses(spectra, grid, draws) {
  return draws.times(lengthOf(grid), draws.logBetween(2, 12)).map((fromS) => {
    const channels = draws.channels(grid, draws.oneOf([1, draws.between(0.3, 0.9)]));
    const samples = Math.round(draws.logBetween(1, 0.08 / grid.sampleTimeS));
    const [toS, snr] = [fromS + samples * grid.sampleTimeS, draws.logBetween(6, 80)];
    const impulse = { channels, fromS, toS, snr, tilt: draws.between(-0.8, 0.8) };
    paint(spectra, grid, impulse, () => snr / Math.sqrt(samples * (channels[1] - channels[0] + 1)));
    return impulse;
  });
}

function mains(spectra, grid, draws) {
  const [frequencyHz, snr] = [draws.oneOf([50, 60]), draws.logBetween(8, 60)];
  const [swingHz, swingS] = [draws.between(0.005, 0.04), draws.between(40, 300)];
  const [start, unit] = [draws.uniform(), snr * Math.sqrt(2 / spectra.length)];
  const tones = [1, 2, 3, 4, 6].map((harmonic) => {
    const inSample = Math.PI * harmonic * frequencyHz * grid.sampleTimeS;
    const size = unit * draws.between(0.3, 1) / Math.sqrt(harmonic) * Math.sin(inSample) / inSample;
    return { harmonic, size, phase: draws.between(0, 2 * Math.PI) };
  });
  paint(spectra, grid, { tilt: draws.between(-0.5, 0.5) }, (timeS) => {
    const angle = 2 * Math.PI * frequencyHz * timeS +
      swingHz * swingS * Math.sin(2 * Math.PI * (timeS / swingS + start));
    return tones.reduce((sum, t) => sum + t.size * Math.sin(t.harmonic * angle + t.phase), 0);
  });
  return { frequencyHz, snr, swingHz, swingS };
}

/** Transmitters that never stop, each with a beat of its own. */
function carriers(spectra, grid, draws) {
  return Array.from({ length: draws.whole(1, 4) }, () => {
    const channels = draws.channels(grid, draws.between(0, 0.03));
    const [level, beatHz] = [draws.logBetween(0.1, 4), draws.logBetween(0.2, 40)];
    const levelAt = (timeS) =>
      level * (1 + Math.sin(2 * Math.PI * beatHz * timeS)) * draws.between(0.3, 1.7);
    paint(spectra, grid, { channels }, levelAt);
    return { channels, level, beatHz };
  });
}

function wandering(spectra, { numChannels, numSamples, sampleTimeS }, draws) {
  const reach = draws.between(0.02, 0.08) * numChannels;
  const centre = draws.between(reach, numChannels - 1 - reach);
  const [level, swingS] = [draws.logBetween(0.5, 5), draws.logBetween(8, 100)];
  for (let sample = 0; sample < numSamples; sample++) {
    const place = centre + reach * Math.sin(2 * Math.PI * sample * sampleTimeS / swingS);
    const [at, power] = [sample * numChannels + Math.floor(place), level * draws.between(0.5, 1.5)];
    spectra[at] += power * (1 - place % 1);
    spectra[at + 1] += power * (place % 1);
  }
  return { centre, reach, level, swingS };
}

function intermittent(spectra, grid, draws) {
  const bands = Array.from({ length: 3 }, () => draws.channels(grid, draws.between(0.01, 0.1)));
  return draws.times(lengthOf(grid), 8).map((fromS) => {
    const [toS, level] = [fromS + draws.logBetween(0.1, 5), draws.logBetween(0.3, 4)];
    const patch = { channels: draws.oneOf(bands), fromS, toS, level };
    paint(spectra, grid, patch, () => level * draws.between(0.6, 1.4));
    return patch;
  });
}

/** A random walk that every channel shares, some more than others. */
function red(spectra, grid, draws) {
  const drawn = { kneeHz: draws.logBetween(0.3, 3), tilt: draws.between(-0.4, 0.4) };
  const step = 2 * Math.PI * drawn.kneeHz * grid.sampleTimeS / Math.sqrt(grid.numChannels);
  const kept = 1 - grid.sampleTimeS / RED_MEMORY_S;
  let level = 0;
  paint(spectra, grid, drawn, () => level = kept * level + step * draws.gaussian());
  return drawn;
}

/** The noise power in a source's dedispersed series, over that of its white part. */
export function rednessOf({ kneeHz, tilt }, grid, { dm, channels = [0, grid.numChannels - 1] }) {
  const weights = weightsOf(grid.numChannels, tilt);
  return (frequencyHz) => {
    let [real, imaginary] = [0, 0];
    for (let channel = channels[0]; channel <= channels[1]; channel++) {
      const angle = 2 * Math.PI * frequencyHz * channelDelayS(grid, channel, dm);
      real += weights[channel] * Math.cos(angle);
      imaginary += weights[channel] * Math.sin(angle);
    }
    const shared = (real ** 2 + imaginary ** 2) / grid.numChannels /
      (channels[1] - channels[0] + 1);
    return 1 + shared * kneeHz ** 2 / (frequencyHz ** 2 + (2 * Math.PI * RED_MEMORY_S) ** -2);
  };
}

function steps(spectra, grid, draws) {
  return Array.from({ length: draws.whole(0, 2) }, () => {
    const atS = draws.between(0, lengthOf(grid));
    const change = draws.oneOf([-1, 1]) * draws.logBetween(0.005, 0.08);
    const start = Math.round(atS / grid.sampleTimeS) * grid.numChannels;
    for (let at = start; at < spectra.length; at++) {
      spectra[at] += change * (MEAN_LEVEL + spectra[at]);
    }
    return { atS, change };
  });
}

/** Stretches in which every sample is at one end of its range, whatever is added later. */
function stuck(spectra, grid, draws, lengthsS, level) {
  return lengthsS.map((lengthS) => {
    const fromS = draws.between(0, lengthOf(grid) - lengthS);
    const span = { fromS, toS: fromS + lengthS };
    paint(spectra, grid, span, () => level);
    return span;
  });
}

function dropouts(spectra, grid, draws) {
  const length = draws.uniform() < 0.4 ? draws.whole(1, 12) : 0;
  const lengthsS = Array.from({ length }, () => draws.logBetween(0.02, 0.5));
  return stuck(spectra, grid, draws, lengthsS, -1e4);
}

function saturation(spectra, grid, draws) {
  const lengthsS = draws.uniform() < 0.25 ? [draws.logBetween(0.005, 0.15) * lengthOf(grid)] : [];
  return stuck(spectra, grid, draws, lengthsS, 1e6);
}

export const FAULTS = {
  radar,
  impulses,
  mains,
  carriers,
  wandering,
  intermittent,
  red,
  steps,
  dropouts,
  saturation,
};
