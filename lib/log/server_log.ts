import type { Settings } from "../config/settings.ts";
import { LOG_LEVELS } from "../config/variables.ts";
import { settlesWithin } from "../waiting.ts";
import type { Log, LogEvent } from "./events.ts";
import { newTimedId } from "./ids.ts";
import { LogWriter, type QueuedEvent } from "./log_writer.ts";
import { stamp, textLine } from "./records.ts";
import { Redactor } from "./redaction.ts";
import { writeStderr } from "./stderr.ts";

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
