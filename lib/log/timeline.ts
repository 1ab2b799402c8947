import { z } from "zod";
import { markdownTable, markdownText } from "../formats/markdown.ts";
import type { LogRecord } from "./records.ts";
import { dirname, join } from "path";
import { readJson, writeAtomically, writeJson } from "../files.ts";
import type { Addition } from "./ledger.ts";

const MAX_CELL_CHARACTERS = 200;

const entrySchema = z.object({
  timestamp: z.string(),
  event_type: z.string(),
  name: z.string(),
  status: z.string().nullable(),
  duration_ms: z.number().nullable(),
  detail: z.record(z.string(), z.unknown()),
});
export type TimelineEntry = z.infer<typeof entrySchema>;

const timelineSchema = z.object({ run_id: z.string(), entries: z.array(entrySchema) });

/** A call's plain arguments, as a person would read them in a table. */
function describeInput(input: unknown): string {
  return Object.entries(input ?? {})
    .filter(([name]) => name !== "workflow_run_id")
    .map(([name, value]) => `${name}=${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join(", ").slice(0, MAX_CELL_CHARACTERS);
}

export function toTimelineEntry(record: LogRecord): TimelineEntry {
  const { timestamp, event_type, duration_ms, tool_call_id, step_id, run_id } = record;
  return {
    timestamp,
    event_type,
    name: step_id ?? record.tool_name ?? event_type,
    status: record.status ?? (event_type.endsWith("_started") ? "running" : null),
    duration_ms,
    detail: {
      tool_call_id,
      step_id,
      run_id,
      input: describeInput(record.input_summary),
      error: record.error_message?.slice(0, MAX_CELL_CHARACTERS) ?? null,
    },
  };
}

function statusRow(entries: TimelineEntry[], index: number): string[] {
  // A run outlives a call made in the background, so its own events say how it stands.
  const last = entries.findLast((entry) => entry.event_type.startsWith("step_")) ?? entries.at(-1)!;
  const { name, detail } = entries[0];
  const runId = last.detail.run_id && `run ${last.detail.run_id}`;
  return [
    String(index + 1),
    name,
    String(detail.input ?? ""),
    last.status ?? "",
    last.duration_ms === null ? "" : `${(last.duration_ms / 1000).toFixed(2)} s`,
    [runId, last.detail.error].filter(Boolean).join(": "),
  ];
}

/** status.md: one row for each tool call, or for each step of a report. */
export function formatStatus(id: string, entries: TimelineEntry[]): string {
  const steps = Map.groupBy(
    entries.filter((entry) => /^(tool_call|step)_/.test(entry.event_type)),
    ({ name, detail }) => `${detail.tool_call_id} ${name}`,
  );
  const columns = ["Step", "Tool", "Input", "Status", "Duration", "Notes"];
  const table = markdownTable(columns, [...steps.values()].map(statusRow));
  const updated = markdownText(entries.at(-1)?.timestamp ?? "");
  return `# Status of ${id}\n\nLast event: ${updated}\n\n${table}\n`;
}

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
