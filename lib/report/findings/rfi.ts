import { readInf } from "../../formats/presto/inf.ts";
import { maskedFraction, readMask } from "../../formats/presto/mask.ts";
import {
  fileNamed,
  orSkipped,
  type Product,
  productsOf,
  type RunFolder,
  withoutCopies,
} from "../../runs/run_folders.ts";
import type { Search } from "./search.ts";

export interface MaskSummary {
  file: string;
  run_id: string;
  /** Masked throughout; channel 0 is the lowest frequency. */
  bad_channels: number[];
  bad_intervals: number[];
  /** The one figure that a report gives for this mask. Of a search it is that of its coverage. */
  pct_masked: number;
}

/** Beside `masks`, the figures are those of the newest. */
export interface RfiSummary extends Pick<MaskSummary, "bad_channels" | "bad_intervals"> {
  available: boolean;
  mask_files: string[];
  pct_masked: number | null;
  notes: string[];
  masks: MaskSummary[];
}

async function summariseMask(file: Product, search?: Search): Promise<MaskSummary> {
  const mask = await readMask(file.path);
  const infFile = fileNamed(file.folder, file.name.replace(/mask$/, "inf"));
  const inf = infFile && await readInf(infFile.path).catch(() => null);
  const numSamples = inf?.numSamples ?? mask.intervals.length * mask.intervalSamples;
  return {
    file: file.relativePath,
    run_id: file.folder.id,
    bad_channels: [...mask.zappedChannels.toSorted()],
    bad_intervals: [...mask.zappedIntervals.toSorted()],
    pct_masked: search?.stored.coverage.pct_masked ??
      Number((100 * maskedFraction(mask, numSamples)).toFixed(3)),
  };
}

export async function summariseRfi(
  folders: RunFolder[],
  searches: Search[],
  warnings: string[],
): Promise<RfiSummary> {
  const searchesByRun = new Map(searches.map((search) => [search.stored.runId, search]));
  const all = productsOf(folders).filter(({ name }) => name.endsWith(".mask"));
  // Single runs stage copies of each other's masks. A search's is its own.
  const distinct = await withoutCopies(all.filter(({ folder }) => !searchesByRun.has(folder.id)));
  const masks: MaskSummary[] = [];
  for (const file of all) {
    const search = searchesByRun.get(file.folder.id);
    if (!search && !distinct.includes(file)) continue;
    const mask = await orSkipped(file.relativePath, warnings, () => summariseMask(file, search));
    if (mask) masks.push(mask);
  }
  const { file, bad_channels = [], bad_intervals = [], pct_masked = null } = masks.at(-1) ?? {};
  return {
    available: masks.length > 0,
    mask_files: masks.map((mask) => mask.file),
    ...{ bad_channels, bad_intervals, pct_masked, masks },
    notes: masks.length > 1 ? [`The figures are those of the newest mask, ${file}.`] : [],
  };
}
