import { endsWithSyntheticMark } from "../../lib/formats/synthetic.ts";
import type { InputFile, PathGuard } from "../../lib/runs/path_guard.ts";
import type { Call } from "../define.ts";

/** How many of a file's candidates, events or lines are shown. */
export const LISTED = 10;

export interface Inspection {
  file: InputFile;
  /** For the files beside it. */
  guard: PathGuard;
  warnings: string[];
}

export type Fields = Record<string, unknown>;

/** By its run's record, or by the mark that a copied fold keeps. A source name can also tell. */
export async function isMarkedSynthetic(
  file: InputFile,
  { store, warnings }: Call,
): Promise<boolean> {
  const manifest = file.runId ? await store.readIfWhole(file.runId, warnings) : null;
  return manifest?.synthetic || await endsWithSyntheticMark(file.path);
}
