import { isDeepStrictEqual } from "node:util";
import { dirname, join, relative, resolve } from "path";
import { CodedError, quote } from "../errors.ts";
import { ifFound, isInside } from "../files.ts";
import type { Manifest } from "../runs/manifest.ts";
import { isSameInput } from "../search/resume.ts";
import { isRunId } from "../runs/run_id.ts";

const OBSERVATION_SUFFIX = /\.(fil|fb|fits?|sf|psrfits|dat)$/i;

async function expand(path: string): Promise<string[]> {
  if (!(await Deno.stat(path)).isDirectory) return [path];
  const entries = (await Array.fromAsync(Deno.readDir(path))).filter(({ name }) =>
    !name.startsWith(".")
  );
  const wanted = entries.filter(({ name, isDirectory }) =>
    isDirectory || OBSERVATION_SUFFIX.test(name)
  );
  return (await Promise.all(
    wanted.map(({ name }) => name).sort().map((name) => {
      const inner = join(path, name);
      return OBSERVATION_SUFFIX.test(name) ? [inner] : expand(inner);
    }),
  )).flat();
}

/** A path as typed at a terminal: from the working folder, or else from the data folder. */
export async function locate(given: string, dataDir: string): Promise<string> {
  for (const path of [resolve(given), resolve(dataDir, given)]) {
    if (await ifFound(Deno.stat(path))) return path;
  }
  const remedy = `Give a path from here, or from the data folder ${dataDir}.`;
  throw new CodedError("FILE_NOT_FOUND", `there is no file or folder ${quote(given)}`, remedy);
}

export function isProduct(given: string): boolean {
  return isRunId(given.split(/[/\\]/)[0]);
}

/** Host paths of the observations that the names stand for; a run's product stays as it is. */
export async function findObservations(names: string[], dataDir: string): Promise<string[]> {
  const found = await Promise.all(
    names.map(async (name) => isProduct(name) ? [name] : await expand(await locate(name, dataDir))),
  );
  if (found.flat().length > 0) return [...new Set(found.flat())];
  throw new CodedError(
    "FILE_NOT_FOUND",
    `${quote(names[0])} holds no observation`,
    "Name the files themselves.",
  );
}

/** The data folder if it holds all the paths; otherwise the innermost folder that does. */
export function rootFor(paths: string[], dataDir: string): string {
  const hostPaths = paths.filter((path) => !isProduct(path));
  const holdsAll = (folder: string): boolean => hostPaths.every((path) => isInside(folder, path));
  if (holdsAll(dataDir)) return dataDir;
  let root = dirname(hostPaths[0]);
  while (!holdsAll(root) && dirname(root) !== root) root = dirname(root);
  return root;
}

export function toolPath(path: string, root: string): string {
  return isProduct(path) ? path : relative(root, path);
}

/** The newest search of this very file with these very options, if there is one. */
export async function findEarlier(
  searches: Manifest[],
  realPath: string,
  args: Record<string, unknown>,
): Promise<Manifest | null> {
  const options = (all: Record<string, unknown>): unknown =>
    JSON.parse(JSON.stringify({ ...all, input_file: undefined }));
  for (const manifest of searches) {
    if (
      manifest.input_files[0]?.path !== realPath ||
      !isDeepStrictEqual(options(manifest.arguments ?? {}), options(args))
    ) continue;
    if ((await Promise.all(manifest.input_files.map(isSameInput))).every(Boolean)) return manifest;
  }
  return null;
}
