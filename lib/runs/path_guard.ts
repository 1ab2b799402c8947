import { unescape } from "node:querystring";
import { basename, join, posix } from "path";
import type { Settings } from "../config/settings.ts";
import { CodedError, quote } from "../errors.ts";
import { identityOf, ifFound, isInside, listEntries } from "../files.ts";
import { isRunId } from "./run_id.ts";

/** Each try costs a look at the disk. */
const MAX_TAIL_SEGMENTS = 8;

/** What a refused path may have stood for: without the folders before it, a URI's escapes or its case. */
async function otherSpellings(given: string, dataDir: string): Promise<string[]> {
  const path = posix.normalize(given.trim().replaceAll("\\", "/"));
  const segments = path.split("/").slice(-MAX_TAIL_SEGMENTS);
  const { dir } = posix.parse(path);
  const folder = join(dataDir, dir);
  const entries = isInside(dataDir, folder) ? await listEntries(folder).catch(() => []) : [];
  const namesakes = entries.map(({ name }) => posix.join(dir, name))
    .filter((other) => other.toLowerCase() === path.toLowerCase());
  const tails = segments.map((_, at) => segments.slice(at).join("/"));
  return [...tails, ...tails.map((tail) => unescape(tail)), ...namesakes];
}

const MAX_PATH_LENGTH = 1024;

/** A regular file inside one of the roots. */
export interface InputFile {
  /** As the caller wrote it. */
  given: string;
  /** The same with `/` as separator, and without spaces around it. */
  relativePath: string;
  name: string;
  /** The real path on the host. */
  path: string;
  sizeBytes: number;
  modifiedMs: number;
  /** See `identityOf`. Absent for a working file of the server's own. */
  identity?: string;
  /** The run that made it; null in the data folder. */
  runId: string | null;
}

type Roots = Pick<Settings, "dataDir" | "runsDir" | "linkedDataDirs">;

export function dataDirMissing(dataDir: string): CodedError {
  return new CodedError("DATA_DIR_MISSING", `the data folder ${quote(dataDir)} does not exist`, [
    "Create it and put your observations in it.",
    "Or set PRESTO_DATA_DIR to the folder that holds them, and restart the server.",
  ]);
}

/** The segments of a path that cannot leave its root by its spelling. */
export function splitRelativePath(given: string): string[] {
  const text = given.trim().replaceAll("\\", "/");
  const segments = text.split("/");
  const faults: [boolean, string][] = [
    [text === "", "is empty"],
    [text.length > MAX_PATH_LENGTH, `is longer than ${MAX_PATH_LENGTH} characters`],
    [/\p{Cc}/u.test(text), "holds a control character"],
    [/^(\/|[A-Za-z]:)/.test(text), "is absolute"],
    [segments.includes(".."), 'holds ".."'],
    [segments.includes("") || segments.includes("."), 'holds an empty or "." segment'],
  ];
  const fault = faults.find(([applies]) => applies);
  if (!fault) return segments;
  throw new CodedError(
    "BAD_PATH",
    `the path ${quote(given)} ${fault[1]}`,
    "Give a path relative to the data folder, or <run_id>/artifacts/<name>.",
  );
}

/** macOS and Linux spell accents differently, and a model repeats whichever it likes. */
async function findRealPath(root: string, segments: string[]): Promise<string | null> {
  const path = join(...segments);
  for (const form of new Set([path, path.normalize("NFC"), path.normalize("NFD")])) {
    try {
      return await Deno.realPath(join(root, form));
    } catch (error) {
      // Anything but a lack of permission means that no file goes by this name: a loop, say.
      if (error instanceof Deno.errors.PermissionDenied) throw error;
    }
  }
  return null;
}

/** Turns the paths of one call into files, and remembers them for the run's record. */
export class PathGuard {
  readonly resolved: InputFile[] = [];

  constructor(private readonly roots: Roots) {}

  async resolve(given: string): Promise<InputFile> {
    try {
      return await this.#resolve(given);
    } catch (error) {
      const meant = error instanceof CodedError && await this.#findMeant(given);
      if (!meant) throw error;
      const offer = `If you meant ${quote(meant)}, give that.`;
      throw new CodedError(error.code, error.problem, `${offer} ${error.hint}`);
    }
  }

  /** Another spelling that the guard would take. It is only ever offered, never used. */
  async #findMeant(given: string): Promise<string | null> {
    const trial = new PathGuard(this.roots);
    for (const spelling of await otherSpellings(given, this.roots.dataDir)) {
      if (await trial.#find(spelling).catch(() => null)) return spelling;
    }
    return null;
  }

  async #resolve(given: string): Promise<InputFile> {
    const file = await this.#find(given);
    if (file) return file;
    const isProduct = isRunId(splitRelativePath(given)[0]);
    if (!isProduct && !await ifFound(Deno.stat(this.roots.dataDir))) {
      throw dataDirMissing(this.roots.dataDir);
    }
    const lister = isProduct
      ? "the run's artifact_uris or presto_inspect_artifacts"
      : "presto_list_data_files";
    const remedy = `See ${lister} for the names; a run's product is <run_id>/artifacts/<name>.`;
    throw new CodedError("FILE_NOT_FOUND", `there is no file ${quote(given)}`, remedy);
  }

  /** The file called `name` in the same folder: beside a symlink, or else beside its target. */
  async sibling(file: InputFile, name: (own: string) => string): Promise<InputFile | null> {
    const given = posix.join(posix.dirname(file.relativePath), name(file.name));
    const beside = await this.#find(given);
    if (beside || file.runId) return beside;
    const real = await findRealPath(join(file.path, ".."), [name(basename(file.path))]);
    return real === null ? null : await this.#admit(given, real, null);
  }

  async #find(given: string): Promise<InputFile | null> {
    const segments = splitRelativePath(given);
    const isProduct = segments.length === 3 && isRunId(segments[0]) && segments[1] === "artifacts";
    const real = await findRealPath(isProduct ? this.roots.runsDir : this.roots.dataDir, segments);
    return real === null ? null : await this.#admit(given, real, isProduct ? segments[0] : null);
  }

  async #admit(given: string, path: string, runId: string | null): Promise<InputFile> {
    const { dataDir, runsDir, linkedDataDirs } = this.roots;
    const segments = splitRelativePath(given);
    if (runId && path.normalize() !== join(runsDir, ...segments).normalize()) {
      const remedy = "Links in a run's folder are never followed: name the file itself.";
      throw new CodedError("BAD_PATH", `${quote(given)} goes through a symlink`, remedy);
    }
    if (!runId && ![dataDir, ...linkedDataDirs].some((root) => isInside(root, path))) {
      throw new CodedError(
        "BAD_PATH",
        `${quote(given)} leaves the data folder through a symlink`,
        "To allow it, add the folder that it points into to PRESTO_LINKED_DATA_DIRS.",
      );
    }
    const info = await Deno.stat(path);
    if (!info.isFile) {
      const remedy = "Name a file; presto_list_data_files shows them.";
      throw new CodedError("BAD_PATH", `${quote(given)} is not a regular file`, remedy);
    }
    const file = {
      given,
      relativePath: segments.join("/"),
      name: segments[segments.length - 1],
      path,
      sizeBytes: info.size,
      modifiedMs: info.mtime?.getTime() ?? 0,
      identity: identityOf(info),
      runId,
    };
    this.resolved.push(file);
    return file;
  }
}
