import { formatSexagesimal, type SkyPosition } from "../../lib/formats/sky.ts";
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

/** Without the digits that only rounding made. */
export function tidy(value: number, digits = 13): number {
  return Number(value.toPrecision(digits));
}

export function positionFields(position: SkyPosition | null): Fields {
  return {
    ra: position && formatSexagesimal(position.raDeg / 15),
    dec: position && formatSexagesimal(position.decDeg),
  };
}

export function frameName(isBarycentric: boolean): string {
  return isBarycentric ? "barycentric" : "topocentric";
}
