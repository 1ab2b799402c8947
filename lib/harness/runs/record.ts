import { join } from "path";
import { quote } from "../../errors.ts";
import {
  ifFound,
  listEntries,
  readJson,
  removeTree,
  writeAtomically,
  writeJson,
} from "../../files.ts";
import { writeStderr } from "../../log/stderr.ts";
import { findOperation } from "../operations/journal.ts";
import { isAlive } from "../process/identity.ts";
import { blocked, requireId, timestamp } from "../terms.ts";
import type { Workspace } from "../workspace.ts";
import { recordSchema, type RunRecord } from "./record_schema.ts";
import { renderRunReport } from "./report.ts";
import { seal } from "./seal.ts";

export const ACTIVE_FILE = "active.json";
export const REPORT_FILE = "report.html";

export function runDir({ outputDir }: Workspace, id: string): string {
  return join(outputDir, requireId(id));
}

export function saveRecord(dir: string, record: RunRecord): Promise<void> {
  return writeJson(join(dir, "run.json"), record);
}

/** The last write to a run's folder: the record, its report, and the checksums of all. */
export async function closeRecord(dir: string, record: RunRecord): Promise<void> {
  await saveRecord(dir, record);
  await writeAtomically(join(dir, REPORT_FILE), renderRunReport(record));
  await seal(dir);
}

async function readStoredRecord(dir: string): Promise<RunRecord | null> {
  return recordSchema.safeParse(await readJson(join(dir, "run.json"))).data ?? null;
}

/** A run whose owner died is marked as interrupted by the first who looks. */
async function readRecord(dir: string): Promise<RunRecord | null> {
  const record = await readStoredRecord(dir);
  if (record?.status !== "running" || (record.owner && await isAlive(record.owner))) return record;
  // The owner may have finished and gone since the first read.
  const latest = await readStoredRecord(dir);
  if (latest?.status !== "running") return latest;
  const reason = "the harness ended before the run did";
  Object.assign(latest, { status: "interrupted", reason, cleanup: "unconfirmed" });
  latest.events.push({ time: timestamp(), label: "owner found dead", status: "interrupted" });
  await closeRecord(dir, latest);
  return latest;
}

export async function requireRecord(workspace: Workspace, id: string): Promise<RunRecord> {
  const record = await readRecord(runDir(workspace, id));
  if (record) return record;
  throw blocked(`there is no readable run ${quote(id)}`, "See `harness runs list`.");
}

/** The latest runs, oldest first. */
export async function listRecords(workspace: Workspace, limit = Infinity): Promise<RunRecord[]> {
  const ids = (await listEntries(workspace.outputDir)).flatMap((e) => e.isDirectory ? e.name : []);
  const records: RunRecord[] = [];
  for (const id of ids.reverse()) {
    // Ids tell the order only to the second, so that second is read whole.
    if (records.length >= limit && records.at(-1)?.id.slice(0, 15) !== id.slice(0, 15)) break;
    const isStored = await ifFound(Deno.lstat(join(workspace.outputDir, id, "run.json")));
    const record = await readRecord(join(workspace.outputDir, id));
    if (record?.id === id) records.push(record);
    else if (isStored && !record) {
      writeStderr(`Warning: the run ${id} is left out: its run.json is damaged.\n`);
    }
  }
  return records.sort((a, b) => a.started.localeCompare(b.started)).slice(-limit);
}

export async function isUnsettled(workspace: Workspace, record: RunRecord): Promise<boolean> {
  if (!await ifFound(Deno.lstat(join(runDir(workspace, record.id), ACTIVE_FILE)))) return false;
  const operation = record.operation_id ? await findOperation(record.operation_id) : null;
  return record.status === "running" || (operation !== null && operation.state !== "finished");
}

/** Deletes all but the latest runs, sparing any that is unsettled. Gives the ids deleted. */
export async function pruneRecords(workspace: Workspace, keep: number): Promise<string[]> {
  const records = await listRecords(workspace);
  const removed = [];
  for (const record of records.slice(0, Math.max(0, records.length - keep))) {
    if (await isUnsettled(workspace, record)) continue;
    await removeTree(runDir(workspace, record.id));
    removed.push(record.id);
  }
  return removed;
}
