import { readInf } from "../formats/presto/inf.ts";
import { type Mask, readMask } from "../formats/presto/mask.ts";
import { readRfiStats, type RfiStats } from "../formats/presto/rfi_stats.ts";
import type { InputFile, PathGuard } from "../runs/path_guard.ts";
import { findSideFile } from "./series.ts";
import type { RisingBand } from "../formats/presto/rising_band.ts";

export interface MaskFile {
  file: InputFile;
  mask: Mask;
}

/** A .stats file, with what lies beside it: it holds no frequencies of its own. */
export interface StatsInput {
  file: InputFile;
  stats: RfiStats;
  ownMask: MaskFile | null;
  band: RisingBand | null;
}

export async function openMaskAlone(file: InputFile): Promise<MaskFile> {
  return { file, mask: await readMask(file.path) };
}

export async function openStats(file: InputFile, guard: PathGuard): Promise<StatsInput> {
  const stats = await readRfiStats(file.path);
  const maskFile = await findSideFile(file, "mask", guard);
  const ownMask = maskFile && await openMaskAlone(maskFile);
  const infFile = ownMask ? null : await findSideFile(file, "inf", guard);
  const band = ownMask?.mask ?? (infFile && (await readInf(infFile.path)).radio);
  return { file, stats, ownMask, band: band?.numChannels === stats.numChannels ? band : null };
}
