import { isAbsolute, join, relative, sep } from "path";

/** Null in place of a file that is not there; every other failure is thrown. */
export async function ifFound<T>(operation: Promise<T>): Promise<T | null> {
  try {
    return await operation;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) {
      return null;
    }
    throw error;
  }
}

/** Readers see the old content or the new, never a part, even if the process is killed. */
export async function writeAtomically(path: string, content: string | Uint8Array): Promise<void> {
  const temporary = `${path}.${crypto.randomUUID().slice(0, 8)}.tmp`;
  try {
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    await Deno.writeFile(temporary, bytes);
    await Deno.rename(temporary, path);
  } catch (error) {
    await ifFound(Deno.remove(temporary));
    throw error;
  }
}

/** Removes what `writeAtomically` had begun in a folder when its process was killed. */
export async function removeHalfWritten(folder: string): Promise<void> {
  for (const name of await listPlainFiles(folder)) {
    if (/\.[\da-f]{8}\.tmp$/.test(name)) await removeTree(join(folder, name));
  }
}

export function writeJson(path: string, value: unknown): Promise<void> {
  return writeAtomically(path, `${JSON.stringify(value, null, 2)}\n`);
}

/** Undefined for what is not JSON, which no schema takes. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Undefined when the file is absent or is not JSON, which callers treat alike. */
export async function readJson(path: string): Promise<unknown> {
  return parseJson(await ifFound(Deno.readTextFile(path)) ?? "");
}

export async function removeTree(path: string): Promise<void> {
  await ifFound(Deno.remove(path, { recursive: true }));
}

export async function writeAll(
  writer: { write(bytes: Uint8Array): Promise<number> },
  bytes: Uint8Array,
): Promise<void> {
  for (let done = 0; done < bytes.length;) done += await writer.write(bytes.subarray(done));
}

/** Up to `length` bytes from `offset`; fewer only where the file ends. */
export async function readAt(
  file: Deno.FsFile,
  offset: number,
  length: number,
): Promise<Uint8Array> {
  const bytes = new Uint8Array(length);
  await file.seek(offset, Deno.SeekMode.Start);
  let filled = 0;
  while (filled < length) {
    const count = await file.read(bytes.subarray(filled));
    if (count === null) break;
    filled += count;
  }
  return bytes.subarray(0, filled);
}

/** For Workers, which may block. Gives how many bytes were filled: all, unless the file ends. */
export function readIntoSync(file: Deno.FsFile, offset: number, bytes: Uint8Array): number {
  file.seekSync(offset, Deno.SeekMode.Start);
  let filled = 0;
  while (filled < bytes.length) {
    const count = file.readSync(bytes.subarray(filled));
    if (count === null) break;
    filled += count;
  }
  return filled;
}

export function writeAtSync(file: Deno.FsFile, offset: number, bytes: Uint8Array): void {
  file.seekSync(offset, Deno.SeekMode.Start);
  for (let done = 0; done < bytes.length;) done += file.writeSync(bytes.subarray(done));
}

export async function readHead(path: string, length: number): Promise<Uint8Array> {
  using file = await Deno.open(path);
  return await readAt(file, 0, length);
}

/** Differs once a file is replaced or written again, even if its size and time are put back. */
export function identityOf({ ino, ctime }: Deno.FileInfo): string {
  return `${ino}:${ctime?.getTime()}`;
}

/** Deno gives the time of change in whole seconds, so until one has passed a write can go unseen. */
export function wasSettledAt({ ctime }: Deno.FileInfo, timeMs: number): boolean {
  return timeMs - (ctime?.getTime() ?? 0) > 1100;
}

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** The file's facts if it is a regular file reached through no symlink; `path` must be real. */
export async function statPlainFile(path: string): Promise<Deno.FileInfo | null> {
  const info = await ifFound(Deno.lstat(path));
  return info?.isFile && await Deno.realPath(path) === path ? info : null;
}

export async function isFolder(path: string): Promise<boolean> {
  return (await ifFound(Deno.stat(path)))?.isDirectory ?? false;
}

/** Sorted by name; none if the folder is absent. */
export async function listEntries(folder: string): Promise<Deno.DirEntry[]> {
  const entries = await ifFound(Array.fromAsync(Deno.readDir(folder))) ?? [];
  return entries.sort((a, b) => a.name < b.name ? -1 : 1);
}

/** Sorted names of the regular files directly in a folder; none if the folder is absent. */
export async function listPlainFiles(folder: string): Promise<string[]> {
  if (!(await ifFound(Deno.lstat(folder)))?.isDirectory) return [];
  return (await listEntries(folder)).filter(({ isFile }) => isFile).map(({ name }) => name);
}

/** Regular files at any depth, by their path from the folder with `/`. Links are not followed. */
export async function listFilesUnder(folder: string, prefix = ""): Promise<string[]> {
  const paths = [];
  for (const { name, isFile, isDirectory } of await listEntries(join(folder, prefix))) {
    if (isFile) paths.push(prefix + name);
    if (isDirectory) paths.push(...await listFilesUnder(folder, `${prefix}${name}/`));
  }
  return paths.sort();
}
