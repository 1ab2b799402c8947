import { CodedError, quote } from "../errors.ts";
import { type Mask, maskedFraction, readMask } from "../formats/presto/mask.ts";
import { bottomChannelMhz, durationS } from "../observation/observation.ts";
import { readRfiStats, type RfiStats, statsBytes } from "../formats/presto/rfi_stats.ts";
import { badFile } from "../formats/text.ts";
import type { InputFile, PathGuard } from "../runs/path_guard.ts";
import type { Run } from "../runs/run.ts";
import { SECONDS_PER_DAY } from "../signal/constants.ts";
import { findSideFile, requireSideFile } from "./series.ts";
import type { Recording } from "../formats/recording.ts";
import { mjdOf } from "../observation/epoch.ts";
import { readInf } from "../formats/presto/inf.ts";
import type { RisingBand } from "../formats/presto/rising_band.ts";

const HEAVY_MASK_FRACTION = 0.5;

export interface MaskInput {
  file: InputFile;
  /** PRESTO takes the values that replace masked data from it. */
  statsFile: InputFile;
  mask: Mask;
}

export async function openMask(file: InputFile, guard: PathGuard): Promise<MaskInput> {
  const mask = await readMask(file.path);
  const statsFile = await requireSideFile(file, "stats", guard);
  if (statsFile.sizeBytes === statsBytes(mask.numChannels, mask.intervals.length)) {
    return { file, mask, statsFile };
  }
  const remedy = "Put the two files of one presto_rfifind run in one folder.";
  throw badFile(statsFile.name, `is cut, or is not that of ${quote(file.name)}`, remedy);
}

function findMismatch(mask: Mask, observation: Recording): string | null {
  const { numChannels, channelWidthMhz } = observation;
  const startMjd = mjdOf(observation.start);
  const coveredS = mask.intervals.length * mask.intervalS;
  if (mask.numChannels !== numChannels) {
    return `has ${mask.numChannels} channels, the data ${numChannels}`;
  }
  if (Math.abs(mask.lowChannelMhz - bottomChannelMhz(observation)) > channelWidthMhz / 2) {
    return `starts at ${mask.lowChannelMhz} MHz, the data at ${bottomChannelMhz(observation)} MHz`;
  }
  if (Math.abs(mask.startMjd - startMjd) * SECONDS_PER_DAY > 1) {
    return `starts at MJD ${mask.startMjd}, the data at ${startMjd}`;
  }
  if (coveredS + mask.intervalS < durationS(observation)) {
    return `covers ${coveredS.toFixed(1)} s of the data's ${durationS(observation).toFixed(1)} s`;
  }
  return null;
}

/** PRESTO takes a mask that is too short, or of another band, in silence. */
export function requireMaskFits(input: MaskInput | undefined, observation: Recording): void {
  const mismatch = input && findMismatch(input.mask, observation);
  if (!mismatch) return;
  const remedy = "Make the mask from this same file with presto_rfifind.";
  throw new CodedError("MASK_MISMATCH", `the mask ${quote(input.file.name)} ${mismatch}`, remedy);
}

export function warnIfHeavy(run: Run, mask: Mask, observation: Recording): void {
  const fraction = maskedFraction(mask, observation.numSamples);
  if (fraction < HEAVY_MASK_FRACTION) return;
  run.warn(
    `The mask takes ${Math.round(100 * fraction)}% of the data. ` +
      "A very bright pulsar can be masked as interference: also try without it.",
  );
}

/** Gives the flags that apply the mask; none without one. */
export function stageMask(
  run: Run,
  input: MaskInput | undefined,
  observation: Recording,
): string[] {
  if (!input) return [];
  warnIfHeavy(run, input.mask, observation);
  run.files.link(input.statsFile.path, "given-mask.stats");
  return ["-mask", run.files.link(input.file.path, "given-mask.mask")];
}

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
