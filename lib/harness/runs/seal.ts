import { join } from "path";
import { ifFound, listFilesUnder, writeAtomically } from "../../files.ts";
import { checksumList, sha256, sha256OfFile } from "../../hashing.ts";
import { blocked, type Verdict } from "../terms.ts";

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

async function listChecksums(folder: string): Promise<string> {
  const paths = (await listFilesUnder(folder)).filter((path) => path !== CHECKSUMS_FILE);
  return await checksumList(folder, paths);
}

function byPath(list: string): Map<string, string> {
  return new Map(
    list.split(/\r?\n/).filter(Boolean).map((line) => [line.slice(66), line.slice(0, 64)]),
  );
}

/** Gives the digest of the checksum file. */
export async function seal(folder: string): Promise<string> {
  const list = await listChecksums(folder);
  await writeAtomically(join(folder, CHECKSUMS_FILE), list);
  return sha256(list);
}

export async function checkSeal(folder: string, expectedDigest?: string): Promise<SealCheck> {
  const text = await ifFound(Deno.readTextFile(join(folder, CHECKSUMS_FILE)));
  if (!text) {
    const missing = [CHECKSUMS_FILE];
    return { status: "unverified", digest: null, files: 0, changed: [], missing, added: [] };
  }
  const [sealed, found] = [byPath(text), byPath(await listChecksums(folder))];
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
