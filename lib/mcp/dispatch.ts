// @ts-types="@modelcontextprotocol/sdk/types"
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { Buffer } from "node:buffer";
import type { Call, Reply, Structure, Tool } from "../../tools/define.ts";
import { TOOLS } from "../../tools/index.ts";
import { isInProfile } from "../../tools/profiles.ts";
import { CodedError, quote, toCodedError } from "../errors.ts";
import { failureEvent, type Log, withFields } from "../log/events.ts";
import { nearestName } from "../nearest_name.ts";
import { isRunId, newRunId } from "../runs/run_id.ts";
import { runUri } from "../runs/uris.ts";
import { parseArguments } from "./arguments.ts";
import type { Backend } from "./backend.ts";
import { listedName, parseName, respellAdvice } from "./names.ts";
import { REFUSAL_KEY } from "./refusal.ts";
import { fitResult } from "./result_size.ts";

export type Request =
  & { name: string; arguments: Structure; requestId: string }
  & Pick<Call, "signal" | "clientName" | "showsApps" | "onProgress">;

function findTool(called: string, servedTools: Tool[], { settings }: Backend): Tool {
  const name = parseName(called)?.name;
  const tool = servedTools.find((served) => served.name === name);
  if (tool) return tool;
  const nearest = nearestName(name ?? called, servedTools.map((served) => served.name));
  const remedy = TOOLS.some((known) => known.name === name)
    ? `It is not in the profile ${settings.toolProfile}: set PRESTO_TOOL_PROFILE=all.`
    : `The nearest is ${listedName(nearest, "portable")}.`;
  throw new CodedError("UNKNOWN_TOOL", `Unknown tool: ${called.slice(0, 100)}`, remedy);
}

function workflowRunIdOf({ workflow_run_id: given }: Structure, warnings: string[]): string | null {
  if (typeof given === "string" && isRunId(given)) return given;
  if (given) warnings.push(`workflow_run_id ${quote(given)} is no run id and was ignored.`);
  return null;
}

function textBlock(value: unknown): { type: "text"; text: string } {
  return { type: "text", text: typeof value === "string" ? value : JSON.stringify(value, null, 2) };
}

function toResult(tool: Tool, reply: Reply, call: Call, backend: Backend): CallToolResult {
  if ("forApp" in reply) return { content: [], structuredContent: { ...reply.forApp } };
  if ("png" in reply) {
    const data = Buffer.from(reply.png).toString("base64");
    const text = backend.respell([reply.text, ...call.warnings].join("\n"));
    return { content: [{ type: "image", mimeType: "image/png", data }, textBlock(text)] };
  }
  const { warnings: own = [], run_id: runId } = reply.structure;
  const warnings = [...new Set([...own as string[], ...call.warnings])];
  const whole = respellAdvice({ ...reply.structure, warnings }, backend.respell);
  const restHint = tool.restHint ??
    (typeof runId === "string" ? `The whole is in ${runUri(runId, "manifest")}.` : "Ask for less.");
  // Programs written for the Python server chain every name in a list, so theirs stay whole.
  const structuredContent = call.isDotted && call.settings.toolNames === "portable"
    ? whole
    : fitResult(whole, backend.respell(restHint));
  // list_runs gives one text block per row, as it did in the Python server.
  const { result: rows }: Structure = structuredContent;
  const blocks = Array.isArray(rows)
    ? [...rows, ...structuredContent.warnings]
    : [structuredContent];
  return { content: blocks.map(textBlock), structuredContent };
}

function logEnd(log: Log, structure: Structure | undefined, startMs: number): void {
  const hasFailed = ["FAILED", "TIMEOUT", "failed"].includes(String(structure?.status));
  const text = (value: unknown): string | undefined =>
    typeof value === "string" ? value : undefined;
  log({
    event_type: hasFailed ? "tool_call_failed" : "tool_call_completed",
    level: hasFailed ? "WARNING" : "INFO",
    message: text(structure?.error) ?? text(structure?.status) ?? "done",
    status: hasFailed ? "failed" : "completed",
    run_id: text(structure?.run_id),
    error_type: text(structure?.error_code),
    error_message: text(structure?.error),
    duration_ms: Math.round(performance.now() - startMs),
    output_summary: structure,
    metadata: { recovery_hint: structure?.hint },
  });
}

function toRefusal(error: CodedError, warnings: string[], { respell }: Backend): CallToolResult {
  const { code, problem, message } = error;
  // A misspelt argument is often the very cause.
  const steps = [...error.steps, ...warnings].map(respell);
  const content = [textBlock(respell([message, ...warnings].join(" ")))];
  return { isError: true, content, _meta: { [REFUSAL_KEY]: { code, problem, steps } } };
}

/** One tool call, from lenient arguments to a result that fits. Never throws. */
export async function dispatch(request: Request, backend: Backend): Promise<CallToolResult> {
  const startMs = performance.now();
  const warnings: string[] = [];
  const workflowRunId = workflowRunIdOf(request.arguments, warnings);
  const log = withFields(backend.log, {
    tool_name: `presto.${parseName(request.name)?.name ?? request.name}`.slice(0, 100),
    tool_call_id: newRunId(),
    request_id: request.requestId,
    workflow_id: workflowRunId ?? undefined,
  });
  log({ event_type: "tool_call_started", message: "called", input_summary: request.arguments });
  try {
    const servedTools = TOOLS.filter((tool) => isInProfile(tool, backend.settings.toolProfile));
    const tool = findTool(request.name, servedTools, backend);
    const args = parseArguments(tool.input, request.arguments, warnings);
    const isDotted = parseName(request.name)?.isDotted ?? false;
    const call: Call = {
      ...backend,
      ...request,
      servedTools,
      log,
      workflowRunId,
      isDotted,
      warnings,
    };
    const result = toResult(tool, await tool.invoke(args, call), call, backend);
    logEnd(log, tool.output ? result.structuredContent : undefined, startMs);
    return result;
  } catch (thrown) {
    const error = toCodedError(thrown);
    log({
      ...failureEvent(error, performance.now() - startMs),
      event_type: "tool_call_failed",
      level: error.code === "INTERNAL_ERROR" ? "ERROR" : "WARNING",
    });
    return toRefusal(error, warnings, backend);
  }
}
