import { CodedError, quote } from "../errors.ts";
import { type AccelFile, readAccel } from "../formats/presto/accel.ts";
import { formatInf, type Inf } from "../formats/presto/inf.ts";
import type { InputFile, PathGuard } from "../runs/path_guard.ts";

export interface AccelInput extends AccelFile {
  /** The text table. */
  file: InputFile;
}

/** Takes the text table or either of its side files, since results name all three. */
export async function openAccel(given: InputFile, guard: PathGuard): Promise<AccelInput> {
  const tableName = (name: string): string => name.replace(/\.(cand|txtcand)$/, "");
  const file = tableName(given.name) === given.name ? given : await guard.sibling(given, tableName);
  if (!file) {
    throw new CodedError(
      "SIDE_FILE_MISSING",
      `${quote(given.given)} has no table ${quote(tableName(given.name))} beside it`,
      "Leave it out if that search found nothing; otherwise put the two in one folder.",
    );
  }
  const candFile = await guard.sibling(file, (name) => `${name}.cand`);
  return { file, ...await readAccel(file.path, candFile?.path) };
}

/** What accelsearch appends to a stem. It rounds zmax and wmax up to its steps. */
export function accelSuffix(zmax: number, wmax = 0): string {
  const jerk = wmax > 0 ? `_JERK_${20 * Math.ceil(wmax / 20)}` : "";
  return `_ACCEL_${2 * Math.ceil(zmax / 2)}${jerk}`;
}

/** PRESTO writes no table when it finds nothing; sifting should still know the DM was searched. */
export function emptyAccelTable(inf: Inf): string {
  return `Cand  Sigma  Power\n------------------\n\n${formatInf(inf)}`;
}
