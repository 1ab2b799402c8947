import { basename, join } from "path";
import { CodedError } from "../errors.ts";
import { listPlainFiles, removeTree, statPlainFile, writeAtomically } from "../files.ts";
import { sha256OfFile } from "../hashing.ts";
import type { Site } from "../sandbox/scheduler.ts";

/**
 * A run's files. PRESTO works in `scratch/`, the one folder it can write; it reads `staging/`,
 * which the server writes; and what is kept moves to `artifacts/`.
 */
export class Workspace {
  readonly artifactsDir: string;
  readonly scratchDir: string;
  readonly stagingDir: string;
  readonly plansDir: string;
  #links: Record<string, string> = {};
  #copies: Record<string, string> = {};

  constructor(readonly runDir: string) {
    this.artifactsDir = join(runDir, "artifacts");
    this.scratchDir = join(runDir, "scratch");
    this.stagingDir = join(runDir, "staging");
    this.plansDir = join(runDir, "batches");
  }

  site(runId: string): Site {
    return { runId, plansDir: this.plansDir, scratchDir: this.scratchDir };
  }

  /** Shows a host file, read-only, in the working folder of every later batch. */
  link(hostPath: string, name: string): string {
    this.#links[name] = hostPath;
    return name;
  }

  /** Gives the next batch a writable copy, for a program that rewrites its input. */
  copy(hostPath: string, name: string): string {
    this.#copies[name] = hostPath;
    return name;
  }

  /** A host path for a file that the server prepares for PRESTO; `link` it once written. */
  async stagingPath(name: string): Promise<string> {
    await Deno.mkdir(this.stagingDir, { recursive: true });
    return join(this.stagingDir, name);
  }

  /**
   * A large file that `write` makes. It appears whole or not at all. A resumed run keeps the one that
   * it has, since a cluster's jobs may still be reading it, unless that differs from the new one.
   */
  async writeStaged(name: string, write: (path: string) => Promise<void>): Promise<string> {
    const path = await this.stagingPath(name);
    const draft = `${path}.tmp`;
    await write(draft);
    const isSame = await statPlainFile(path) &&
      await sha256OfFile(path) === await sha256OfFile(draft);
    await (isSame ? Deno.remove(draft) : Deno.rename(draft, path));
    return path;
  }

  /** The same, shown to PRESTO. */
  async stageWritten(name: string, write: (path: string) => Promise<void>): Promise<string> {
    return this.link(await this.writeStaged(name, write), name);
  }

  /** Shows text of ours, such as a helper script or a cleaned .inf, in the working folder. */
  async stage(name: string, content: string | Uint8Array): Promise<string> {
    const path = await this.stagingPath(name);
    // After a resume, a cluster's jobs may be reading the file.
    await writeAtomically(path, content);
    return this.link(path, name);
  }

  takeStaged(): { links: Record<string, string>; copies: Record<string, string> } {
    const copies = this.#copies;
    this.#copies = {};
    return { links: { ...this.#links }, copies };
  }

  /** Regular files that PRESTO left in a working folder. Links, ours or its own, are not listed. */
  listProducts(folder = "."): Promise<string[]> {
    return listPlainFiles(join(this.scratchDir, folder));
  }

  /** The host path of a file under scratch; null if it is absent or reached through a link. */
  async findProduct(name: string): Promise<string | null> {
    const path = join(this.scratchDir, name);
    return await statPlainFile(path) ? path : null;
  }

  /** The host path of a product that must exist and hold data: exit status 0 proves neither. */
  async product(
    name: string,
    { mayBeEmpty = false }: { mayBeEmpty?: boolean } = {},
  ): Promise<string> {
    const path = join(this.scratchDir, name);
    const info = await statPlainFile(path);
    if (info && (info.size > 0 || mayBeEmpty)) return path;
    throw productError(
      `PRESTO ended without an error but ${info ? "left empty" : "did not write"} ${name}`,
    );
  }

  /** Moves a product to `artifacts/` and gives its name there. */
  async keep(name: string, options: { as?: string; mayBeEmpty?: boolean } = {}): Promise<string> {
    const keptName = options.as ?? basename(name);
    await Deno.rename(await this.product(name, options), this.artifactPath(keptName));
    return keptName;
  }

  /** The same for a product that not every PRESTO writes. */
  async keepIfPresent(name: string, as?: string): Promise<string | null> {
    return await this.findProduct(name) ? await this.keep(name, { as, mayBeEmpty: true }) : null;
  }

  artifactPath(name: string): string {
    return join(this.artifactsDir, name);
  }

  async writeArtifact(name: string, content: string | Uint8Array): Promise<string> {
    await writeAtomically(this.artifactPath(name), content);
    return name;
  }

  async removeIntermediates(): Promise<void> {
    await Promise.all([removeTree(this.scratchDir), removeTree(this.stagingDir)]);
  }
}

export function productError(problem: string): CodedError {
  const remedy = "Read the run's stdout and stderr for the cause, and check the input.";
  return new CodedError("PRODUCT_MISSING", problem, remedy);
}
