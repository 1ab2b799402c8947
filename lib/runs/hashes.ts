import pLimit from "p-limit";
import { join } from "path";
import { identityOf, ifFound, wasSettledAt, writeAtomically } from "../files.ts";
import { HASHED_CHUNK_BYTES, sha256, sha256OfFile } from "../hashing.ts";

/** Smaller files hash faster than a container starts, so a run waits for them. */
export const QUICK_HASH_BYTES = 32 * 2 ** 20;

/** Hashes all but tiny files once, until they change. */
export class HashCache {
  readonly #underWay = new Map<string, Promise<string>>();
  // A full queue would otherwise read all its inputs at once. Small files never wait for large.
  readonly #quick = pLimit(4);
  readonly #slow = pLimit(1);

  constructor(private readonly folder: string, private readonly signal: AbortSignal) {}

  async sha256(path: string): Promise<string> {
    const info = await Deno.stat(path);
    const { size, mtime } = info;
    if (size <= HASHED_CHUNK_BYTES || !wasSettledAt(info, Date.now())) {
      return await this.#hash(path, size);
    }
    const key = sha256([path, size, mtime?.getTime(), identityOf(info)].join());
    const lookUp = () => this.#lookUp(key, path, size).finally(() => this.#underWay.delete(key));
    return await this.#underWay.getOrInsertComputed(key, lookUp);
  }

  #hash(path: string, sizeBytes: number): Promise<string> {
    // A run that is stopped by a shutdown needs its inputs' hashes in order to be resumed.
    if (sizeBytes <= QUICK_HASH_BYTES) return this.#quick(sha256OfFile, path);
    return this.#slow(sha256OfFile, path, this.signal);
  }

  async #lookUp(key: string, path: string, sizeBytes: number): Promise<string> {
    const entry = join(this.folder, key);
    const known = await ifFound(Deno.readTextFile(entry));
    if (known) return known;
    const digest = await this.#hash(path, sizeBytes);
    await Deno.mkdir(this.folder, { recursive: true });
    await writeAtomically(entry, digest);
    return digest;
  }
}
