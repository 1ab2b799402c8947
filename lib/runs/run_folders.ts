import { basename, join, posix } from "path";
import { z } from "zod";
import { CodedError, invalidArgument, listSome, quote } from "../errors.ts";
import { ifFound, listEntries, readJson, statPlainFile } from "../files.ts";
import { sha256OfFile } from "../hashing.ts";
import { listsCandidates, type Manifest, manifestSchema } from "./manifest.ts";
import { splitRelativePath } from "./path_guard.ts";
import { isRunId } from "./run_id.ts";
import { noSuchRun, type RunStore } from "./store.ts";

/** Folders of a run that hold its work in progress, not its results. */
const WORKING_FOLDERS = ["scratch", "batches"];

const folderResultSchema = z.object({
  failed: z.array(z.object({ input_file: z.string() })).default([]),
});

export interface RunFile {
  name: string;
  /** From the runs folder, with `/`. */
  relativePath: string;
  path: string;
}

/** A run, or a folder of loose products, that a report is made from. */
export interface RunFolder {
  /** Its folder's path from the runs folder: for a run, the run id. */
  id: string;
  manifest: Manifest | null;
  files: RunFile[];
}

export type Product = RunFile & { folder: RunFolder };

interface Selection {
  run_ids?: string[];
  workdir?: string;
}

async function isPlainFolder(path: string): Promise<boolean> {
  const info = await ifFound(Deno.lstat(path));
  return info?.isDirectory === true && await Deno.realPath(path) === path;
}

function fileAt(store: RunStore, relativePath: string): RunFile {
  return { name: basename(relativePath), relativePath, path: join(store.runsDir, relativePath) };
}

function linkWarning(relativePath: string): string {
  return `Skipped ${relativePath}: it is a symlink, and those are not followed.`;
}

/** Regular files at any depth. */
async function listFiles(
  store: RunStore,
  folder: string,
  skipped: string[],
  warnings: string[],
): Promise<RunFile[]> {
  const lists: RunFile[][] = [];
  for (const entry of await listEntries(join(store.runsDir, folder))) {
    if (skipped.includes(entry.name)) continue;
    const route = posix.join(folder, entry.name);
    if (entry.isSymlink) warnings.push(linkWarning(route));
    else if (entry.isFile) lists.push([fileAt(store, route)]);
    else if (entry.isDirectory) lists.push(await listFiles(store, route, [], warnings));
  }
  return lists.flat();
}

export async function readFolder(
  store: RunStore,
  id: string,
  manifest: Manifest | null,
  warnings: string[] = [],
): Promise<RunFolder> {
  // All else in a search's folder is checkpoints, which its candidates sum up.
  const folder = manifest && listsCandidates(manifest) ? `${id}/artifacts` : id;
  const isPlain = await isPlainFolder(join(store.runsDir, folder));
  const files = isPlain ? await listFiles(store, folder, WORKING_FOLDERS, warnings) : [];
  return { id, manifest, files };
}

async function foldersUnder(store: RunStore, id: string, warnings: string[]): Promise<RunFolder[]> {
  const folder = join(store.runsDir, id);
  const manifestPath = join(folder, "manifest.json");
  const hasManifest = await statPlainFile(manifestPath) !== null;
  if (hasManifest || isRunId(id)) {
    const manifest = isRunId(id)
      ? await store.readIfWhole(id)
      : manifestSchema.safeParse(await readJson(manifestPath)).data ?? null;
    if (!manifest) warnings.push(`${id} has no readable manifest, so its provenance is unknown.`);
    return [await readFolder(store, id, manifest, warnings)];
  }
  const loose: RunFolder = { id, manifest: null, files: [] };
  const nested: RunFolder[] = [];
  for (const { name, isFile, isDirectory, isSymlink } of await listEntries(folder)) {
    if (isSymlink) warnings.push(linkWarning(`${id}/${name}`));
    else if (isFile) loose.files.push(fileAt(store, `${id}/${name}`));
    else if (isDirectory) nested.push(...await foldersUnder(store, `${id}/${name}`, warnings));
  }
  return [loose, ...nested];
}

async function workdirId(store: RunStore, workdir: string): Promise<string> {
  const segments = splitRelativePath(workdir.trim().replace(/(?<=.)[/\\]$/, ""));
  if (!await isPlainFolder(join(store.runsDir, ...segments))) {
    const remedy = "Name a folder inside the runs folder, reached through no symlink.";
    throw new CodedError("FILE_NOT_FOUND", `there is no folder ${quote(workdir)} in runs/`, remedy);
  }
  return segments.join("/").replace(/^([^/]+)\/artifacts$/, (all, id) => isRunId(id) ? id : all);
}

/** A run of search_folder stands for the searches that it has finished. */
export async function withSearchesOfFolders(
  store: RunStore,
  runIds: string[],
  warnings: string[],
): Promise<string[]> {
  const lists = await Array.fromAsync(runIds, async (runId) => {
    const manifest = await store.readIfWhole(runId);
    if (manifest?.tool !== "search_folder") return runId;
    if (manifest.status !== "SUCCESS") warnings.push(`${runId} has not searched its whole folder.`);
    const { failed } = folderResultSchema.parse(manifest.result ?? {});
    if (failed.length > 0) {
      const files = listSome(failed.map(({ input_file }) => input_file));
      warnings.push(`${runId} could not search ${files}: see failed in its result.`);
    }
    return manifest.parent_runs;
  });
  return lists.flat();
}

/** Sorted by folder, and each once. */
export async function findFolders(
  store: RunStore,
  { run_ids = [], workdir }: Selection,
  warnings: string[],
): Promise<RunFolder[]> {
  if (run_ids.length === 0 && !workdir) {
    throw invalidArgument("no runs were named", "Give run_ids (see presto_list_runs) or workdir.");
  }
  for (const runId of run_ids) {
    if (!await isPlainFolder(store.path(runId))) throw noSuchRun(runId);
  }
  const ids = new Set([
    ...await withSearchesOfFolders(store, run_ids, warnings),
    ...workdir ? [await workdirId(store, workdir)] : [],
  ]);
  const folders: RunFolder[] = [];
  for (const id of [...ids].sort()) folders.push(...await foldersUnder(store, id, warnings));
  return folders;
}

export function productsOf(folders: RunFolder[]): Product[] {
  return folders.flatMap((folder) => folder.files.map((file) => ({ ...file, folder })));
}

export function fileNamed(folder: RunFolder, name: string): RunFile | undefined {
  return folder.files.find((file) => file.name === name);
}

/** What `read` gives; null, with a warning that names `what`, if it throws. */
export async function orSkipped<T>(
  what: string,
  warnings: string[],
  read: () => Promise<T>,
): Promise<T | null> {
  try {
    return await read();
  } catch (error) {
    const cause = error instanceof CodedError ? error.problem : String(error);
    warnings.push(`Skipped ${what}: ${cause}.`);
    return null;
  }
}

/** Of files with equal content, such as the copies that runs stage, only the first. */
export async function withoutCopies<T extends { path: string }>(files: T[]): Promise<T[]> {
  const firsts = new Map<string, T>();
  for (const file of files) {
    // A file that cannot be read stays, so that its reader says why.
    const digest = await sha256OfFile(file.path).catch(() => file.path);
    if (!firsts.has(digest)) firsts.set(digest, file);
  }
  return [...firsts.values()];
}
