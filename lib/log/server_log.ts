import type { Settings } from "../config/settings.ts";
import { LOG_LEVELS } from "../config/variables.ts";
import type { Log, LogEvent } from "./events.ts";
import { writeStderr } from "./stderr.ts";

export interface ServerLog {
  log: Log;
  /** Resolves when everything logged so far is written. */
  flush(): Promise<void>;
}

export function openServerLog(settings: Settings): ServerLog {
  const leastRank = LOG_LEVELS.indexOf(settings.logLevel);
  function log({ level = "INFO", event_type, message }: LogEvent): void {
    if (LOG_LEVELS.indexOf(level) < leastRank) return;
    writeStderr(`${new Date().toISOString()} ${level} ${event_type} - ${message}\n`);
  }
  return { log, flush: () => Promise.resolve() };
}
