import { readdir } from "node:fs/promises";
import { join } from "path";
import { CodedError, quote, toCodedError } from "../errors.ts";
import { ifFound, listPlainFiles, readJson, statPlainFile, writeJson } from "../files.ts";
import { sleep } from "../waiting.ts";
import { isUnfinished, type Manifest, manifestSchema, runLabel } from "./manifest.ts";
import { isRunId, newRunId, requireRunId } from "./run_id.ts";

const LOCK_FILE = "run.lock";

export function interrupted(): CodedError {
  return new CodedError(
    "INTERRUPTED",
    "the server stopped before the run ended",
    "Call the tool again. A search goes on from its last batch when given resume_run_id.",
  );
}

export function failureFields(error: CodedError): Partial<Manifest> {
  return {
    status: error.code === "TIME_LIMIT" ? "TIMEOUT" : "FAILED",
    error: error.problem,
    error_code: error.code,
    hint: error.hint,
    progress: null,
    result: null,
  };
}

/** The runs folder. It is the only truth, so several servers can share it. */
export class RunStore {
  #listing: { changedMs: number; ids: string[] } | null = null;

  constructor(readonly runsDir: string) {}

  path(runId: string, ...parts: string[]): string {
    return join(this.runsDir, requireRunId(runId), ...parts);
  }

  async create(): Promise<string> {
    const runId = newRunId();
    await Deno.mkdir(this.path(runId, "artifacts"), { recursive: true });
    return runId;
  }

  /** The run is live while the returned file is open. Null if another holds it. */
  async lock(runId: string): Promise<Deno.FsFile | null> {
    const file = await Deno.open(this.path(runId, LOCK_FILE), { create: true, write: true });
    // A reader that asks whether the run is live holds the lock for an instant.
    for (let attempt = 0; attempt < 10; attempt++) {
      if (await file.tryLock(true)) return file;
      await sleep(0.02);
    }
    file.close();
    return null;
  }

  /** Null for a run without a lock file, as the Python server makes them. */
  async isLive(runId: string): Promise<boolean | null> {
    using file = await ifFound(Deno.open(this.path(runId, LOCK_FILE)));
    return file && !await file.tryLock(false);
  }

  write(manifest: Manifest): Promise<void> {
    return writeJson(this.path(manifest.run_id, "manifest.json"), manifest);
  }

  async #readAsStored(runId: string): Promise<Manifest> {
    const file = this.path(runId, "manifest.json");
    if (!await statPlainFile(file)) throw noSuchRun(runId);
    const parsed = manifestSchema.safeParse(await readJson(file));
    if (!parsed.success) {
      const [{ path, message }] = parsed.error.issues;
      throw new CodedError(
        "BAD_MANIFEST",
        `the manifest of ${runId} is damaged: ${
          path.length ? `${path.join(".")}: ${message}` : "not JSON"
        }`,
        "Its products can still be used as <run_id>/artifacts/<name>.",
      );
    }
    const manifest = parsed.data;
    const label = manifest.label ?? runLabel(manifest.tool, manifest.inputs.input_file);
    return { ...manifest, run_id: runId, label };
  }

  /** A run whose server has died is shown as FAILED; its file stays as it is. */
  async read(runId: string): Promise<Manifest> {
    const first = await this.#readAsStored(runId);
    if (!isUnfinished(first)) return first;
    const isLive = await this.isLive(runId);
    if (isLive) return first;
    const failed = failureFields(interrupted());
    if (isLive === null) {
      if (Date.now() - Date.parse(first.started_at) <= first.timeout_s * 1000) return first;
      const error = `run appears stale: status RUNNING exceeded timeout_s=${first.timeout_s}`;
      return { ...first, ...failed, error };
    }
    // It may have ended between the first reading and the look at its lock.
    const second = await this.#readAsStored(runId);
    return isUnfinished(second) ? { ...second, ...failed } : second;
  }

  /** Null where the run is not there, or its manifest is lost, which `warnings` is told. */
  async readIfWhole(runId: string, warnings: string[] = []): Promise<Manifest | null> {
    try {
      return await this.read(runId);
    } catch (thrown) {
      const { code, problem } = toCodedError(thrown);
      if (!(thrown instanceof CodedError) && code !== "PERMISSION_DENIED") throw thrown;
      const isAbsent = code === "RUN_NOT_FOUND";
      if (isAbsent && !await this.#hasBegunAndEnded(runId)) return null;
      const cause = isAbsent ? `the manifest of ${runId} is missing` : problem;
      const warning = `A run's record is left out: ${cause}. Its products are still in its folder.`;
      if (!warnings.includes(warning)) warnings.push(warning);
      return null;
    }
  }

  /** A run that is just being made has no manifest yet. */
  async #hasBegunAndEnded(runId: string): Promise<boolean> {
    return await statPlainFile(this.path(runId, "stdout.log")) !== null &&
      !await this.isLive(runId);
  }

  /** Newest first. The folder is read again only when it has changed. */
  async listIds(): Promise<string[]> {
    const changedMs = (await Deno.stat(this.runsDir)).mtime?.getTime() ?? NaN;
    if (this.#listing?.changedMs === changedMs) return [...this.#listing.ids];
    // A run made within the same tick of the file system's clock would leave the time as it is.
    const isSettled = Date.now() - changedMs > (changedMs % 1000 === 0 ? 2000 : 50);
    const ids = (await readdir(this.runsDir)).filter(isRunId).sort().reverse();
    this.#listing = isSettled ? { changedMs, ids } : null;
    return [...ids];
  }

  async list(limit: number, warnings: string[]): Promise<Manifest[]> {
    const ids = await this.listIds();
    const manifests: Manifest[] = [];
    while (manifests.length < limit && ids.length > 0) {
      const next = ids.splice(0, Math.min(limit - manifests.length, 64));
      const found = await Promise.all(next.map((runId) => this.readIfWhole(runId, warnings)));
      manifests.push(...found.filter((manifest) => manifest !== null));
    }
    return manifests;
  }

  listArtifacts(runId: string): Promise<string[]> {
    return listPlainFiles(this.path(runId, "artifacts"));
  }
}

export function noSuchRun(runId: string): CodedError {
  const remedy = "Take a run id from presto_list_runs.";
  return new CodedError("RUN_NOT_FOUND", `there is no run ${quote(runId)}`, remedy);
}
