import { Buffer } from "node:buffer";
import { createReadStream } from "node:fs";
import { createGunzip } from "node:zlib";
import { readHead } from "../files.ts";

export function isGzip(head: Uint8Array): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

/** The name by which a file's kind and its side files are told, compressed or not. */
export function plainName(name: string): string {
  return name.replace(/\.gz$/i, "");
}

/** The first `length` bytes of a file's content, unpacked if need be; null if it will not unpack. */
export async function readContent(path: string, length: number): Promise<Uint8Array | null> {
  if (!isGzip(await readHead(path, 2))) {
    return await readHead(path, Math.min(length, (await Deno.stat(path)).size));
  }
  // Unlike DecompressionStream, zlib reads on through files that were joined with cat.
  const [packed, unpacked] = [createReadStream(path), createGunzip()];
  packed.on("error", (error) => unpacked.destroy(error));
  const pieces: Uint8Array[] = [];
  let total = 0;
  try {
    for await (const piece of packed.pipe(unpacked)) {
      pieces.push(piece);
      total += piece.length;
      if (total >= length) break;
    }
  } catch {
    return null;
  } finally {
    packed.destroy();
  }
  return new Uint8Array(Buffer.concat(pieces, Math.min(total, length)));
}
