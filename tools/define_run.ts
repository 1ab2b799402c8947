import { z } from "zod";
import { CodedError } from "../lib/errors.ts";
import { holdsSyntheticData } from "../lib/formats/synthetic.ts";
import { envelopeShape, toEnvelope } from "../lib/runs/envelope.ts";
import { attachPresto, type RunWork } from "../lib/runs/lifecycle.ts";
import { runOnNode } from "../lib/runs/node_jobs.ts";
import { PathGuard } from "../lib/runs/path_guard.ts";
import type { Run } from "../lib/runs/run.ts";
import { type Needs, requireNeeds } from "../lib/sandbox/capabilities.ts";
import { settlesWithin } from "../lib/waiting.ts";
import {
  type Arguments,
  type Call,
  type Description,
  inputSchema,
  openFiles,
  type Parameters,
  type Reply,
  type Shape,
  type Structure,
  type Tool,
  type Values,
} from "./define.ts";
import type { FileParameters } from "./file_parameters.ts";

// Long enough to learn that an engine is absent. A pull takes longer, and the run waits for it.
const READINESS_WAIT_SECONDS = 5;

interface RunTool<I extends Shape, F extends FileParameters, R extends Shape>
  extends Description, Parameters<I, F> {
  /** Null for a tool that needs no PRESTO. */
  needs: Needs | null;
  /** For a tool whose needs depend on its arguments; `needs` is then the usual case. */
  needsFor?(args: Arguments<I, F>, call: Call): Needs | null | Promise<Needs | null>;
  startsRuns?: RunWork["startsRuns"];
  /** The run to go on with and the arguments it had, if the call asks to resume one. */
  resume?(args: Structure, call: Call): Promise<{ runId: string; args: Structure } | null>;
  /** Refuses what the schema cannot, before a run is made. */
  check?(args: Arguments<I, F>, call: Call): void | Promise<void>;
  /** Parameters that the result repeats: a file by the path given, an absent one as null. */
  echoes?: (keyof NoInfer<I & F> & string)[];
  result: R;
  run(args: Arguments<I, F>, run: Run, call: Call): Promise<NoInfer<Values<R>>>;
  /** Too heavy for a login node: on a cluster, `run` is one job. */
  isHeavy?: boolean;
  /** For a `run` that sends jobs to the nodes itself: what one of them does. */
  runPart?(part: string, args: Arguments<I, F>, run: Run, call: Call): Promise<Structure>;
}

const background = z.boolean().optional().describe("true: return at once; false: wait to the end");

/** Without its bounds and description, which would only cost a client tokens. */
function echoSchema(parameter: z.core.$ZodType): z.ZodType {
  if (parameter instanceof z.ZodOptional) return echoSchema(parameter.unwrap()).nullable();
  if (parameter instanceof z.ZodDefault) return echoSchema(parameter.unwrap());
  if (parameter instanceof z.ZodArray) return z.array(echoSchema(parameter.element));
  if (parameter instanceof z.ZodNumber) return parameter.format ? z.int() : z.number();
  return z.string();
}

async function refuseIfUnready(needs: Needs, call: Call, wayOut?: string): Promise<void> {
  const readiness = call.sandbox.ready();
  try {
    if (await settlesWithin(readiness, READINESS_WAIT_SECONDS)) {
      requireNeeds((await readiness).capabilities, needs);
    }
  } catch (error) {
    if (!wayOut || !(error instanceof CodedError)) throw error;
    throw new CodedError(error.code, error.problem, [...error.steps, wayOut]);
  }
}

function waitSeconds(inBackground: unknown, call: Call): number {
  if (inBackground === undefined && !call.isDotted) return call.settings.foregroundSeconds;
  return inBackground ? 0 : Infinity;
}

/** A tool whose every call is a recorded run. Its `run` holds the domain step and nothing else. */
export function defineRunTool<
  R extends Shape,
  I extends Shape = Record<never, never>,
  F extends FileParameters = Record<never, never>,
>(tool: RunTool<I, F, R>): Tool {
  const input = inputSchema(tool, { background });
  const echoed = (of: (name: string) => unknown) =>
    Object.fromEntries((tool.echoes ?? []).map((name) => [name, of(name)]));
  const result = z.object({ ...echoed((name) => echoSchema(input.shape[name])), ...tool.result });

  const needsOf = async (args: Arguments<I, F>, call: Call): Promise<Needs | null> =>
    tool.needsFor ? await tool.needsFor(args, call) : tool.needs;

  async function doPart(part: string, run: Run, call: Call): Promise<Structure> {
    const args = await openFiles(tool, run.manifest.arguments!, new PathGuard(call.settings));
    const needs = await needsOf(args, call);
    if (needs) await attachPresto(run, needs);
    run.manifest.scheduler = "slurm";
    return await (tool.runPart?.(part, args, run, call) ?? tool.run(args, run, call));
  }

  async function invoke(allArgs: Structure, call: Call): Promise<Reply> {
    const startMs = performance.now();
    const { background: inBackground, workflow_run_id: _, ...ownArgs } = allArgs;
    const resumed = await tool.resume?.(ownArgs, call);
    const givenArgs = resumed?.args ?? ownArgs;
    const guard = new PathGuard(call.settings);
    const args = await openFiles(tool, givenArgs, guard);
    await tool.check?.(args, call);
    const needs = await needsOf(args, call);
    if (needs) await refuseIfUnready(needs, call, tool.withoutPresto);
    const runId = await call.jobs.start({
      tool: tool.name,
      arguments: givenArgs,
      inputs: guard.resolved,
      needs,
      resumeRunId: resumed?.runId,
      isResumable: tool.resume !== undefined,
      startsRuns: tool.startsRuns,
      workflowRunId: call.workflowRunId,
      warnings: call.warnings,
      log: call.log,
      async step(run) {
        run.manifest.synthetic ||= holdsSyntheticData(args);
        const isElsewhere = tool.isHeavy && !call.sandbox.scheduler.isLocal;
        const own = await (isElsewhere ? runOnNode(run, tool.name) : tool.run(args, run, call));
        // Parsing keeps NaN, and any field that the schema does not promise, out of a SUCCESS.
        const echoes = echoed((name) => givenArgs[name] ?? null);
        return result.parse({ ...echoes, ...own });
      },
    });
    const seconds = waitSeconds(inBackground, call) - (performance.now() - startMs) / 1000;
    const { signal, onProgress } = call;
    const manifest = inBackground
      ? await call.jobs.manifest(runId)
      : await call.jobs.wait(runId, { seconds, signal, onProgress });
    return { structure: toEnvelope(manifest) };
  }

  return {
    ...tool,
    input,
    output: z.object({ ...envelopeShape, result: result.nullable() }),
    effect: "writes",
    invoke,
    doPart,
  };
}
