// Files named at a terminal may lie anywhere, and tools take only paths in the data folder. So a
// command's own server gets a data folder that holds them.
import { delimiter, dirname, join, relative } from "path";
import { z } from "zod";
import type { Environment } from "../config/child_environment.ts";
import type { Settings } from "../config/settings.ts";
import { ifFound, isInside } from "../files.ts";
import type { Manifest } from "../runs/manifest.ts";
import { isProduct, locate } from "./search_inputs.ts";
import { usageError } from "./terminal.ts";

const sideFilesSchema = z.object({
  more_input_files: z.array(z.string()),
  mask_file: z.string(),
  zaplist_file: z.string(),
  par_files: z.array(z.string()),
}).partial();

export type Args = Record<string, unknown>;

export interface Placement {
  env: Environment;
  searches: { args: Args; realPath?: string }[];
}

/** The data folder if it holds all the paths; otherwise the innermost folder that does. */
function rootFor(paths: string[], dataDir: string): string {
  const holdsAll = (folder: string): boolean => paths.every((path) => isInside(folder, path));
  if (holdsAll(dataDir)) return dataDir;
  let root = dirname(paths[0]);
  while (!holdsAll(root) && dirname(root) !== root) root = dirname(root);
  if (holdsAll(root)) return root;
  throw usageError("the files lie on several drives: search those of each drive by themselves");
}

/** In the user's own data folder, links lead only where the settings allow, as for a client. */
function environmentFor(root: string, realPaths: string[], settings: Settings): Environment {
  if (root === settings.dataDir) return {};
  const linked = new Set([...settings.linkedDataDirs, ...realPaths.map((path) => dirname(path))]);
  return { PRESTO_DATA_DIR: root, PRESTO_LINKED_DATA_DIRS: [...linked].join(delimiter) };
}

/** One search of each path, all with the same further arguments. */
export async function placeSearches(
  paths: string[],
  args: Args,
  settings: Settings,
): Promise<Placement> {
  const sideFiles = sideFilesSchema.parse(args);
  const sidePaths = new Map<string, string>();
  for (const name of Object.values(sideFiles).flat()) {
    sidePaths.set(name, await locate(name, settings.dataDir));
  }
  const hostPaths = [...paths, ...sidePaths.values()].filter((path) => !isProduct(path));
  const root = rootFor(hostPaths, settings.dataDir);
  const toolPath = (path: string): string => isProduct(path) ? path : relative(root, path);
  const realPath = async (path: string): Promise<string> =>
    isProduct(path) ? join(settings.runsDir, path) : await ifFound(Deno.realPath(path)) ?? path;

  const placed = { ...args };
  for (const [parameter, given] of Object.entries(sideFiles)) {
    const place = (name: string): string => toolPath(sidePaths.get(name)!);
    placed[parameter] = Array.isArray(given) ? given.map(place) : place(given);
  }
  return {
    env: environmentFor(root, await Promise.all(hostPaths.map(realPath)), settings),
    searches: await Promise.all(paths.map(async (path) => (
      { args: { ...placed, input_file: toolPath(path) }, realPath: await realPath(path) }
    ))),
  };
}

/** The folders under which an earlier run's arguments name the files that it read. */
export async function environmentOfRun(
  { input_files }: Manifest,
  settings: Settings,
): Promise<Environment> {
  const inputs = input_files.filter(({ given }) => !isProduct(given));
  if (inputs.length === 0) return {};
  const [{ given, path }] = inputs;
  const roots = [settings.dataDir, Deno.cwd()];
  if (path.endsWith(join("/", given))) roots.splice(1, 0, path.slice(0, -given.length));
  for (const root of roots) {
    if (await ifFound(Deno.realPath(join(root, given))) !== path) continue;
    return environmentFor(root, inputs.map((input) => input.path), settings);
  }
  return {};
}
