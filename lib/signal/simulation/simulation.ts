import type { SampledBand } from "../dedispersion/dispersion.ts";
import { Injector, type Signal } from "./injection.ts";
import { Random } from "../statistics/random.ts";

export interface Simulation extends SampledBand {
  seed: number;
  signals?: Signal[];
  /** A channel, counted from the top, that is this many times noisier and flickers. */
  loudChannel?: { channel: number; gain: number };
  /** An undispersed hum; its amplitude is in units of one channel's noise. */
  mains?: { frequencyHz: number; amplitude: number };
  /** A drift common to all channels, whose power in their sum equals the white noise's here. */
  redNoiseKneeHz?: number;
}

const FLICKER_S = 0.37;
const RED_NOISE_MEMORY_S = 20;

/** Gives the next spectra, in units of one channel's noise around zero. */
export function simulate(simulation: Simulation): (count: number) => Float32Array {
  const { numChannels, sampleTimeS, seed, signals = [], loudChannel, mains } = simulation;
  const [white, red] = [new Random(seed), new Random(seed, 1)];
  const unitNoise = new Float32Array(numChannels).fill(1);
  const injectors = signals.map((signal) => new Injector(simulation, signal, unitNoise));
  const driftStep = 2 * Math.PI * (simulation.redNoiseKneeHz ?? 0) * sampleTimeS /
    Math.sqrt(numChannels);
  let drift = 0;
  let nextSample = 0;
  return (count) => {
    const spectra = new Float32Array(count * numChannels);
    for (let sample = 0; sample < count; sample++) {
      const timeS = (nextSample + sample) * sampleTimeS;
      drift += driftStep * red.gaussian() - drift * sampleTimeS / RED_NOISE_MEMORY_S;
      const hum = mains ? mains.amplitude * Math.sin(2 * Math.PI * mains.frequencyHz * timeS) : 0;
      const start = sample * numChannels;
      for (let at = start; at < start + numChannels; at++) {
        spectra[at] = white.gaussian() + drift + hum;
      }
      if (!loudChannel) continue;
      const flicker = Math.floor(timeS / FLICKER_S) % 3 === 0 ? 1 : 0;
      const loud = start + loudChannel.channel;
      spectra[loud] = (spectra[loud] + flicker) * loudChannel.gain;
    }
    for (const injector of injectors) injector.addTo(spectra, nextSample);
    nextSample += count;
    return spectra;
  };
}
