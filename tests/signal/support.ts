import { Injector } from "../../lib/signal/simulation/injection.ts";
import { Random } from "../../lib/signal/statistics/random.ts";

export const SAMPLE_TIME_S = 1e-3;

/** White noise of sigma 1, plus a random walk of equal power at `kneeHz`. */
export function noise(length, seed, kneeHz = 0) {
  const random = new Random(seed);
  let drift = 0;
  return new Float32Array(length).map(() => {
    if (kneeHz) drift += 2 * Math.PI * kneeHz * SAMPLE_TIME_S * random.gaussian();
    return random.gaussian() + drift;
  });
}

export function withSignal(series, signal) {
  const band = { numChannels: 1, topChannelMhz: 1400, channelWidthMhz: 0 };
  const grid = { ...band, sampleTimeS: SAMPLE_TIME_S, numSamples: series.length };
  new Injector(grid, { dm: 0, ...signal }, [1]).addTo(series, 0);
  return series;
}
