import { z } from "zod";
import type { Log } from "../lib/log/events.ts";
import type { Jobs } from "../lib/runs/jobs.ts";
import type { Progress } from "../lib/runs/manifest.ts";
import { PathGuard } from "../lib/runs/path_guard.ts";
import type { Run } from "../lib/runs/run.ts";
import type { Services } from "../lib/runs/services.ts";
import type { Needs } from "../lib/sandbox/capabilities.ts";
import type { FileParameters, OpenedFiles } from "./file_parameters.ts";
import type { InProfiles } from "./profiles.ts";

export type Shape = Record<string, z.ZodType>;
export type Values<S extends Shape> = z.output<z.ZodObject<S>>;
export type Arguments<I extends Shape, F extends FileParameters> = Values<I> & OpenedFiles<F>;
export type Structure = Record<string, unknown>;

/** What a tool may know of the call that it serves. */
export interface Call extends Services {
  jobs: Jobs;
  /** Carries the ids of this call. */
  log: Log;
  /** Fires when the client gives up on the request. */
  signal: AbortSignal;
  clientName: string;
  /** Whether the client shows MCP Apps. */
  showsApps: boolean;
  workflowRunId: string | null;
  /** Called by its dotted name, as programs written for the Python server do. */
  isDotted: boolean;
  /** The tools of the profile in force. */
  servedTools: Tool[];
  /** Goes into the result's `warnings`. */
  warnings: string[];
  onProgress(progress: Progress): void;
}

export type Reply =
  | { structure: Structure }
  | { forApp: object }
  | { text: string; png: Uint8Array };

export interface Description extends InProfiles {
  name: string;
  description: string;
  label?: "experimental" | "experimental / image-dependent" | "advanced";
  /** A further way out to offer when PRESTO is not to be had. */
  withoutPresto?: string;
  /** The page that shows its result, or that it is for such a page alone. MCP Apps names these. */
  ui?: { resourceUri?: string; visibility?: ["app"] };
}

/** One tool, as the server, the readiness check and the docs see it. */
export interface Tool extends Description {
  input: z.ZodObject<Shape>;
  /** Null for a tool that returns an image. */
  output: z.ZodObject<Shape> | null;
  effect: "reads" | "writes" | "ends_run";
  /** What it always asks of PRESTO; null if it can work without. */
  needs: Needs | null;
  /** Where the whole of a list that had to be cut can be had. */
  restHint?: string;
  /** `args` have passed `input`. */
  invoke(args: Structure, call: Call): Promise<Reply>;
  /** On a cluster's node: a part of a run that the server has begun. */
  doPart?(part: string, run: Run, call: Call): Promise<Structure>;
}

export interface Parameters<I extends Shape, F extends FileParameters> {
  /** Path parameters: each is guarded, read and checked before the tool's own step. */
  files?: F;
  input?: I;
}

const workflowRunId = z.string().optional().describe("Groups logs");

export function inputSchema(
  { files = {}, input = {} }: Parameters<Shape, FileParameters>,
  common: Shape = {},
): z.ZodObject<Shape> {
  const paths = Object.entries(files).map(([name, parameter]) => [name, parameter.schema]);
  return z.object({
    ...Object.fromEntries(paths),
    ...input,
    ...common,
    workflow_run_id: workflowRunId,
  });
}

export async function openFiles<I extends Shape, F extends FileParameters>(
  { files }: Parameters<I, F>,
  args: Structure,
  guard: PathGuard,
): Promise<Arguments<I, F>> {
  const opened = { ...args };
  for (const [name, parameter] of Object.entries(files ?? {})) {
    opened[name] = await parameter.open(args[name], guard);
  }
  return opened as Arguments<I, F>;
}

interface PlainTool<I extends Shape, F extends FileParameters, O extends Shape>
  extends Description, Parameters<I, F> {
  /** `warnings` is added to every result. */
  output: O;
  /** `reads` if absent. */
  effect?: Tool["effect"];
  restHint?: string;
  handle(args: Arguments<I, F>, call: Call): Promise<NoInfer<Values<O>>>;
}

/** A tool that answers at once and makes no run. */
export function defineTool<
  O extends Shape,
  I extends Shape = Record<never, never>,
  F extends FileParameters = Record<never, never>,
>(tool: PlainTool<I, F, O>): Tool {
  return {
    ...tool,
    input: inputSchema(tool),
    output: z.object({ ...tool.output, warnings: z.array(z.string()) }),
    effect: tool.effect ?? "reads",
    needs: null,
    async invoke(args: Structure, call: Call): Promise<Reply> {
      const opened = await openFiles(tool, args, new PathGuard(call.settings));
      return { structure: await tool.handle(opened, call) };
    },
  };
}

interface AppTool<I extends Shape> extends Description, Parameters<I, Record<never, never>> {
  effect?: Tool["effect"];
  handle(args: Values<I>, call: Call): Promise<object>;
}

/** A tool for our own page in a chat. No model sees it, so its answer is neither described nor cut. */
export function defineAppTool<I extends Shape>(tool: AppTool<I>): Tool {
  return {
    ...tool,
    ui: { visibility: ["app"] },
    input: inputSchema(tool),
    output: null,
    effect: tool.effect ?? "reads",
    needs: null,
    invoke: async (args, call) => ({ forApp: await tool.handle(args as Values<I>, call) }),
  };
}

interface ImageTool<I extends Shape, F extends FileParameters>
  extends Description, Parameters<I, F> {
  handle(args: Arguments<I, F>, call: Call): Promise<{ text: string; png: Uint8Array }>;
}

/** It has no output schema, because some clients drop images that come with structured content. */
export function defineImageTool<I extends Shape, F extends FileParameters>(
  tool: ImageTool<I, F>,
): Tool {
  return {
    ...tool,
    input: inputSchema(tool),
    output: null,
    effect: "reads",
    needs: null,
    invoke: async (args, call) =>
      await tool.handle(await openFiles(tool, args, new PathGuard(call.settings)), call),
  };
}
