import type { InputFile, PathGuard } from "../../lib/runs/path_guard.ts";

/** How many of a file's candidates, events or lines are shown. */
export const LISTED = 10;

export interface Inspection {
  file: InputFile;
  /** For the files beside it. */
  guard: PathGuard;
  warnings: string[];
}

export type Fields = Record<string, unknown>;

export function frameName(isBarycentric: boolean): string {
  return isBarycentric ? "barycentric" : "topocentric";
}
