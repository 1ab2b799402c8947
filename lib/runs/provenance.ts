import { type HashCache, QUICK_HASH_BYTES } from "./hashes.ts";
import { isUntouched } from "./inputs.ts";
import type { Run } from "./run.ts";

/** Opening a file takes as long as hashing this much. */
const OPENING_BYTES = 2 ** 15;

/** Fills a manifest's SHA-256 fields. Large or many files never hold the run up: theirs come later. */
export class Provenance {
  readonly #quick: Promise<void>[] = [];
  readonly #slow: Promise<void>[] = [];

  constructor(private readonly run: Run, private readonly hashes: HashCache) {
    this.#hash(run.manifest.input_files.map((input) => ({
      path: input.path,
      sizeBytes: input.size_bytes,
      async store(digest): Promise<void> {
        // Else it may be the hash of a file that has taken the input's place.
        if (await isUntouched(input)) input.sha256 = digest;
      },
    })));
  }

  #hash(files: { path: string; sizeBytes: number; store(digest: string): unknown }[]): void {
    const totalBytes = files.reduce((sum, file) => sum + file.sizeBytes + OPENING_BYTES, 0);
    const hashInTurn = async (): Promise<void> => {
      // A file that has gone, or a shutdown, leaves its hash unknown and harms nothing else.
      for (const { path, store } of files) {
        await this.hashes.sha256(path).then(store).catch(() => {});
      }
    };
    (totalBytes <= QUICK_HASH_BYTES ? this.#quick : this.#slow).push(hashInTurn());
  }

  async recordArtifacts(): Promise<void> {
    const { manifest, files, services, log } = this.run;
    manifest.artifacts = await services.store.listArtifacts(this.run.id);
    this.#hash(
      await Promise.all(manifest.artifacts.map(async (name) => ({
        path: files.artifactPath(name),
        sizeBytes: (await Deno.stat(files.artifactPath(name))).size,
        store: (digest: string) => manifest.artifact_sha256[name] = digest,
      }))),
    );
    await Promise.all(this.#quick);
    if (manifest.artifacts.length === 0) return;
    const artifact_paths = manifest.artifacts.map((name) => files.artifactPath(name));
    log({ level: "DEBUG", event_type: "artifact_generated", message: "products", artifact_paths });
  }

  /** Adds late hashes to the stored manifest, unless the run has been resumed since. */
  async saveLateHashes(): Promise<void> {
    if (this.#slow.length === 0) return;
    await Promise.all(this.#slow);
    const { manifest, services: { store } } = this.run;
    using lock = await store.lock(this.run.id);
    const stored = lock && await store.read(this.run.id);
    if (stored?.finished_at === manifest.finished_at) await store.write(manifest);
  }
}
