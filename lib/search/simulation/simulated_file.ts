import { type FilterbankHeader, writeFilterbank } from "../../formats/raw/sigproc_writer.ts";
import { SYNTHETIC_MARK } from "../../formats/synthetic.ts";
import { simulate, type Simulation } from "../../signal/simulation/simulation.ts";
import { ClippingGauge } from "./clipping.ts";
import { epochOf } from "../../observation/epoch.ts";

export type SimulatedObservation = Simulation & FilterbankHeader;

/** 64 channels at L band, 8 bits, 33.6 s. */
export const DEFAULT_SIMULATION: SimulatedObservation = {
  sourceName: SYNTHETIC_MARK,
  telescope: "GBT",
  position: { raDeg: 188.5, decDeg: 56.75 },
  start: epochOf(60000.25),
  bitsPerSample: 8,
  numChannels: 64,
  topChannelMhz: 1532,
  channelWidthMhz: 4,
  sampleTimeS: 256e-6,
  numSamples: 2 ** 17,
  seed: 1,
};

/** The mean level and the noise, in counts, that suit a sample size. */
export function countsFor(bits: number): { mean: number; sigma: number } {
  const sigmas: Record<number, number> = { 1: 1, 2: 1, 4: 2.5, 8: 12, 16: 1000 };
  return bits === 32
    ? { mean: 100, sigma: 10 }
    : { mean: (2 ** bits - 1) / 2, sigma: sigmas[bits] };
}

/** Gives the next spectra in counts, not yet rounded. */
export function simulateCounts(observation: SimulatedObservation): (count: number) => Float32Array {
  const next = simulate(observation);
  const { mean, sigma } = countsFor(observation.bitsPerSample);
  return (count) => {
    const spectra = next(count);
    for (let at = 0; at < spectra.length; at++) spectra[at] = mean + sigma * spectra[at];
    return spectra;
  };
}

/** `keptShare` is the share of the signals' S/N that clipping left. */
export async function writeSimulatedFilterbank(
  path: string,
  changes: Partial<SimulatedObservation> = {},
  signal?: AbortSignal,
): Promise<SimulatedObservation & { keptShare: number }> {
  const observation = { ...DEFAULT_SIMULATION, ...changes };
  const next = simulateCounts(observation);
  const { signals = [], numChannels, bitsPerSample } = observation;
  const noise = Array(numChannels).fill(countsFor(bitsPerSample).sigma);
  const clipping = new ClippingGauge(observation, signals, noise, bitsPerSample);
  await writeFilterbank(path, observation, (first, count) => {
    const counts = next(count);
    clipping.add(counts, first);
    return counts;
  }, signal);
  return { ...observation, keptShare: clipping.keptShare };
}
