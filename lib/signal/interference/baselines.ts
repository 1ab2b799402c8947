// Each channel's slow level and noise, and the steps that a change of gain puts into them.
import { meanOf, median, robustSigma, runningQuantile } from "../statistics/robust.ts";
import { blocksIn, type CellGrid, interpolate, sharedFloats } from "./cells.ts";

/** A baseline is the median of the means of 11 pieces: slow enough to leave any pulse alone. */
const PIECE_S = 2.5;
const REACH_PIECES = 5;
const ANCHOR_BLOCKS = 3;
const STEP_SIGMAS = 5;
/** The level must hold for most of this on both sides of a step, as it does not around a pulse. */
const PLATEAU_S = 2;
const MIN_PLATEAU_BLOCKS = 5;

/** The blocks in which `common`, the level that all channels share, jumps and stays. */
export function findSteps(grid: CellGrid, common: Float32Array): number[] {
  const known = [...common.keys()].filter((block) => !Number.isNaN(common[block]));
  const jumpsOf = (levels: number[]): number[] =>
    levels.map((_, at) => levels[at + 1] - levels[at - 1] || 0);
  const sigma = robustSigma(jumpsOf(known.map((block) => common[block])));
  // The median keeps a step where it is, and drops an impulse beside it.
  const levels = [...runningQuantile(known.map((block) => common[block]), 2)];
  const jumps = jumpsOf(levels);
  const plateau = Math.max(MIN_PLATEAU_BLOCKS, blocksIn(grid, PLATEAU_S));
  return known.filter((_, at) => {
    const size = Math.abs(jumps[at]);
    const isSharpest = size > Math.abs(jumps[at - 1]) && size >= Math.abs(jumps[at + 1]);
    if (!isSharpest || size <= STEP_SIGMAS * sigma) return false;
    if (at < MIN_PLATEAU_BLOCKS || at + MIN_PLATEAU_BLOCKS >= levels.length) return false;
    const before = median(levels.slice(Math.max(0, at - plateau), at));
    const after = median(levels.slice(at + 1, at + 1 + plateau));
    const slopes = Math.abs(levels[at - 1] - levels[at - 2]) +
      Math.abs(levels[at + 2] - levels[at + 1]);
    const lasting = (after - before) / jumps[at];
    return lasting > 0.5 && lasting < 2 && slopes < size / 4 + 3 * sigma;
  });
}

/** The points of one channel's baseline between two steps. Places count the edges of blocks. */
function knotsOf(
  blocks: number[],
  values: number[],
  pieceBlocks: number,
  anchors: { start: number | null; end: number | null },
): { places: number[]; levels: number[] } {
  const count = Math.ceil(blocks.length / pieceBlocks);
  const edges = Array.from(
    { length: count + 1 },
    (_, at) => Math.floor(at * blocks.length / count),
  );
  const meansOf = (series: number[]): number[] =>
    edges.slice(1).map((to, at) => meanOf(series, edges[at], to));
  const places = meansOf(blocks).map((block) => block + 0.5);
  const levels = [...runningQuantile(meansOf(values), REACH_PIECES)];
  // Beside a step the baseline meets the data, so that red noise leaves no step of its own there.
  if (anchors.start !== null) {
    places.unshift(anchors.start);
    levels.unshift(median(values.slice(0, ANCHOR_BLOCKS)));
  }
  if (anchors.end !== null) {
    places.push(anchors.end);
    levels.push(median(values.slice(-ANCHOR_BLOCKS)));
  }
  return { places, levels };
}

/** A plane with a row for each edge of a block, from the cells that are not `excluded`. */
export function baselinesOf(
  grid: CellGrid,
  cells: Float32Array,
  excluded: Uint8Array,
  steps: number[],
): Float32Array {
  const { numChannels, numBlocks } = grid;
  const pieceBlocks = Math.min(blocksIn(grid, PIECE_S), Math.ceil(numBlocks / (2 * REACH_PIECES)));
  const baselines = sharedFloats((numBlocks + 1) * numChannels);
  for (let channel = 0; channel < numChannels; channel++) {
    const knots = [null, ...steps].flatMap((step, index) => {
      const [start, end] = [step === null ? null : step + 1, steps.at(index) ?? null];
      const [blocks, values]: number[][] = [[], []];
      for (let block = start ?? 0; block < (end ?? numBlocks); block++) {
        if (excluded[block * numChannels + channel]) continue;
        blocks.push(block);
        values.push(cells[block * numChannels + channel]);
      }
      return blocks.length > 0 ? [knotsOf(blocks, values, pieceBlocks, { start, end })] : [];
    });
    const places = knots.flatMap((knot) => knot.places);
    const line = interpolate(places, knots.flatMap((knot) => knot.levels), numBlocks + 1);
    for (let edge = 0; edge <= numBlocks; edge++) {
      baselines[edge * numChannels + channel] = line[edge];
    }
  }
  return baselines;
}
