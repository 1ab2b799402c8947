import { writeAtomically } from "../../../files.ts";
import { countedText, joinBytes } from "../../binary_reader.ts";
import { independentShare, type Pfd, POSITION_BYTES, STATS_PER_PROFILE } from "./layout.ts";
import { withPeriodsOfBest } from "./new.ts";

function positionField(text: string): Uint8Array {
  const field = new Uint8Array(POSITION_BYTES);
  new TextEncoder().encodeInto(text, field.subarray(0, -1));
  return field;
}

function terms(flag: number, values: number[]): ArrayBufferView[] {
  return [Float32Array.of(flag, 0), Float64Array.from(values)];
}

function profileStats({ cube, best, folded }: Pfd): Float64Array {
  const { numBins, sums, counts, means, variances, sampleTimeS } = cube;
  // Undoes the allowance that PRESTO makes for shared samples, which would inflate the chi-square.
  const share = folded === "whole samples"
    ? independentShare(1 / best.frequencyHz, numBins, sampleTimeS)
    : 1;
  const stats = new Float64Array(counts.length * STATS_PER_PROFILE);
  for (const [at, count] of counts.entries()) {
    const profile = sums.subarray(at * numBins, (at + 1) * numBins);
    const binMean = profile.reduce((sum, value) => sum + value, 0) / numBins;
    const binVariance = variances[at] * count / numBins / share;
    const squares = profile.reduce((sum, value) => sum + (value - binMean) ** 2, 0);
    const reducedChi2 = binVariance && squares / binVariance / (numBins - 1);
    stats.set(
      [count, means[at], variances[at], numBins, binMean, binVariance, reducedChi2],
      at * STATS_PER_PROFILE,
    );
  }
  return stats;
}

/** The statistics of each profile are made anew from the cube, so edits to it carry through. */
export function writePfd(path: string, given: Pfd): Promise<void> {
  const pfd = withPeriodsOfBest(given);
  const { cube } = pfd;
  const trials = [pfd.trialDms, pfd.trialPeriodsS, pfd.trialPeriodDerivatives];
  const fold = [cube.frequencyHz, cube.frequencyDerivativeHzS, pfd.foldSecondDerivativeHzS2];
  const pieces = [
    Int32Array.from(trials, (values) => values.length),
    Int32Array.of(cube.numSubbands, cube.numParts, cube.numBins, pfd.numChannels),
    pfd.searchSteps,
    ...[pfd.dataFile, pfd.candidate, pfd.telescope, pfd.plotDevice].flatMap(countedText),
    ...[pfd.ra, pfd.dec].map(positionField),
    Float64Array.of(cube.sampleTimeS, pfd.startFraction, pfd.endFraction),
    Float64Array.of(pfd.topocentricMjd, pfd.barycentricMjd, pfd.velocityOverC),
    Float64Array.of(pfd.lowChannelMhz, pfd.channelWidthMhz, pfd.best.dm),
    ...terms(0, pfd.topocentric),
    ...terms(0, pfd.barycentric),
    ...terms(Number(pfd.isBarycentric), fold),
    pfd.orbit,
    ...trials,
    cube.sums,
    profileStats(pfd),
  ];
  return writeAtomically(path, joinBytes(pieces));
}
