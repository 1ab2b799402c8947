import { newPfd } from "../../lib/formats/folds/pfd.ts";
import { DEFAULT_SIMULATION } from "../../lib/search/simulation/simulated_file.ts";
import { dispersionDelayS } from "../../lib/signal/dedispersion/dispersion.ts";
import { Random } from "../../lib/signal/statistics/random.ts";

/** A pulse at phase 0.3, 10.001 Hz and DM 40, folded at 10 Hz; `height` is in a bin's noise. */
export function simulatedFold({ height = 3, sampleTimeS = 1e-3 } = {}) {
  const [numParts, numSubbands, numBins, count] = [16, 8, 64, 6400];
  const best = { dm: 40, frequencyHz: 10.001, frequencyDerivativeHzS: 0 };
  const subbandMhz = Float64Array.from({ length: numSubbands }, (_, at) => 1308 + 32 * at);
  const random = new Random(1);
  const sums = new Float64Array(numParts * numSubbands * numBins).map((_, at) => {
    const cell = Math.floor(at / numBins);
    const timeS = (Math.floor(cell / numSubbands) + 0.5) * count * sampleTimeS;
    const phase = 0.3 - 0.001 * timeS +
      10 * dispersionDelayS(40, subbandMhz[cell % numSubbands], 1532);
    const turns = (at % numBins + 0.5) / numBins - phase;
    const pulse = height * Math.exp(-0.5 * ((turns - Math.round(turns)) / 0.02) ** 2);
    return Math.sqrt(count / numBins) * (pulse + random.gaussian());
  });
  const filled = (value) => new Float64Array(numParts * numSubbands).fill(value);
  const cube = {
    ...{ numParts, numSubbands, numBins, sums, subbandMhz, sampleTimeS },
    ...{ counts: filled(count), means: filled(0), variances: filled(1) },
    ...{ frequencyHz: 10, frequencyDerivativeHzS: 0 },
  };
  return newPfd({ cube, best, header: DEFAULT_SIMULATION, fileName: "a.pfd", dataFile: "a.fil" });
}
