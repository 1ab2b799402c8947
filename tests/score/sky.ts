// One beam of known truth, simulated or made from a real file.
import { readObservation } from "../../lib/formats/raw/raw_data.ts";
import { writeFilterbank } from "../../lib/formats/raw/sigproc_writer.ts";
import { SYNTHETIC_MARK } from "../../lib/formats/synthetic.ts";
import { epochOf } from "../../lib/observation/epoch.ts";
import { findTelescope } from "../../lib/observation/telescopes.ts";
import { writeInjectedFilterbank } from "../../lib/search/simulation/injected_file.ts";
import { siteVelocityOverC } from "../../lib/signal/motion/earth_velocity.ts";
import { Injector } from "../../lib/signal/simulation/injection.ts";
import { Draws } from "./draws.ts";
import { FAULTS, MEAN_LEVEL, rednessOf } from "./site.ts";
import { drawSources } from "./sources.ts";

const START_MJD = 60070.25;
const HEADER = {
  sourceName: SYNTHETIC_MARK,
  telescope: "GBT",
  position: { raDeg: 188.5, decDeg: 56.75 },
  start: epochOf(START_MJD),
  bitsPerSample: 8,
  numChannels: 64,
  topChannelMhz: 1580,
  channelWidthMhz: 6.25,
};
/** A barycentric frequency over the topocentric one. In 300 s it changes by 1 part in 10^8. */
export const BARYCENTRIC_FACTOR = 1 /
  (1 - siteVelocityOverC(HEADER.position, START_MJD, findTelescope(HEADER.telescope).siteM));

const SHORT = { sampleTimeS: 0.0005, numSamples: 60_000 };
const LONG = { sampleTimeS: 0.004, numSamples: 75_000 };
export const SKIES = {
  "short": { ...SHORT, kinds: ["fast pulsar", "binary pulsar", "burst", "fifth-band burst"] },
  "long": { ...LONG, kinds: ["slow pulsar", "slow pulsar"] },
  "one-pulsar": { ...SHORT, kinds: ["fast pulsar"] },
  "one-binary": { ...SHORT, kinds: ["binary pulsar"] },
  "empty-short": { ...SHORT, kinds: [] },
  "empty-long": { ...LONG, kinds: [] },
};

const POOL_SIZE = 2 ** 21;
const COUNTS_PER_SIGMA = 11;
let pool;

/** Each spectrum is the sum of two stretches of a pool, which is far cheaper than fresh draws. */
function whiteNoise({ numSamples, numChannels }, draws) {
  const poolDraws = new Draws(0, "pool");
  pool ??= new Float32Array(POOL_SIZE).map(() => poolDraws.gaussian() * Math.SQRT1_2);
  const spectra = new Float32Array(numSamples * numChannels);
  for (let start = 0; start < spectra.length; start += numChannels) {
    const one = draws.whole(0, POOL_SIZE - numChannels);
    const other = draws.whole(0, POOL_SIZE - numChannels);
    for (let at = 0; at < numChannels; at++) {
      spectra[start + at] = pool[one + at] + pool[other + at];
    }
  }
  return spectra;
}

/** The truth, and the spectra in units of one channel's noise. */
export function simulateSky({ sky, seed, snr, faults }) {
  const { kinds, ...sampling } = SKIES[sky];
  const grid = { ...HEADER, ...sampling };
  const spectra = whiteNoise(grid, new Draws(seed, sky));
  const site = Object.fromEntries(
    Object.entries(FAULTS).filter(([name]) => faults.includes(name))
      .map(([name, add]) => [name, add(spectra, grid, new Draws(seed, `${sky} ${name}`))]),
  );
  const lost = [...site.dropouts ?? [], ...site.saturation ?? []];
  const sources = drawSources(kinds, { seed, snr, grid, lost });
  const noise = new Float32Array(grid.numChannels).fill(1);
  for (const source of sources) {
    const redness = site.red && rednessOf(site.red, grid, source);
    new Injector(grid, source, noise, redness).addTo(spectra, 0);
  }
  return { grid, sources, site, spectra };
}

async function writeSimulated(path, beam) {
  const { spectra, ...truth } = simulateSky(beam);
  const { numChannels } = truth.grid;
  const bandpass = Float32Array.from(
    { length: numChannels },
    (_, at) => COUNTS_PER_SIGMA * (1 - 0.6 * (2 * at / numChannels - 1) ** 6 + 0.07 * Math.sin(at)),
  );
  for (let start = 0; start < spectra.length; start += numChannels) {
    for (let at = 0; at < numChannels; at++) {
      spectra[start + at] = bandpass[at] * (MEAN_LEVEL + spectra[start + at]);
    }
  }
  const read = (first, count) =>
    spectra.subarray(first * numChannels, (first + count) * numChannels);
  await writeFilterbank(path, truth.grid, read);
  return truth;
}

async function writeInjected(path, { sky, seed, snr, into }) {
  const grid = await readObservation(into);
  const sources = drawSources(SKIES[sky].kinds, { seed, snr, grid });
  await writeInjectedFilterbank(path, grid, sources, { seed });
  return { grid, sources };
}

/** Writes a beam and gives its truth. */
export const writeSky = (path, beam) => (beam.into ? writeInjected : writeSimulated)(path, beam);
