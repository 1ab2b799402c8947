import { dispersionDelayS } from "../../../signal/dedispersion/dispersion.ts";
import { independentShare, type Pfd } from "./layout.ts";

export interface BestProfile {
  profile: Float64Array;
  /** Of one bin, in white noise. */
  noise: number;
  reducedChi2: number;
  lengthS: number;
}

function secondDerivativeOffset(pfd: Pfd): number {
  const [, , second] = pfd.isBarycentric ? pfd.barycentric : pfd.topocentric;
  const { frequencyHz, frequencyDerivativeHzS } = pfd.cube;
  if (second === 0) return 0;
  return 2 * frequencyDerivativeHzS ** 2 / frequencyHz - second * frequencyHz ** 2 -
    pfd.foldSecondDerivativeHzS2;
}

/** The profile and chi-square of the fold's .bestprof: as there, shifts are by whole bins. */
export function bestProfile(pfd: Pfd): BestProfile {
  const { cube, best } = pfd;
  const { numParts, numSubbands, numBins, subbandMhz } = cube;
  const wrap = (bins: number): number => (Math.round(bins) % numBins + numBins) % numBins;
  const subbandShifts = subbandMhz.map((mhz) =>
    wrap(dispersionDelayS(best.dm, mhz, subbandMhz[numSubbands - 1]) * cube.frequencyHz * numBins)
  );
  const offsetHz = best.frequencyHz - cube.frequencyHz;
  const drift = best.frequencyDerivativeHzS - cube.frequencyDerivativeHzS;
  const bend = secondDerivativeOffset(pfd);
  const profile = new Float64Array(numBins);
  let [lengthS, variance] = [0, 0];
  for (let part = 0; part < numParts; part++) {
    const turns = lengthS * (offsetHz + lengthS * (drift / 2 + lengthS * bend / 6));
    for (let subband = 0; subband < numSubbands; subband++) {
      const cell = part * numSubbands + subband;
      const shift = wrap(subbandShifts[subband] - wrap(turns * numBins));
      for (let bin = 0; bin < numBins; bin++) {
        profile[bin] += cube.sums[cell * numBins + (bin + shift) % numBins];
      }
      variance += cube.variances[cell] * cube.counts[cell] / numBins;
    }
    lengthS += cube.counts[part * numSubbands] * cube.sampleTimeS;
  }
  if (pfd.folded === "shared samples") {
    variance *= independentShare(1 / best.frequencyHz, numBins, cube.sampleTimeS);
  }
  const mean = profile.reduce((sum, value) => sum + value) / numBins;
  const squares = profile.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  const reducedChi2 = variance > 0 ? squares / variance / (numBins - 1) : 0;
  return { profile, noise: Math.sqrt(variance), reducedChi2, lengthS };
}
