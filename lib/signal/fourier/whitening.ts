import { type Address, loadKernel, Workspace } from "../kernels.ts";
import { median } from "../statistics/robust.ts";
import wasm from "./whitening.wasm" with { type: "bytes" };

const kernel = loadKernel<{
  clippedMeanPower(bins: Address, count: number, limit: number): number;
  scale(values: Address, count: number, factor: number): void;
}>(wasm);

const MIN_BLOCK_BINS = 6;
const MAX_BLOCK_BINS = 8192;
/** A block's width as a share of its frequency: red noise changes little across it. */
const BLOCK_GROWTH = 0.3;
/** Powers above this many times the level are taken for signal. */
const CLIP = 4;
const CLIPPED_MEAN = 1 - CLIP / Math.expm1(CLIP);
/** The variance of the logarithm of a block's level, times its bins. */
const LEVEL_VARIANCE = 1.7;
/** A block this wide knows its own level better than any model does. */
const TRUSTED_BINS = 2000;
const RED_SLOPES = [1, 1.5, 2, 3, 4];
/** The gain in chi-squared for which red noise is believed. */
const RED_EVIDENCE = 5;
const MISFIT_SIGMAS = 3;
const RED_DOUBT_BINS = 10;
/** Red noise that is too weak to be detected, and so is always allowed for. */
const UNSEEN_RED: RedNoise = { kneeBin: 6, slope: 4 };

/** A power law that equals the white noise at its knee. */
interface RedNoise {
  kneeBin: number;
  slope: number;
}

interface NoiseModel {
  red: RedNoise;
  logWhite: number;
  misfit: number;
}

interface Block {
  centre: number;
  numBins: number;
  logLevel: number;
}

function powerAt(spectrum: Float32Array, bin: number): number {
  return spectrum[2 * bin] * spectrum[2 * bin] + spectrum[2 * bin + 1] * spectrum[2 * bin + 1];
}

/** The mean of the noise powers among some bins. */
function noiseLevel(spectrum: Float32Array, from: number, to: number): number {
  const probes = new Float64Array(Math.min(to - from, 63));
  for (let at = 0; at < probes.length; at++) {
    probes[at] = powerAt(spectrum, from + Math.floor(at * (to - from) / probes.length));
  }
  let level = median(probes) / Math.LN2;
  for (let round = 0; round < 3; round++) {
    level = kernel.clippedMeanPower(spectrum.byteOffset + 8 * from, to - from, CLIP * level) /
      CLIPPED_MEAN;
  }
  return level;
}

function measureBlocks(spectrum: Float32Array): Block[] {
  const end = spectrum.length / 2;
  const blocks: Block[] = [];
  for (let from = 1; from < end;) {
    const width = Math.min(MAX_BLOCK_BINS, Math.max(MIN_BLOCK_BINS, from * BLOCK_GROWTH | 0));
    const to = from + 1.5 * width > end ? end : from + width;
    const level = noiseLevel(spectrum, from, to);
    const centre = Math.sqrt(from * (to - 1));
    if (level > 0) blocks.push({ centre, numBins: to - from, logLevel: Math.log(level) });
    from = to;
  }
  return blocks;
}

function redShape({ kneeBin, slope }: RedNoise, bin: number): number {
  return Math.exp(slope * Math.log(kneeBin / bin));
}

/** The white level that goes best with some red noise, and the chi-squared of the two. */
function fitWhite(blocks: Block[], red: RedNoise): NoiseModel {
  let bins = 0, sum = 0, squares = 0;
  for (const { centre, numBins, logLevel } of blocks) {
    const residual = logLevel - Math.log1p(redShape(red, centre));
    bins += numBins;
    sum += numBins * residual;
    squares += numBins * residual * residual;
  }
  return { red, logWhite: sum / bins, misfit: (squares - sum * sum / bins) / LEVEL_VARIANCE };
}

function better(a: NoiseModel, b: NoiseModel): NoiseModel {
  return b.misfit < a.misfit ? b : a;
}

function fitKnee(blocks: Block[], slope: number): NoiseModel {
  const fit = (kneeBin: number): NoiseModel => fitWhite(blocks, { kneeBin, slope });
  let best = fit(1);
  for (let knee = 2; knee < 8 * blocks[blocks.length - 1].centre; knee *= 2) {
    best = better(best, fit(knee));
  }
  for (let factor = Math.SQRT2; factor > 1.02; factor = Math.sqrt(factor)) {
    best = [best, fit(best.red.kneeBin * factor), fit(best.red.kneeBin / factor)].reduce(better);
  }
  return best;
}

/** The logarithm of the level at a bin: white noise, plus a power law if the blocks call for one. */
function fitNoiseModel(blocks: Block[]): (bin: number) => number {
  const white = fitWhite(blocks, { kneeBin: 0, slope: 1 });
  const reddened = RED_SLOPES.map((slope) => fitKnee(blocks, slope)).reduce(better);
  const { red, logWhite } = reddened.misfit < white.misfit - RED_EVIDENCE ? reddened : white;
  // The lowest bins are too few to pin the level down, so it errs on the high side there.
  return (bin) =>
    logWhite +
    Math.log1p(redShape(red, bin) * (1 + RED_DOUBT_BINS / bin) + redShape(UNSEEN_RED, bin));
}

/**
 * The logarithm of the noise level at any bin. A few bins measure their level so poorly that
 * dividing by it would make false peaks and weaken slow pulsars, so narrow blocks follow a model
 * unless they clearly depart from it.
 */
function logLevelCurve(blocks: Block[]): (bin: number) => number {
  const narrow = blocks.filter((block, at) => at === 0 || block.numBins < TRUSTED_BINS);
  const model = fitNoiseModel(narrow);
  const departures = blocks.map(({ centre, numBins, logLevel }) => {
    const departure = logLevel - model(centre);
    const isClear = Math.abs(departure) > MISFIT_SIGMAS * Math.sqrt(LEVEL_VARIANCE / numBins);
    // The level of a handful of bins often comes out far too low by chance.
    const isSafe = departure > 0 || numBins > 10 * MIN_BLOCK_BINS;
    return numBins >= TRUSTED_BINS || (isClear && isSafe) ? departure : 0;
  });
  let next = 0;
  return (bin) => {
    while (next < blocks.length && blocks[next].centre < bin) next++;
    const [left, right] = [Math.max(0, next - 1), Math.min(next, blocks.length - 1)];
    const share = (bin - blocks[left].centre) / (blocks[right].centre - blocks[left].centre);
    const rise = left === right ? 0 : share * (departures[right] - departures[left]);
    return model(bin) + departures[left] + rise;
  };
}

/** Scales the output of `realFft` so that noise has a mean power of 1 at every frequency. */
export function whiten(spectrum: Float32Array): void {
  using space = new Workspace();
  spectrum = space.borrow(spectrum);
  const blocks = measureBlocks(spectrum);
  if (blocks.length === 0) return void spectrum.fill(0);
  const logLevelAtRisingBin = logLevelCurve(blocks);
  const end = spectrum.length / 2;
  spectrum.fill(0, 0, 2);
  for (let from = 1; from < end;) {
    const to = Math.min(end, from + 1 + Math.min(255, from >> 7));
    const scale = Math.exp(-logLevelAtRisingBin((from + to - 1) / 2) / 2);
    kernel.scale(spectrum.byteOffset + 8 * from, 2 * (to - from), scale);
    from = to;
  }
}
