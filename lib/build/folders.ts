import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "path";
import { CHECKOUT_DIR } from "../config/installation.ts";
import { removeTree } from "../files.ts";

export const DIST_DIR: string = join(CHECKOUT_DIR, "dist");

export async function temporaryFolder(): Promise<{ path: string } & AsyncDisposable> {
  const path = await Deno.makeTempDir({ prefix: "presto-mcp-build-" });
  return { path, [Symbol.asyncDispose]: () => removeTree(path) };
}

/** Sorted, relative to the folder, with forward slashes. */
export function filesUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, "/"))
    .sort();
}

export function sha256(content: Uint8Array | string): string {
  return createHash("sha256").update(content).digest("hex");
}

/** What `sha256sum -c` reads. */
export function checksumList(folder: string, names: string[]): string {
  return names.map((name) => `${sha256(Deno.readFileSync(join(folder, name)))}  ${name}\n`)
    .join("");
}

/** Writes FILE.sha256 beside a file. */
export async function writeChecksum(file: string): Promise<void> {
  await Deno.writeTextFile(`${file}.sha256`, checksumList(dirname(file), [basename(file)]));
}
