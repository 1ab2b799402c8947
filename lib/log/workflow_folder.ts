import { dirname, join } from "path";
import { readJson, writeAtomically, writeJson } from "../files.ts";
import type { Addition } from "./ledger.ts";
import { formatStatus, type TimelineEntry, timelineSchema } from "./timeline.ts";

/** The timeline is rewritten whole, so it is bounded; run.jsonl keeps every event. */
const MAX_TIMELINE_ENTRIES = 1000;

export interface FolderUpdate {
  additions: Addition[];
  entries: TimelineEntry[];
}

export function workflowLogDir(logsDir: string, workflowId: string): string {
  return join(logsDir, "runs", workflowId);
}

/** Starts from what is on disk, so a workflow can span restarts and servers. */
export async function updateWorkflowFolder(
  { logsDir, liveStatus }: { logsDir: string; liveStatus: boolean },
  workflowId: string,
  { additions, entries }: FolderUpdate,
): Promise<void> {
  const folder = workflowLogDir(logsDir, workflowId);
  const files = Map.groupBy(additions, ([name]) => join(folder, name));
  for (const parent of new Set([folder, ...[...files.keys()].map(dirname)])) {
    await Deno.mkdir(parent, { recursive: true });
  }
  using lock = await Deno.open(join(folder, ".lock"), { create: true, write: true });
  await lock.lock(true);
  for (const [path, parts] of files) {
    await Deno.writeTextFile(path, parts.map(([, text]) => text).join(""), { append: true });
  }
  if (entries.length === 0) return;
  const timelinePath = join(folder, "timeline.json");
  const earlier = timelineSchema.safeParse(await readJson(timelinePath)).data?.entries ?? [];
  const all = [...earlier, ...entries].slice(-MAX_TIMELINE_ENTRIES);
  await writeJson(timelinePath, { run_id: workflowId, entries: all });
  if (liveStatus) await writeAtomically(join(folder, "status.md"), formatStatus(workflowId, all));
}
