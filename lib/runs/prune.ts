import { join } from "path";
import { ifFound, removeTree } from "../files.ts";
import { isUnfinished, type Manifest } from "./manifest.ts";
import type { RunStore } from "./store.ts";

const DAY_MS = 86_400_000;
/** Series and spectra are large and can be made again; masks, folds, candidates and logs stay. */
const INTERMEDIATE = /\.(dat|fft)$/;
const WORKING_FOLDERS = ["scratch", "staging"];

export interface Prunable {
  runId: string;
  tool: string;
  /** Relative to the run's folder. */
  paths: string[];
  bytes: number;
}

export interface PruneRule {
  olderThanDays?: number;
  /** The oldest go until the intermediates of all runs together are no larger. */
  keepUnderBytes?: number;
}

async function sizeOfTree(path: string): Promise<number | null> {
  const info = await ifFound(Deno.lstat(path));
  if (!info?.isDirectory) return info && info.size;
  let bytes = 0;
  for await (const { name } of Deno.readDir(path)) bytes += await sizeOfTree(join(path, name)) ?? 0;
  return bytes;
}

/** A cluster goes on with an interrupted run's jobs, and they work in its scratch folder. */
function mayBeInUse(manifest: Manifest): boolean {
  return isUnfinished(manifest) ||
    (manifest.error_code === "INTERRUPTED" && manifest.slurm_job_ids.length > 0);
}

async function intermediatesOf(
  store: RunStore,
  { run_id: runId, tool }: Manifest,
): Promise<Prunable> {
  const products = (await store.listArtifacts(runId)).filter((name) => INTERMEDIATE.test(name));
  const found: Prunable = { runId, tool, paths: [], bytes: 0 };
  for (const path of [...WORKING_FOLDERS, ...products.map((name) => `artifacts/${name}`)]) {
    const bytes = await sizeOfTree(store.path(runId, path));
    if (bytes === null) continue;
    found.paths.push(path);
    found.bytes += bytes;
  }
  return found;
}

/** What the rule would delete, oldest first. Nothing is touched. */
export async function findPrunable(
  store: RunStore,
  rule: PruneRule,
  warnings: string[],
): Promise<Prunable[]> {
  const manifests = await store.list(Infinity, warnings);
  const inputsInUse = new Set(
    manifests.filter(mayBeInUse).flatMap((manifest) => manifest.parent_runs),
  );
  const prunable: Prunable[] = [];
  let newerBytes = 0;
  for (const manifest of manifests) {
    const found = await intermediatesOf(store, manifest);
    newerBytes += found.bytes;
    const ageDays = (Date.now() - Date.parse(manifest.finished_at ?? manifest.started_at)) / DAY_MS;
    const isDue = ageDays >= (rule.olderThanDays ?? Infinity) ||
      newerBytes > (rule.keepUnderBytes ?? Infinity);
    if (isDue && found.paths.length > 0 && !mayBeInUse(manifest) && !inputsInUse.has(found.runId)) {
      prunable.unshift(found);
    }
  }
  return prunable;
}

/** False if the run has come alive since it was listed. */
export async function prune(store: RunStore, { runId, paths }: Prunable): Promise<boolean> {
  using lock = await store.lock(runId);
  if (!lock) return false;
  for (const path of paths) await removeTree(store.path(runId, path));
  return true;
}
