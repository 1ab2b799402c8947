import { createHash } from "node:crypto";
import { join } from "path";

export const HASHED_CHUNK_BYTES = 2 ** 20;

export function sha256(content: Uint8Array | string): string {
  return createHash("sha256").update(content).digest("hex");
}

export async function sha256OfFile(path: string, signal?: AbortSignal): Promise<string> {
  using file = await Deno.open(path);
  const hash = createHash("sha256");
  const chunk = new Uint8Array(Math.min(HASHED_CHUNK_BYTES, (await file.stat()).size + 1));
  for (let count; (count = await file.read(chunk)) !== null;) {
    signal?.throwIfAborted();
    hash.update(chunk.subarray(0, count));
  }
  return hash.digest("hex");
}

/** Of files in a folder, as `sha256sum -c` reads them. */
export async function checksumList(folder: string, paths: string[]): Promise<string> {
  const line = async (path: string): Promise<string> =>
    `${await sha256OfFile(join(folder, path))}  ${path.replace(/[\r\n]/g, "?")}\n`;
  return (await Array.fromAsync(paths, line)).join("");
}
