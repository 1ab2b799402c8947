import type { LOG_LEVELS } from "../config/variables.ts";
import type { CodedError } from "../errors.ts";

export type LogLevel = typeof LOG_LEVELS[number];

export type EventType =
  | `server_${"startup" | "shutdown"}`
  | `${"tool_call" | "workflow" | "step"}_${"started" | "completed" | "failed"}`
  | `presto_command_${"started" | "completed"}`
  | "step_queued"
  | "stage_measured"
  | "artifact_generated"
  | "warning"
  | "error";

export interface LogEvent {
  level?: LogLevel;
  event_type: EventType;
  message: string;
  run_id?: string;
  request_id?: string;
  tool_call_id?: string;
  workflow_id?: string;
  /** Tells apart the steps of one tool call. */
  step_id?: string;
  tool_name?: string;
  status?: string;
  duration_ms?: number;
  input_summary?: unknown;
  output_summary?: unknown;
  artifact_paths?: string[];
  error_type?: string;
  error_message?: string;
  traceback?: string;
  metadata?: Record<string, unknown>;
}

/** Never throws: a log that cannot be written must not fail a run. */
export type Log = (event: LogEvent) => void;

/** A log whose events all carry `fields`, such as the ids of one tool call. */
export function withFields(log: Log, fields: Partial<LogEvent>): Log {
  return (event) => log({ ...fields, ...event });
}

export function failureEvent(error: CodedError, durationMs: number): Omit<LogEvent, "event_type"> {
  return {
    level: "ERROR",
    message: error.message,
    status: error.code === "CANCELLED" ? "cancelled" : "failed",
    duration_ms: Math.round(durationMs),
    error_type: error.code,
    error_message: error.problem,
    traceback: error.cause instanceof Error ? error.cause.stack : undefined,
    metadata: { recovery_hint: error.hint },
  };
}
