import { readInf } from "../../formats/presto/inf.ts";
import { maskedFraction, readMask } from "../../formats/presto/mask.ts";
import {
  fileNamed,
  orSkipped,
  productsOf,
  type RunFolder,
  withoutCopies,
} from "../../runs/run_folders.ts";

export interface RfiSummary {
  available: boolean;
  mask_files: string[];
  /** Masked throughout; channel 0 is the lowest frequency. */
  bad_channels: number[];
  bad_intervals: number[];
  pct_masked: number | null;
  notes: string[];
}

/** The figures are those of the newest mask among the runs. */
export async function summariseRfi(folders: RunFolder[], warnings: string[]): Promise<RfiSummary> {
  const files = await withoutCopies(
    productsOf(folders).filter(({ name }) => name.endsWith(".mask")),
  );
  const summary: RfiSummary = {
    available: false,
    mask_files: [],
    bad_channels: [],
    bad_intervals: [],
    pct_masked: null,
    notes: [],
  };
  for (const file of files) {
    const mask = await orSkipped(file.relativePath, warnings, () => readMask(file.path));
    if (!mask) continue;
    const infFile = fileNamed(file.folder, file.name.replace(/mask$/, "inf"));
    const inf = infFile && await readInf(infFile.path).catch(() => null);
    const numSamples = inf?.numSamples ?? mask.intervals.length * mask.intervalSamples;
    summary.available = true;
    summary.mask_files.push(file.relativePath);
    summary.bad_channels = [...mask.zappedChannels.toSorted()];
    summary.bad_intervals = [...mask.zappedIntervals.toSorted()];
    summary.pct_masked = Number((100 * maskedFraction(mask, numSamples)).toFixed(3));
  }
  if (summary.mask_files.length > 1) {
    summary.notes.push(`The figures are those of the newest mask, ${summary.mask_files.at(-1)}.`);
  }
  return summary;
}
