import { join } from "path";
import type { Settings } from "../config/settings.ts";
import { messageOf } from "../errors.ts";
import { Ledger } from "./ledger.ts";
import { jsonLine, stamp, textLine, type TimedEvent, toRecord } from "./records.ts";
import { Redactor } from "./redaction.ts";
import { removeOldStarts, RotatingLog } from "./server_files.ts";
import { writeStderr } from "./stderr.ts";
import { type FolderUpdate, toTimelineEntry, updateWorkflowFolder } from "./timeline.ts";
import { LOG_LEVELS } from "../config/variables.ts";
import { settlesWithin } from "../waiting.ts";
import type { Log, LogEvent } from "./events.ts";
import { newTimedId } from "./ids.ts";

interface QueuedEvent {
  event: TimedEvent;
  /** Null below the level in force. */
  line: string | null;
}

const TIMELINE_EVENT = /^(tool_call|step|workflow|presto_command)_/;

/** Puts events on disk. It never throws: what cannot be written is said once on stderr. */
class LogWriter {
  readonly #ledger: Ledger;
  readonly #serverLogs = new Map<string, RotatingLog>();
  #hasComplained = false;

  constructor(
    private readonly settings: Settings,
    private readonly sessionId: string,
    private readonly redact: Redactor,
  ) {
    this.#ledger = new Ledger({ ...settings, redact });
  }

  async write(batch: QueuedEvent[]): Promise<void> {
    try {
      const { lines, jsonLines, folders } = this.#sort(batch);
      const writes = [
        this.#appendToServerLog("log", lines),
        this.#appendToServerLog("jsonl", jsonLines),
        ...[...folders].map(([id, update]) => updateWorkflowFolder(this.settings, id, update)),
      ];
      await Promise.all(writes.map((write) => write.catch((error) => this.#complain(error))));
    } catch (error) {
      this.#complain(error);
    }
  }

  #sort(
    batch: QueuedEvent[],
  ): { lines: string[]; jsonLines: string[]; folders: Map<string, FolderUpdate> } {
    const lines: string[] = [];
    const jsonLines: string[] = [];
    const folders = new Map<string, FolderUpdate>();
    for (const { event, line } of batch) {
      const record = toRecord(event, this.sessionId, this.redact);
      const json = line && this.settings.jsonLogs ? jsonLine(record) : null;
      if (line) lines.push(line);
      if (json) jsonLines.push(json);
      if (!event.tool_call_id && event.event_type !== "error") continue;
      const id = event.workflow_id ?? this.sessionId;
      const update = folders.get(id) ?? { additions: [], entries: [] };
      folders.set(id, update);
      if (line) update.additions.push(["run.log", line]);
      if (json) update.additions.push(["run.jsonl", json]);
      for (const addition of this.#ledger.additions(event, record)) update.additions.push(addition);
      if (TIMELINE_EVENT.test(event.event_type)) update.entries.push(toTimelineEntry(record));
    }
    return { lines, jsonLines, folders };
  }

  async #appendToServerLog(suffix: "log" | "jsonl", lines: string[]): Promise<void> {
    if (lines.length === 0) return;
    const isFirst = !this.#serverLogs.has(suffix);
    const folder = join(this.settings.logsDir, "server");
    if (isFirst) {
      await Deno.mkdir(folder, { recursive: true });
      const path = join(folder, `server-${this.sessionId}.${suffix}`);
      this.#serverLogs.set(suffix, await RotatingLog.open(path, join(folder, `latest.${suffix}`)));
    }
    await this.#serverLogs.get(suffix)!.append(lines);
    if (isFirst && suffix === "log") await removeOldStarts(folder, this.settings.logRetention);
  }

  #complain(error: unknown): void {
    if (this.#hasComplained) return;
    this.#hasComplained = true;
    const cause = this.redact.text(messageOf(error));
    writeStderr(`presto-mcp: a log cannot be written (${cause}). Check PRESTO_MCP_LOG_DIR.\n`);
  }
}

const WRITE_INTERVAL_MS = 250;
/** A disk that hangs costs events, not the server's memory or its shutdown. */
const MAX_QUEUED_EVENTS = 50_000;
const MAX_FLUSH_SECONDS = 5;

export interface ServerLog {
  log: Log;
  /** Resolves when everything logged so far is written. */
  flush(): Promise<void>;
}

/** A call pays for one line on stderr; files are written later, many events at a time. */
export function openServerLog(settings: Settings): ServerLog {
  const leastRank = LOG_LEVELS.indexOf(settings.logLevel);
  const redact = new Redactor([settings.httpToken]);
  const writer = new LogWriter(settings, newTimedId(), redact);
  const queue: QueuedEvent[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  let writing = Promise.resolve();

  function drain(): Promise<void> {
    clearTimeout(timer);
    timer = undefined;
    return writing = writing.then(() => writer.write(queue.splice(0)));
  }

  function log(given: LogEvent): void {
    const event = stamp(given);
    const isShown = LOG_LEVELS.indexOf(event.level ?? "INFO") >= leastRank;
    const line = isShown ? textLine(event, redact) : null;
    if (line) writeStderr(line);
    if (queue.length < MAX_QUEUED_EVENTS) queue.push({ event, line });
    timer ??= setTimeout(drain, WRITE_INTERVAL_MS);
  }

  return { log, flush: async () => void await settlesWithin(drain(), MAX_FLUSH_SECONDS) };
}
