import { join } from "path";
import type { Settings } from "../../config/settings.ts";
import { CodedError, quote } from "../../errors.ts";
import { ifFound, isInside } from "../../files.ts";
import { RAW_SUFFIXES } from "../../formats/raw/formats.ts";
import { scanDataFolder } from "../../runs/data_files.ts";
import { splitRelativePath } from "../../runs/path_guard.ts";

/** A packed one cannot be searched, and must be seen to fail. */
export const OBSERVATION_SUFFIX = new RegExp(
  `\\.(${RAW_SUFFIXES.join("|")}|dat)(\\.(gz|bz2|xz|zst|zip))?$`,
  "i",
);

/** Paths as tools take them, at any depth. A file that has several names is taken once. */
export async function listObservations(
  settings: Settings,
  folder: string,
  only: string[] | undefined,
  warnings: string[],
): Promise<string[]> {
  const bare = folder.trim().replace(/^\.[/\\]|(?<=.)[/\\]$/g, "") || ".";
  const route = bare === "." ? "" : splitRelativePath(bare).join("/");
  if (only?.length) return [...new Set(only)].map((name) => route ? `${route}/${name}` : name);
  const remedy = "Name a folder in the data folder; presto_list_data_files shows what is there.";
  const real = await ifFound(Deno.realPath(join(settings.dataDir, route)));
  const isAllowed = real &&
    [settings.dataDir, ...settings.linkedDataDirs].some((root) => isInside(root, real));
  if (!isAllowed || !(await Deno.stat(real)).isDirectory) {
    throw new CodedError("FILE_NOT_FOUND", `there is no folder ${quote(folder)}`, remedy);
  }
  const found = await scanDataFolder(settings, false, warnings, {
    prefix: route && `${route}/`,
    real,
  });
  const byRealPath = new Map<string, string>();
  for (const name of found.filter((one) => OBSERVATION_SUFFIX.test(one))) {
    const path = join(settings.dataDir, name);
    const target = await ifFound(Deno.realPath(path)) ?? path;
    if (target === path || !byRealPath.has(target)) byRealPath.set(target, name);
  }
  if (byRealPath.size > 0) return [...byRealPath.values()].sort();
  const problem = `${quote(folder)} holds no filterbank, PSRFITS or .dat file`;
  throw new CodedError("FILE_NOT_FOUND", problem, [...warnings, remedy]);
}
