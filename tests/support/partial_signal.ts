import { writeFilterbank } from "../../lib/formats/raw/sigproc_writer.ts";
import { DEFAULT_SIMULATION, simulateCounts } from "../../lib/search/simulation/simulated_file.ts";

export const SHORT = {
  ...DEFAULT_SIMULATION,
  numSamples: 2 ** 15,
  sampleTimeS: 512e-6,
  numChannels: 32,
  channelWidthMhz: 8,
};

/** Noise, with `signals` times `gainAt(timeS, channel)`, which may be true or false. */
export async function simulatePartly(home, signals, gainAt) {
  const [quiet, loud] = [simulateCounts(SHORT), simulateCounts({ ...SHORT, signals })];
  await writeFilterbank(home.path("data", "part.fil"), SHORT, (first, count) => {
    const withSignal = loud(count);
    return quiet(count).map((value, at) =>
      value +
      (withSignal[at] - value) * gainAt((first + Math.floor(at / 32)) * SHORT.sampleTimeS, at % 32)
    );
  });
  return "part.fil";
}
