import type { FoldCube } from "../../../signal/folding/fold_cube.ts";
import { BinaryReader } from "../../binary_reader.ts";
import { badFile } from "../../text.ts";
import {
  independentShare,
  type PeriodTerms,
  type Pfd,
  POSITION_BYTES,
  STATS_PER_PROFILE,
} from "./layout.ts";

const MAX_PFD_BYTES = 512 * 2 ** 20;
const MAX_NAME_BYTES = 4096;

type Shape = Pick<FoldCube, "numParts" | "numSubbands" | "numBins">;

function textOf(bytes: ArrayBuffer): string {
  return new TextDecoder().decode(bytes).split("\0")[0];
}

function readName(reader: BinaryReader): string {
  const length = reader.int32();
  reader.require(length >= 0 && length <= MAX_NAME_BYTES, "its header is impossible");
  return textOf(reader.take(length));
}

/** The oldest files have no position: their numbers follow the names at once. */
function readPosition(reader: BinaryReader): { ra: string; dec: string } {
  const bytes = reader.take(POSITION_BYTES);
  const ra = textOf(bytes);
  if (/^(Unknown|[-+\d.]*:[\d.:]+)/.test(ra) || !new Uint8Array(bytes).some(Boolean)) {
    return { ra: ra || "Unknown", dec: textOf(reader.take(POSITION_BYTES)) || "Unknown" };
  }
  reader.offset -= POSITION_BYTES;
  return { ra: "Unknown", dec: "Unknown" };
}

function readTerms(reader: BinaryReader): { flag: number; terms: PeriodTerms } {
  const flag = reader.float32();
  reader.skip(4);
  return { flag, terms: [reader.float64(), reader.float64(), reader.float64()] };
}

function addUpAlike(...columns: [Float64Array, Float64Array]): boolean {
  const [one, other] = columns.map((values) => values.reduce((sum, value) => sum + value));
  return Math.abs(one - other) < 1e-6 * other;
}

/** Folds are sums of 32-bit floats. Anything far outside their range overflows once squared. */
function isInRange(value: number): boolean {
  return value === 0 || (Math.abs(value) > 1e-100 && Math.abs(value) < 1e100);
}

function readProfiles(
  reader: BinaryReader,
  { numParts, numSubbands, numBins }: Shape,
  share: number,
): Pick<FoldCube, "sums" | "counts" | "means" | "variances"> & Pick<Pfd, "folded"> {
  const length = numParts * numSubbands;
  const sums = reader.float64s(length * numBins);
  const stats = reader.float64s(length * STATS_PER_PROFILE);
  const column = (index: number): Float64Array =>
    Float64Array.from({ length }, (_, at) => stats[at * STATS_PER_PROFILE + index]);
  const [counts, means] = [column(0), column(1)];
  const fromBins = column(5).map((ofBin, at) => counts[at] && ofBin * numBins / counts[at]);
  // Counts have their mean as their variance; the mark of whole samples is set in write.ts.
  const folded = numSubbands === 1 && addUpAlike(column(5), column(4))
    ? "events"
    : addUpAlike(fromBins.map((variance) => variance * share), column(2))
    ? "whole samples"
    : "shared samples";
  const variances = folded === "whole samples" ? column(2) : fromBins;
  const isSound = [sums, counts, means, variances].every((all) => all.every(isInRange));
  if (!isSound || !counts.some((count) => count > 0)) {
    const remedy = "Check the data and the period that were folded, and fold again.";
    throw badFile(reader.path, "holds no usable fold: it is empty or not numbers", remedy);
  }
  return { sums, counts, means, variances, folded };
}

function readCounts(reader: BinaryReader): Int32Array {
  const isPlausible = (counts: Int32Array): boolean =>
    counts.every((count, at) => count >= (at < 3 ? 0 : 1) && count < 2 ** 24);
  let counts = reader.int32s(7);
  if (!isPlausible(counts)) {
    reader.offset = 0;
    reader.isLittleEndian = false;
    counts = reader.int32s(7);
  }
  reader.require(isPlausible(counts) && counts[5] > 1, "its header is impossible");
  return counts;
}

export async function readPfd(path: string): Promise<Pfd> {
  const reader = await BinaryReader.open(path, "a prepfold .pfd file", MAX_PFD_BYTES);
  const [numDms, numPeriods, numDerivatives, numSubbands, numParts, numBins, numChannels] =
    readCounts(reader);
  const searchSteps = reader.int32s(5);
  const [dataFile, candidate, telescope, plotDevice] = [0, 1, 2, 3].map(() => readName(reader));
  const position = readPosition(reader);
  const reals = reader.float64s(9);
  const [sampleTimeS, startFraction, endFraction, topocentricMjd, barycentricMjd] = reals;
  const [velocityOverC, lowChannelMhz, channelWidthMhz, dm] = reals.subarray(5);
  const [topocentric, barycentric, fold] = [0, 1, 2].map(() => readTerms(reader));
  const isBarycentric = fold.flag === 1 ? barycentric.terms[0] !== 0 : topocentric.terms[0] === 0;
  const [periodS, periodDerivative] = (isBarycentric ? barycentric : topocentric).terms;
  const [frequencyHz, frequencyDerivativeHzS, foldSecondDerivativeHzS2] = fold.terms;
  const numbers = [...reals, ...topocentric.terms, ...barycentric.terms, ...fold.terms];
  reader.require(
    numbers.every(Number.isFinite) && Math.abs(velocityOverC) < 1 &&
      [sampleTimeS, periodS, frequencyHz, periodDerivative, lowChannelMhz, channelWidthMhz].every(
        isInRange,
      ) && sampleTimeS > 0 && periodS > 0 && frequencyHz > 0 &&
      (numSubbands === 1 || (lowChannelMhz > 0 && channelWidthMhz > 0)),
    "its period, sample time or band is impossible",
  );
  const [orbit, trialDms, trialPeriodsS, trialPeriodDerivatives] = [
    7,
    numDms,
    numPeriods,
    numDerivatives,
  ].map((count) => reader.float64s(count));
  reader.require(
    [orbit, trialDms, trialPeriodsS, trialPeriodDerivatives].every((all) =>
      all.every(Number.isFinite)
    ),
    "its orbit or its trials are not numbers",
  );
  const shape = { numParts, numSubbands, numBins };
  const share = independentShare(periodS, numBins, sampleTimeS);
  const { folded, ...profiles } = readProfiles(reader, shape, share);
  // Delays are those of the fold's frame. A series without a band counts as infinitely high.
  const subbandMhz = Float64Array.from({ length: numSubbands }, (_, at) => {
    const topChannel = (at + 1) * Math.floor(numChannels / numSubbands) - 1;
    return (lowChannelMhz + topChannel * channelWidthMhz) * (1 + velocityOverC) || Infinity;
  });
  return {
    ...{ dataFile, candidate, telescope, plotDevice, ...position },
    ...{ numChannels, lowChannelMhz, channelWidthMhz, startFraction, endFraction },
    ...{ topocentricMjd, barycentricMjd, velocityOverC, isBarycentric, foldSecondDerivativeHzS2 },
    ...{ orbit, searchSteps, trialDms, trialPeriodsS, trialPeriodDerivatives, folded },
    topocentric: topocentric.terms,
    barycentric: barycentric.terms,
    best: {
      dm,
      frequencyHz: 1 / periodS,
      frequencyDerivativeHzS: 0 - periodDerivative * frequencyHz ** 2,
    },
    cube: { ...shape, ...profiles, subbandMhz, sampleTimeS, frequencyHz, frequencyDerivativeHzS },
  };
}
