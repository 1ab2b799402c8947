import { join, posix } from "path";
import { isInside } from "../files.ts";

/** Each try costs a look at the disk. */
const MAX_TAIL_SEGMENTS = 8;

async function* inOtherCase(root: string, path: string): AsyncGenerator<string> {
  const { dir, base } = posix.parse(path);
  const folder = join(root, dir);
  if (!isInside(root, folder)) return;
  const entries = await Array.fromAsync(Deno.readDir(folder)).catch(() => []);
  for (const { name } of entries) {
    if (name.toLowerCase() === base.toLowerCase()) yield posix.join(dir, name);
  }
}

/** What a refused path may have stood for: without the folders before it, or in another case. */
export async function* otherSpellings(given: string, dataDir: string): AsyncGenerator<string> {
  const path = posix.normalize(given.trim().replaceAll("\\", "/"));
  const segments = path.split("/").slice(-MAX_TAIL_SEGMENTS);
  for (const at of segments.keys()) yield segments.slice(at).join("/");
  yield* inOtherCase(dataDir, path);
}
