import type { LogEvent } from "./events.ts";
import type { Redactor } from "./redaction.ts";

export interface TimedEvent extends LogEvent {
  timestamp: string;
}

/** An event as it is stored: redacted, bounded, and with every key present. */
export type LogRecord =
  & { [Key in keyof LogEvent & string]: Required<LogEvent>[Key] | null }
  & Required<Pick<TimedEvent, "timestamp" | "level" | "event_type" | "message" | "metadata">>
  & { server_session_id: string };

export function stamp(event: LogEvent): TimedEvent {
  return { ...event, timestamp: new Date().toISOString().replace("Z", "+00:00") };
}

function cleanMetadata(given: Record<string, unknown>, redact: Redactor): Record<string, unknown> {
  const metadata = redact.value(given) as Record<string, unknown>;
  if (Array.isArray(given.presto_argv)) metadata.presto_argv = redact.argv(given.presto_argv);
  for (const key of ["stdout_tail", "stderr_tail"]) {
    if (typeof given[key] === "string") metadata[key] = redact.tail(given[key]);
  }
  return metadata;
}

export function toRecord(event: TimedEvent, sessionId: string, redact: Redactor): LogRecord {
  const text = (value?: string): string | null => value === undefined ? null : redact.text(value);
  return {
    timestamp: event.timestamp,
    level: event.level ?? "INFO",
    event_type: event.event_type,
    message: redact.text(event.message),
    server_session_id: sessionId,
    run_id: event.run_id ?? null,
    request_id: text(event.request_id),
    tool_call_id: event.tool_call_id ?? null,
    workflow_id: event.workflow_id ?? null,
    step_id: event.step_id ?? null,
    tool_name: text(event.tool_name),
    status: event.status ?? null,
    duration_ms: event.duration_ms ?? null,
    input_summary: redact.value(event.input_summary),
    output_summary: redact.value(event.output_summary),
    artifact_paths: redact.value(event.artifact_paths ?? []) as string[],
    error_type: text(event.error_type),
    error_message: text(event.error_message),
    traceback: text(event.traceback),
    metadata: cleanMetadata(event.metadata ?? {}, redact),
  };
}

/** One line whatever the event holds, so that no user's text can pass for another entry. */
export function textLine(event: TimedEvent, redact: Redactor): string {
  const { timestamp, level = "INFO", event_type, duration_ms } = event;
  const words = [
    `${timestamp} ${level} ${event_type}`,
    event.tool_name && `tool=${event.tool_name}`,
    event.run_id && `run=${event.run_id}`,
    event.tool_call_id && `call=${event.tool_call_id}`,
    event.status && `status=${event.status}`,
    duration_ms !== undefined && `${duration_ms}ms`,
    `- ${event.message}`,
  ];
  return `${redact.text(words.filter(Boolean).join(" ")).replace(/\p{Cc}+/gu, " ")}\n`;
}

export function jsonLine(value: unknown): string {
  return `${JSON.stringify(value)}\n`;
}
