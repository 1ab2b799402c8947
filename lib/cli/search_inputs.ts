import { join, resolve } from "path";
import type { Settings } from "../config/settings.ts";
import { CodedError, quote, toCodedError } from "../errors.ts";
import { ifFound, isInside } from "../files.ts";
import { isRunId } from "../runs/run_id.ts";
import { OBSERVATION_SUFFIX } from "../search/folder/observations.ts";

export interface Found {
  /** Host paths; a run's product stays as it was given. */
  paths: string[];
  /** What may hold observations and could not be looked into. */
  failures: { input_file: string; error: string }[];
}

export function isProduct(given: string): boolean {
  return isRunId(given.split(/[/\\]/)[0]);
}

/** A path as typed at a terminal: from the working folder, or else from the data folder. */
export async function locate(given: string, dataDir: string): Promise<string> {
  if (isProduct(given)) return given;
  for (const path of [resolve(given), resolve(dataDir, given)]) {
    if (await ifFound(Deno.lstat(path))) return path;
  }
  const remedy = `Give a path from here, or from the data folder ${dataDir}.`;
  throw new CodedError("FILE_NOT_FOUND", `there is no file or folder ${quote(given)}`, remedy);
}

async function followLinks(path: string): Promise<string> {
  try {
    return await Deno.realPath(path);
  } catch (error) {
    if (error instanceof Deno.errors.PermissionDenied) throw error;
    const problem = `the symlink to ${quote(await Deno.readLink(path))} is broken`;
    throw new CodedError("FILE_NOT_FOUND", problem, "Mount its disk, or remove the link.");
  }
}

/** Finds observations through symlinks too. A file that has several names is taken once. */
class Walk implements Found {
  readonly paths: string[] = [];
  readonly failures: Found["failures"] = [];
  readonly #seen = new Set<string>();
  readonly #links: (() => Promise<void>)[] = [];

  constructor(private readonly resultFolders: string[]) {}

  /** `parent` is the real folder in which it was met; absent for what the user named. */
  async visit(path: string, parent?: string): Promise<void> {
    try {
      const real = await followLinks(path);
      if (this.#seen.has(real)) return;
      if (parent && (isInside(real, parent) || this.resultFolders.includes(real))) return;
      const { isDirectory } = await Deno.stat(real);
      if (!isDirectory && parent && !OBSERVATION_SUFFIX.test(path)) return;
      this.#seen.add(real);
      if (isDirectory) await this.#visitEntries(path, real);
      else this.paths.push(path);
    } catch (error) {
      this.failures.push({ input_file: path, error: toCodedError(error).message });
    }
  }

  async #visitEntries(folder: string, real: string): Promise<void> {
    const entries = await Array.fromAsync(Deno.readDir(folder));
    for (const { name, isSymlink } of entries.sort((a, b) => a.name < b.name ? -1 : 1)) {
      if (name.startsWith(".")) continue;
      const visit = (): Promise<void> => this.visit(join(folder, name), real);
      if (isSymlink) this.#links.push(visit);
      else await visit();
    }
  }

  /** Links come last, so that a file goes by its own name where it can. */
  async visitLinks(): Promise<void> {
    for (const visit of this.#links) await visit();
  }
}

/** The observations that files and folders stand for. Each name must give at least one. */
export async function findObservations(names: string[], settings: Settings): Promise<Found> {
  const byRealPath = new Map<string, string>();
  const failures: Found["failures"] = [];
  for (const name of names) {
    if (isProduct(name)) {
      byRealPath.set(name, name);
      continue;
    }
    const walk = new Walk([settings.runsDir, settings.outputsDir, settings.logsDir]);
    await walk.visit(await locate(name, settings.dataDir));
    await walk.visitLinks();
    if (walk.paths.length + walk.failures.length === 0) {
      const error = new CodedError(
        "FILE_NOT_FOUND",
        `${quote(name)} holds no observation`,
        "Name the files themselves.",
      );
      failures.push({ input_file: name, error: error.message });
    }
    failures.push(...walk.failures);
    for (const path of walk.paths.sort()) {
      const real = await Deno.realPath(path);
      if (!byRealPath.has(real)) byRealPath.set(real, path);
    }
  }
  return { paths: [...byRealPath.values()], failures };
}
