import { writeFilterbank } from "../../formats/raw/sigproc_writer.ts";
import { isSyntheticName, SYNTHETIC_MARK } from "../../formats/synthetic.ts";
import { badFile } from "../../formats/text.ts";
import { Injector, type Signal } from "../../signal/simulation/injection.ts";
import { Random } from "../../signal/statistics/random.ts";
import { clippedMoments, median } from "../../signal/statistics/robust.ts";
import type { Recording, Spectra } from "../../formats/recording.ts";
import { ClippingGauge } from "./clipping.ts";

const NOISE_PROBES = 8;
const PROBE_SAMPLES = 1024;

/** Each channel's standard deviation, from short stretches so that slow drifts do not count. */
async function channelNoise(
  { numSamples, numChannels }: Recording,
  spectra: Spectra,
): Promise<number[]> {
  const count = Math.min(PROBE_SAMPLES, numSamples);
  const sigmas = Array.from({ length: numChannels }, (): number[] => []);
  const column = new Float32Array(count);
  for (let probe = 0; probe < NOISE_PROBES; probe++) {
    const values = await spectra.read(
      Math.floor(probe * (numSamples - count) / (NOISE_PROBES - 1)),
      count,
    );
    for (let channel = 0; channel < numChannels; channel++) {
      for (let sample = 0; sample < count; sample++) {
        column[sample] = values[sample * numChannels + channel];
      }
      sigmas[channel].push(clippedMoments(column).sigma);
    }
  }
  return sigmas.map(median);
}

export interface Injection {
  /** Of each signal's pulse. */
  areas: number[];
  /** The share of the S/N that clipping left. */
  keptShare: number;
}

/** A copy of an observation with signals added. The original is only read. */
export async function writeInjectedFilterbank(
  path: string,
  observation: Recording,
  signals: Signal[],
  { seed, signal }: { seed: number; signal?: AbortSignal },
): Promise<Injection> {
  using spectra = await observation.open();
  const noise = await channelNoise(observation, spectra);
  if (!noise.some((sigma) => sigma > 0)) {
    throw badFile(
      observation.files[0],
      "has no noise in any channel, so a S/N means nothing in it",
    );
  }
  const injectors = signals.map((one) => new Injector(observation, one, noise));
  const { sourceName, losslessBits } = observation;
  const marked = isSyntheticName(sourceName) ? sourceName : `${SYNTHETIC_MARK} ${sourceName}`;
  const clipping = new ClippingGauge(observation, signals, noise, losslessBits);
  const dither = new Random(seed, 2);
  await writeFilterbank(
    path,
    { ...observation, sourceName: marked, bitsPerSample: losslessBits },
    async (first, count) => {
      const values = await spectra.read(first, count);
      for (const injector of injectors) injector.addTo(values, first);
      if (losslessBits === 32) return values;
      clipping.add(values, first);
      // A faint pulse is a small fraction of a count, which plain rounding would take away again.
      for (let at = 0; at < values.length; at++) {
        if (values[at] % 1 !== 0) values[at] = Math.floor(values[at] + dither.uniform());
      }
      return values;
    },
    signal,
  );
  return { areas: injectors.map((injector) => injector.area), keptShare: clipping.keptShare };
}
