import type { ChannelBlock } from "./channel_block.ts";
import type { SampledBand } from "./dispersion.ts";
import { addShiftedRows } from "./shifted_sum.ts";
import { addSubband, delaySamples, divideBand, type Subband } from "./subbands.ts";

/** The most by which a subband made at a nearby DM is smeared, in samples from edge to edge. */
const MAX_SUBBAND_SMEAR = 0.75;

/** Trial DMs that share one set of subbands. */
interface Group {
  subbands: Subband[];
  trials: { index: number; delays: number[] }[];
}

/** The channels in a subband, and the DMs that share it, that make the fewest additions per DM. */
export function chooseSubbands(
  grid: SampledBand,
  dmStep: number,
  numDms: number,
): { width: number; groupSize: number; additions: number } {
  const { numChannels } = grid;
  let best = { width: numChannels, groupSize: 1, additions: numChannels + 3 };
  for (let width = 4; width < numChannels; width *= 2) {
    const smearPerStep = delaySamples(grid, numChannels - 1, dmStep) -
      delaySamples(grid, numChannels - width, dmStep);
    const numGroups = Math.ceil(numDms / Math.floor(1 + 2 * MAX_SUBBAND_SMEAR / smearPerStep));
    const groupSize = Math.ceil(numDms / Math.max(1, numGroups));
    const numSubbands = Math.ceil(numChannels / width);
    const additions = (numChannels + 2 * numSubbands) / groupSize + numSubbands;
    if (additions < best.additions) best = { width, groupSize, additions };
  }
  return best;
}

/** The shift that, with those inside the subband, is right for its channels on average. */
function subbandDelay(grid: SampledBand, { firstChannel, delays }: Subband, dm: number): number {
  const left = delays.map((delay, at) => delaySamples(grid, firstChannel + at, dm) - delay);
  return Math.round(left.reduce((sum, value) => sum + value, 0) / delays.length);
}

/**
 * Dedisperses to evenly spaced DMs in two steps: channels to subbands, and those to series. Each
 * block is added to the samples that it bears on, so memory does not grow with the sweep.
 */
export class Dedisperser {
  /** Data are needed up to this many samples after the last one of the series. */
  readonly sweepSamples: number;
  readonly #groups: Group[] = [];
  #scratch = new Float32Array();

  /** `grid` is that of the blocks, after downsampling. */
  constructor(grid: SampledBand, dms: number[], channels: number[] = [0, grid.numChannels]) {
    const dmStep = dms.length > 1 ? dms[1] - dms[0] : 0;
    const { width, groupSize } = chooseSubbands(grid, dmStep, dms.length);
    for (let first = 0; first < dms.length; first += groupSize) {
      const members = dms.slice(first, first + groupSize);
      const subbands = divideBand(grid, width, (members[0] + members.at(-1)!) / 2, channels);
      const trials = members.map((dm, at) => ({
        index: first + at,
        delays: subbands.map((subband) => subbandDelay(grid, subband, dm)),
      }));
      this.#groups.push({ subbands, trials });
    }
    this.sweepSamples = Math.ceil(delaySamples(grid, grid.numChannels - 1, dms.at(-1)!)) + 2;
  }

  /** `series` has one array for each DM, which starts at `firstSample`. */
  add(block: ChannelBlock, series: Float32Array[], firstSample: number): void {
    for (const { subbands, trials } of this.#groups) {
      const needed = subbands.reduce(
        (sum, { longestDelay }) => sum + block.count + longestDelay,
        0,
      );
      if (this.#scratch.length < needed) this.#scratch = new Float32Array(needed);
      let end = 0;
      const rows = subbands.map((subband) => {
        const [from, length] = [end, block.count + subband.longestDelay];
        addSubband(this.#scratch.subarray(from, end += length).fill(0), block, subband);
        return { from, length, at: block.first - subband.longestDelay - firstSample };
      });
      for (const { index, delays } of trials) {
        const shifted = rows.map(({ from, length, at }, row) => ({
          from,
          length,
          at: at - delays[row],
        }));
        addShiftedRows(series[index], this.#scratch, shifted);
      }
    }
  }
}
