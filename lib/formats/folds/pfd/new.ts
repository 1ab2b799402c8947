import { sweepS } from "../../../signal/dedispersion/dispersion.ts";
import type { FoldCube, FoldTrial } from "../../../signal/folding/fold_cube.ts";
import { bottomChannelMhz } from "../../../observation/observation.ts";
import { formatPosition } from "../../../observation/sky.ts";
import { type PeriodTerms, type Pfd, samplesFolded } from "./layout.ts";
import { mjdOf } from "../../../observation/epoch.ts";
import type { FilterbankHeader } from "../../raw/sigproc_writer.ts";

const ROUNDING = 1e-14;

export interface NewPfd {
  cube: FoldCube;
  best: FoldTrial;
  /** Its channels must divide evenly into the cube's subbands. */
  header: Omit<FilterbankHeader, "bitsPerSample" | "numSamples" | "sampleTimeS">;
  /** The bare name that the .pfd will have, and that of the data. */
  fileName: string;
  dataFile: string;
  candidate?: string;
  isBarycentric?: boolean;
}

/**
 * show_pfd looks the best value up in its grid, and takes a best spin in the middle of the grid
 * for the one that was folded. So the grid holds `best` itself, in the middle only if it was.
 */
function gridWith(best: number, middle: number, step: number, reach: number): Float64Array {
  const grid = Float64Array.from(
    { length: 2 * reach + 1 },
    (_, at) => middle + (at - reach) * step,
  );
  const steps = (best - middle) / step;
  grid[reach + Math.sign(steps) * Math.min(reach, Math.ceil(Math.abs(steps)))] = best;
  return grid;
}

function regrid(grid: Float64Array, best: number): Float64Array {
  const reach = Math.floor(grid.length / 2);
  const step = grid[reach + 1] - grid[reach];
  return step ? gridWith(best, grid[reach], step, reach) : grid;
}

/** A file holds the best spin only as periods, so those of both frames follow a changed `best`. */
export function withPeriodsOfBest(pfd: Pfd): Pfd {
  const { best, cube } = pfd;
  const own = pfd.isBarycentric ? pfd.barycentric : pfd.topocentric;
  const scale = 1 / best.frequencyHz / own[0];
  const change = -best.frequencyDerivativeHzS / cube.frequencyHz ** 2 - own[1];
  if (Math.abs(scale - 1) < ROUNDING && Math.abs(change) <= ROUNDING * Math.abs(own[1])) return pfd;
  const moved = ([periodS, first, second]: PeriodTerms): PeriodTerms =>
    periodS ? [periodS * scale, first + change, second] : [0, 0, 0];
  return {
    ...pfd,
    topocentric: moved(pfd.topocentric),
    barycentric: moved(pfd.barycentric),
    trialPeriodsS: regrid(pfd.trialPeriodsS, moved(own)[0]),
    trialPeriodDerivatives: regrid(pfd.trialPeriodDerivatives, moved(own)[1]),
  };
}

export function newPfd(fold: NewPfd): Pfd {
  const { cube, best, header, isBarycentric = false } = fold;
  const { numBins, frequencyHz } = cube;
  const samples = samplesFolded(cube);
  const lengthS = samples * cube.sampleTimeS;
  const toPeriodDerivative = (derivativeHzS: number): number =>
    0 - derivativeHzS / frequencyHz ** 2;
  const terms: PeriodTerms = [
    1 / best.frequencyHz,
    toPeriodDerivative(best.frequencyDerivativeHzS),
    0,
  ];
  const dmStep = cube.numSubbands > 1 ? 1 / (numBins * frequencyHz * sweepS(header, 1)) : 0;
  const stepsBelow = dmStep ? Math.max(0, Math.min(numBins, Math.floor(best.dm / dmStep))) : 0;
  return {
    dataFile: fold.dataFile,
    candidate: fold.candidate ?? `${(1000 * terms[0]).toFixed(2)}ms_Cand`,
    telescope: header.telescope,
    plotDevice: `${fold.fileName}.ps/CPS`,
    ...formatPosition(header.position),
    numChannels: header.numChannels,
    lowChannelMhz: bottomChannelMhz(header),
    channelWidthMhz: header.channelWidthMhz,
    startFraction: 0,
    endFraction: 1,
    topocentricMjd: isBarycentric ? 0 : mjdOf(header.start),
    barycentricMjd: isBarycentric ? mjdOf(header.start) : 0,
    velocityOverC: 0,
    isBarycentric,
    topocentric: isBarycentric ? [0, 0, 0] : terms,
    barycentric: isBarycentric ? terms : [0, 0, 0],
    foldSecondDerivativeHzS2: 0,
    orbit: new Float64Array(7),
    searchSteps: Int32Array.of(1, 2, 1, 1, 1),
    trialDms: Float64Array.from(
      { length: dmStep ? 2 * numBins + 1 : 1 },
      (_, at) => best.dm + (at - stepsBelow) * dmStep,
    ),
    trialPeriodsS: gridWith(
      terms[0],
      1 / frequencyHz,
      -1 / (numBins * lengthS * frequencyHz ** 2),
      numBins,
    ),
    trialPeriodDerivatives: gridWith(
      terms[1],
      toPeriodDerivative(cube.frequencyDerivativeHzS),
      toPeriodDerivative(4 / (numBins * lengthS ** 2)),
      numBins,
    ),
    folded: "whole samples",
    best,
    cube,
  };
}
