import { CLEAN_LEVEL, CLEAN_SIGMA } from "../interference/spectra.ts";
import { type Address, loadKernel, type Workspace } from "../kernels.ts";
import { type ChannelWindow, roundUp, VECTOR_SAMPLES } from "./channel_window.ts";
import wasm from "./dedisperser.wasm" with { type: "bytes" };
import type { SampledBand } from "./dispersion.ts";
import { chooseSubbands, delaySamples, divideBand, shiftOf } from "./subbands.ts";

const kernel = loadKernel<{
  addChannels(
    rows: Address,
    numRows: number,
    first: number,
    count: number,
    level: number,
    gain: number,
    sums: Address,
  ): void;
  addSubbands(
    rows: Address,
    ends: Address,
    numSums: number,
    count: number,
    sums: Address,
    stride: number,
  ): void;
  toFloats(values: Address, count: number, gain: number, floats: Address): void;
}>(wasm);

/** Subbands are made this many samples at a time, to stay in the cache. */
const STRETCH_SAMPLES = 2048;
/** Sums are scaled down to this noise: 500 sigma then fit in 16 bits, and rounding costs nothing. */
const MAX_SUM_SIGMA = 64;

export interface DedispersionSpec {
  /** Evenly spaced and rising. */
  dms: number[];
  /** The channels at which the band is cut into parts, with both its ends. Each part is summed alone. */
  partEdges: number[];
  /** Whether a part is dedispersed to its own top, and not to that of the band. */
  toOwnTop?: boolean;
}

/** One subband at one DM, longer than a stretch by the `spread` of the trials that share it. */
interface SubbandRow {
  firstChannel: number;
  channelRows: Uint32Array;
  row: Address;
  spread: number;
}

/** Data are needed up to this many samples after the last one of a series. */
export function sweepSamples(
  grid: SampledBand,
  { dms, partEdges, toOwnTop }: DedispersionSpec,
): number {
  const top = toOwnTop ? Math.max(0, grid.numChannels - 1 - widestPart(partEdges)) : 0;
  const dm = dms.at(-1)!;
  return Math.ceil(delaySamples(grid, grid.numChannels - 1, dm) - delaySamples(grid, top, dm)) + 3;
}

function widestPart(partEdges: number[]): number {
  return Math.max(...partEdges.slice(1).map((edge, at) => edge - partEdges[at]));
}

function gainOf(partEdges: number[]): number {
  return Math.min(1, MAX_SUM_SIGMA / CLEAN_SIGMA / Math.sqrt(widestPart(partEdges)));
}

/** Turns a Dedisperser's sums into floats, in which a channel that is not downsampled has a noise of 1. */
export function toFloats(sums: Int16Array, floats: Float32Array, partEdges: number[]): void {
  const gain = 1 / CLEAN_SIGMA / gainOf(partEdges);
  kernel.toFloats(sums.byteOffset, sums.length, gain, floats.byteOffset);
}

/** About what a Dedisperser takes from its Workspace. */
export function dedisperserBytes(grid: SampledBand, { dms, partEdges }: DedispersionSpec): number {
  const { width, groupSize } = chooseSubbands(grid, (dms[1] ?? dms[0]) - dms[0], dms.length);
  const spread = delaySamples(grid, grid.numChannels - 1, dms[groupSize - 1] - dms[0]);
  const rowsBytes = 2 * (STRETCH_SAMPLES + spread) * (grid.numChannels / width + partEdges.length);
  return Math.ceil(dms.length / groupSize) * (rowsBytes + 4 * grid.numChannels);
}

/** Dedisperses a window's blocks in two steps: channels to subbands, and those to series. */
export class Dedisperser {
  /** A sum for each part at each DM. */
  readonly numSums: number;
  readonly #subbands: SubbandRow[] = [];
  /** For each group of trials: the subbands' addresses, sum after sum, and where each sum's end. */
  readonly #groups: { firstSum: number; rows: Uint32Array; ends: Uint32Array }[] = [];
  readonly #gain: number;

  /** `grid` is that of the window, after downsampling. */
  constructor(space: Workspace, grid: SampledBand, window: ChannelWindow, spec: DedispersionSpec) {
    const { dms, partEdges, toOwnTop } = spec, numParts = partEdges.length - 1;
    const { width, groupSize } = chooseSubbands(grid, (dms[1] ?? dms[0]) - dms[0], dms.length);
    this.numSums = dms.length * numParts;
    this.#gain = Math.min(2 ** 15 - 1, Math.round(2 ** 15 * gainOf(partEdges)));
    for (let first = 0; first < dms.length; first += groupSize) {
      const members = dms.slice(first, first + groupSize),
        middle = (members[0] + members.at(-1)!) / 2;
      const lists = members.map(() => partEdges.slice(1).map((): Address[] => []));
      const channelRows = space.array(Uint32Array, grid.numChannels);
      for (let part = 0; part < numParts; part++) {
        const subbands = divideBand(grid, partEdges[part], partEdges[part + 1], width, middle);
        const shifts = subbands.map((one) =>
          members.map(shiftOf(grid, one, toOwnTop ? partEdges[part] : 0))
        );
        const spreads = shifts.map((own) => own.at(-1)! - own[0]);
        const rowBytes = 2 * roundUp(STRETCH_SAMPLES + Math.max(0, ...spreads), VECTOR_SAMPLES) +
          64;
        const rows = space.bytes(rowBytes * subbands.length).byteOffset;
        subbands.forEach(({ firstChannel, delays }, at) => {
          const [row, least] = [rows + at * rowBytes, shifts[at][0]];
          shifts[at].forEach((shift, trial) => lists[trial][part].push(row + 2 * (shift - least)));
          const own = channelRows.subarray(firstChannel, firstChannel + delays.length);
          own.set(
            delays.map((delay, index) =>
              window.rows.byteOffset + (firstChannel + index) * window.stride + least + delay
            ),
          );
          this.#subbands.push({ firstChannel, channelRows: own, row, spread: spreads[at] });
        });
      }
      let end = 0;
      this.#groups.push({
        firstSum: first * numParts,
        rows: space.hold(new Uint32Array(lists.flat(2))),
        ends: space.hold(new Uint32Array(lists.flat().map((list) => end += list.length))),
      });
    }
    // Each channel is then fetched from memory once, and not once for each group.
    this.#subbands.sort((a, b) => a.firstChannel - b.firstChannel);
  }

  /** Writes `count` samples of the window's block, rounded up to a vector, to sums `stride` apart. */
  sum(count: number, sums: Int16Array, stride: number): void {
    for (let first = 0; first < count; first += STRETCH_SAMPLES) {
      const length = Math.min(STRETCH_SAMPLES, count - first);
      for (const { channelRows: { byteOffset, length: width }, row, spread } of this.#subbands) {
        kernel.addChannels(
          byteOffset,
          width,
          first,
          length + spread,
          width * CLEAN_LEVEL,
          this.#gain,
          row,
        );
      }
      for (const { firstSum, rows, ends } of this.#groups) {
        const to = sums.byteOffset + 2 * (firstSum * stride + first);
        kernel.addSubbands(rows.byteOffset, ends.byteOffset, ends.length, length, to, 2 * stride);
      }
    }
  }
}
