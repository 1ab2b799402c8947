import { join } from "path";
import { ifFound, writeAtomically } from "../../files.ts";
import { sha256OfFile } from "../../runs/hashes.ts";
import { blocked, type Verdict } from "../status.ts";

/** In the format of sha256sum, so that `sha256sum -c` checks it too. */
const CHECKSUMS_FILE = "SHA256SUMS";

export interface SealCheck {
  status: Verdict;
  /** Of the checksum file. Noted elsewhere, it also shows a change that rewrote that file. */
  digest: string | null;
  files: number;
  changed: string[];
  missing: string[];
  added: string[];
}

/** Regular files, by their path from the folder with forward slashes. Links are not followed. */
export async function listFilesUnder(folder: string, prefix = ""): Promise<string[]> {
  const paths = [];
  for await (const { name, isFile, isDirectory } of Deno.readDir(join(folder, prefix))) {
    if (isFile) paths.push(prefix + name);
    if (isDirectory) paths.push(...await listFilesUnder(folder, `${prefix}${name}/`));
  }
  return paths.sort();
}

async function checksumsOf(folder: string): Promise<Map<string, string>> {
  const sums = new Map<string, string>();
  for (const path of await listFilesUnder(folder)) {
    if (path === CHECKSUMS_FILE) continue;
    sums.set(path.replace(/[\r\n]/g, "?"), await sha256OfFile(join(folder, path)));
  }
  return sums;
}

/** Gives the digest of the checksum file. */
export async function seal(folder: string): Promise<string> {
  const lines = [...await checksumsOf(folder)].map(([path, sum]) => `${sum}  ${path}\n`);
  await writeAtomically(join(folder, CHECKSUMS_FILE), lines.join(""));
  return await sha256OfFile(join(folder, CHECKSUMS_FILE));
}

export async function checkSeal(folder: string, expectedDigest?: string): Promise<SealCheck> {
  const text = await ifFound(Deno.readTextFile(join(folder, CHECKSUMS_FILE)));
  if (!text) {
    const missing = [CHECKSUMS_FILE];
    return { status: "unverified", digest: null, files: 0, changed: [], missing, added: [] };
  }
  const lines = text.split(/\r?\n/).filter(Boolean);
  const sealed = new Map(lines.map((line) => [line.slice(66), line.slice(0, 64)]));
  const found = await checksumsOf(folder);
  const digest = await sha256OfFile(join(folder, CHECKSUMS_FILE));
  const paths = [...sealed.keys()];
  const changed = paths.filter((path) => found.has(path) && found.get(path) !== sealed.get(path));
  if (expectedDigest !== undefined && expectedDigest !== digest) changed.push(CHECKSUMS_FILE);
  const missing = paths.filter((path) => !found.has(path));
  const added = [...found.keys()].filter((path) => !sealed.has(path));
  const status = changed.length + missing.length + added.length > 0 ? "failed" : "passed";
  return { status, digest, files: sealed.size, changed, missing, added };
}

/** Before our own change to sealed evidence: sealing again must not bless another's. */
export async function requireIntact(folder: string, mayDiffer: string[]): Promise<void> {
  const { changed, missing, added } = await checkSeal(folder);
  const altered = [...changed, ...missing, ...added].filter((path) => !mayDiffer.includes(path));
  if (altered.length === 0) return;
  throw blocked(`the evidence was altered (${altered.join(", ")})`, "Restore it, or run again.");
}
