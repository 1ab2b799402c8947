import { type Address, loadKernel, Workspace } from "../kernels.ts";
import { logChanceOfPower } from "../statistics/significance.ts";
import wasm from "./harmonic_sums.wasm" with { type: "bytes" };
import {
  type Drift,
  LINEAR_CODES,
  powerOfCode,
  type PowerPlane,
  type Tone,
} from "./power_plane.ts";

const kernel = loadKernel<{
  addOddHarmonics(
    sums: Address,
    first: number,
    count: number,
    rows: Address,
    numHarmonics: number,
  ): void;
  listPeaks(
    sums: Address,
    first: number,
    count: number,
    rows: Address,
    numHarmonics: number,
    least: number,
    powersOfCodes: Address,
    peaks: Address,
  ): number;
}>(wasm);

/** Sums are formed this many at a time, to stay in the cache. */
const BLOCK_SUMS = 8192;
export const MAX_COARSE_PEAKS = 4000;
/** Of the top harmonic, between trials; accelsearch's. */
export const DRIFT_STEPS: Drift = { z: 2, w: 20 };
/** Rows of powers that do not fit in this are made again when they are next needed. */
const MAX_ROWS_BYTES = 256 * 2 ** 20;

/** A peak in the sum of the powers at a fundamental, which the tone describes, and its harmonics. */
export interface HarmonicPeak extends Tone {
  numHarmonics: number;
  power: number;
  logChance: number;
}

export interface HarmonicRange {
  minBin: number;
  maxBin: number;
  /** Sums of 1, 2, 4, ... harmonics are searched, up to this, which is at most 32. */
  numHarmonics: number;
  /** How much of the transformed series was data and not padding. */
  dataShare: number;
  /** The most that the top harmonic of a sum drifts, either way. */
  zmax?: number;
  wmax?: number;
}

function powerForLogChance(logChance: number, numHarmonics: number): number {
  let power = numHarmonics - logChance;
  for (let round = 0; round < 20; round++) {
    power += logChanceOfPower(power, numHarmonics) - logChance;
  }
  return power;
}

/** The drifts to try, in steps. Each quadrant runs outwards, as its sums need the rows further in. */
export function driftTrials({ zmax = 0, wmax = 0 }: Pick<HarmonicRange, "zmax" | "wmax">): Drift[] {
  const sides = (most: number, step: number): number[][] => {
    const steps = Array.from({ length: Math.ceil(most / step) }, (_, at) => at + 1);
    return [[0, ...steps], steps.map((step) => -step)];
  };
  return sides(zmax, DRIFT_STEPS.z).flatMap((zs) =>
    sides(wmax, DRIFT_STEPS.w).flatMap((ws) => zs.flatMap((z) => ws.map((w) => ({ z, w }))))
  );
}

/** How many rows of `rowBytes` are held at once. */
export function rowsHeld(
  range: Pick<HarmonicRange, "zmax" | "wmax" | "numHarmonics">,
  rowBytes: number,
): number {
  const quadrant = driftTrials(range).filter(({ z, w }) => z >= 0 && w >= 0).length;
  return Math.min(quadrant, Math.max(range.numHarmonics, Math.floor(MAX_ROWS_BYTES / rowBytes)));
}

/** Gives the address of the row of a drift, in steps. The row least lately asked for makes room. */
function rowCache(
  space: Workspace,
  plane: PowerPlane,
  range: HarmonicRange,
  length: number,
  unit: number,
): (z: number, w: number) => Address {
  const inBins = ({ z, w }: Drift): Drift => ({ z: z * DRIFT_STEPS.z, w: w * DRIFT_STEPS.w });
  const { rowBytes, fill } = plane.rows(space, length, unit, inBins(driftTrials(range).at(-1)!));
  const [rows, capacity] = [new Map<string, Address>(), rowsHeld(range, rowBytes)];
  return (z, w) => {
    const key = `${z} ${w}`;
    let row = rows.get(key);
    if (row === undefined) {
      const [oldest] = rows;
      if (rows.size === capacity) rows.delete(oldest[0]);
      row = oldest && !rows.has(oldest[0]) ? oldest[1] : space.bytes(rowBytes).byteOffset;
      fill(row, inBins({ z, w }));
    }
    rows.delete(key);
    rows.set(key, row);
    return row;
  };
}

function strongest(peaks: Iterable<HarmonicPeak>): HarmonicPeak[] {
  return [...peaks].sort((a, b) => a.logChance - b.logChance).slice(0, MAX_COARSE_PEAKS);
}

/**
 * Local peaks as unlikely as `logChance`, the strongest first, on a grid on which the top harmonic
 * steps by half a bin. Of those at one frequency only the best drift is kept.
 */
export function findCoarsePeaks(
  plane: PowerPlane,
  range: HarmonicRange,
  logChance: number,
): HarmonicPeak[] {
  using space = new Workspace();
  const stages = Array.from({ length: Math.floor(Math.log2(range.numHarmonics)) + 1 }, (_, at) => ({
    numHarmonics: 1 << at,
    threshold: powerForLogChance(logChance, 1 << at),
    rows: space.array(Uint32Array, 1 << at),
    peaks: new Map<number, HarmonicPeak>(),
  }));
  // Every threshold lies among the linear codes, so sums of codes tell which peaks reach it.
  const unit = stages.at(-1)!.threshold / LINEAR_CODES;
  const powersOfCodes = space.hold(
    Float32Array.from({ length: 256 }, (_, code) => unit * powerOfCode(code)),
  );
  const end = Math.min(
    plane.spectrum.length,
    32 * Math.ceil((2 * range.maxBin * range.numHarmonics + 1) / 32),
  );
  const rowOf = rowCache(space, plane, range, end, unit);
  const [sums, found] = [space.bytes(BLOCK_SUMS).byteOffset, space.array(Float64Array, BLOCK_SUMS)];
  for (const steps of driftTrials(range)) {
    for (const { numHarmonics, rows } of stages) {
      for (let order = 1; order <= numHarmonics; order++) {
        const share = (top: number): number =>
          Math.sign(top) * Math.round(Math.abs(top) * order / numHarmonics);
        rows[order - 1] = rowOf(share(steps.z), share(steps.w));
      }
    }
    for (let first = 0; first < end; first += BLOCK_SUMS) {
      const count = Math.min(BLOCK_SUMS, end - first);
      for (const { numHarmonics, threshold, rows, peaks } of stages) {
        // The even harmonics are in the sums from the stage before.
        kernel.addOddHarmonics(sums, first, count, rows.byteOffset, numHarmonics);
        const numFound = kernel.listPeaks(
          sums,
          first,
          count,
          rows.byteOffset,
          numHarmonics,
          Math.round(threshold / unit),
          powersOfCodes.byteOffset,
          found.byteOffset,
        );
        for (let at = 0; at < numFound; at++) {
          const index = found[2 * at], power = found[2 * at + 1], bin = index / (2 * numHarmonics);
          if (bin < range.minBin || bin > range.maxBin) continue;
          if (power <= (peaks.get(index >> 1)?.power ?? 0)) continue;
          const z = steps.z * DRIFT_STEPS.z / numHarmonics,
            w = steps.w * DRIFT_STEPS.w / numHarmonics;
          peaks.set(index >> 1, {
            bin,
            z,
            w,
            numHarmonics,
            power,
            logChance: logChanceOfPower(power, numHarmonics),
          });
        }
      }
    }
  }
  return strongest(stages.flatMap(({ peaks }) => [...peaks.values()]));
}
