import { extname, join } from "path";
import { newTimedId } from "./ids.ts";
import { jsonLine, type LogRecord, type TimedEvent } from "./records.ts";
import type { Redactor } from "./redaction.ts";

/** Text to add to a file of a workflow's log folder. */
export type Addition = [file: string, text: string];

export interface LedgerOptions {
  redact: Redactor;
  runsDir: string;
  captureOutput: boolean;
}

/** Turns events into the records of calls, commands, products and errors. */
export class Ledger {
  readonly #openCalls = new Map<string | null, LogRecord>();
  /** By run and batch. */
  readonly #openCommands = new Map<string, LogRecord>();
  readonly #failedCommands = new Map<string | null, LogRecord>();
  /** A failed run fails its call too; that is one error, not two. */
  readonly #callsWithError = new Set<string | null>();

  constructor(private readonly options: LedgerOptions) {}

  additions(event: TimedEvent, record: LogRecord): Addition[] {
    const commandKey = `${record.run_id} ${record.metadata.batch}`;
    switch (record.event_type) {
      case "tool_call_started":
        this.#openCalls.set(record.tool_call_id, record);
        return [];
      case "tool_call_completed":
      case "tool_call_failed":
        return this.#endCall(record);
      case "presto_command_started":
        this.#openCommands.set(commandKey, record);
        return [];
      case "presto_command_completed":
        this.#openCommands.delete(commandKey);
        if (record.status === "failed") this.#failedCommands.set(record.run_id, record);
        return this.#command(record, event.metadata);
      case "artifact_generated":
        return this.#artifacts(record, event.artifact_paths ?? []);
      case "step_completed":
        this.#failedCommands.delete(record.run_id);
        return [];
      case "step_failed":
        if (this.#openCalls.has(record.tool_call_id)) this.#callsWithError.add(record.tool_call_id);
        return [...this.#stoppedCommands(record), this.#error(record)];
      case "error":
        return [this.#error(record)];
      default:
        return [];
    }
  }

  #endCall(end: LogRecord): Addition[] {
    const start = this.#openCalls.get(end.tool_call_id);
    this.#openCalls.delete(end.tool_call_id);
    const isRecorded = this.#callsWithError.delete(end.tool_call_id);
    const output = end.output_summary as { artifact_uris?: string[] } | null;
    const call: Addition = [
      "tool_calls.jsonl",
      jsonLine({
        tool_call_id: end.tool_call_id,
        tool_name: end.tool_name,
        request_id: end.request_id,
        run_id: end.run_id,
        status: end.status,
        started_at: start?.timestamp ?? null,
        finished_at: end.timestamp,
        duration_ms: end.duration_ms,
        input_summary: start?.input_summary ?? null,
        output_summary: output,
        artifact_paths: output?.artifact_uris ?? end.artifact_paths,
        error_type: end.error_type,
        error_message: end.error_message,
        recovery_hint: end.metadata.recovery_hint ?? null,
      }),
    ];
    return end.status === "failed" && !isRecorded ? [call, this.#error(end)] : [call];
  }

  /** A command that was cancelled, or stopped by a limit, has no event of its own end. */
  #stoppedCommands(failure: LogRecord): Addition[] {
    const stopped = [...this.#openCommands].filter(([, start]) => start.run_id === failure.run_id);
    return stopped.flatMap(([key, start]) => {
      this.#openCommands.delete(key);
      const duration_ms = Date.parse(failure.timestamp) - Date.parse(start.timestamp);
      return this.#command({ ...failure, duration_ms, metadata: start.metadata });
    });
  }

  #command(end: LogRecord, whole: Record<string, unknown> = {}): Addition[] {
    const { redact, runsDir, captureOutput } = this.options;
    const { metadata, timestamp, duration_ms, run_id } = end;
    const id = newTimedId();
    const argv = (metadata.presto_argv ?? []) as string[];
    const copies = (captureOutput ? ["stdout", "stderr"] : []).map((stream): Addition => [
      `commands/${id}.${stream}.txt`,
      redact.text(String(whole[`${stream}_tail`] ?? ""), Infinity),
    ]);
    const start = new Date(Date.parse(timestamp) - (duration_ms ?? 0));
    const line = jsonLine({
      command_id: id,
      command_name: argv[0] ?? null,
      argv,
      cwd: run_id && join(runsDir, run_id, "scratch"),
      start_time: start.toISOString().replace("Z", "+00:00"),
      end_time: timestamp,
      duration_ms,
      return_code: metadata.exit_code ?? null,
      stdout_path: copies[0]?.[0] ?? null,
      stderr_path: copies[1]?.[0] ?? null,
      stdout_tail: metadata.stdout_tail ?? "",
      stderr_tail: metadata.stderr_tail ?? "",
      generated_files: metadata.generated_files ?? [],
      expected_outputs: [],
      missing_outputs: [],
      status: end.status,
      run_id,
      batch: metadata.batch ?? null,
    });
    return [["presto_commands.jsonl", line], ...copies];
  }

  #artifacts(record: LogRecord, paths: string[]): Addition[] {
    return paths.map((path) => [
      "artifacts.jsonl",
      jsonLine({
        timestamp: record.timestamp,
        run_id: record.run_id,
        path: this.options.redact.text(path),
        artifact_type: record.metadata.artifact_type ?? (extname(path).slice(1) || "other"),
        created_by_tool: record.tool_name,
        candidate_id: record.metadata.candidate_id ?? null,
      }),
    ]);
  }

  #error(record: LogRecord): Addition {
    const command = this.#failedCommands.get(record.run_id);
    this.#failedCommands.delete(record.run_id);
    return [
      "errors.jsonl",
      jsonLine({
        timestamp: record.timestamp,
        run_id: record.run_id,
        what: record.message,
        error_type: record.error_type,
        error_message: record.error_message ?? record.message,
        tool_name: record.tool_name,
        tool_call_id: record.tool_call_id,
        return_code: record.metadata.exit_code ?? null,
        stderr_tail: command?.metadata.stderr_tail ?? null,
        recovery_hint: record.metadata.recovery_hint ?? null,
      }),
    ];
  }
}
