// Our own heavy work on a cluster: each job starts this program again, on a part of the run.
import { join } from "path";
import { VARIABLES } from "../config/variables.ts";
import { CodedError, quote } from "../errors.ts";
import { parseJson, readJson, writeAll } from "../files.ts";
import { sha256 } from "../hashing.ts";
import { excerpt } from "../sandbox/process.ts";
import type { Job, JobExit } from "../sandbox/scheduler.ts";
import { queueRecorder } from "./batches.ts";
import { type Manifest, type Progress, progressSchema } from "./manifest.ts";
import { type NodeOrder, nodeReportSchema } from "./node_order.ts";
import { openOutputLog } from "./output_logs.ts";
import type { Run } from "./run.ts";

/** What a step may add to its run's record, beside warnings. */
const RECORDED_BY_STEPS = [
  "commands",
  "presto_argv",
  "docker_argv",
  "exit_code",
  "resource_usage",
  "input_files",
  "parent_runs",
  "synthetic",
  "hint",
] as const;

function toJob(run: Run, part: string, seconds: number | undefined): Job {
  const { settings } = run.services;
  const name = `node-${sha256(part).slice(0, 16)}`;
  const [planFile, doneFile] = ["json", "done"]
    .map((suffix) => join(run.files.plansDir, `${name}.${suffix}`));
  const [{ cpus }, memoryMb] = [settings, settings.slurmMemoryMb || settings.memoryMb];
  const variables = {
    ...settings.variables,
    [VARIABLES.scheduler.name]: "local",
    [VARIABLES.memoryMb.name]: String(memoryMb),
  };
  const order: NodeOrder = { homeDir: settings.homeDir, variables, runId: run.id, part, doneFile };
  return {
    runId: run.id,
    batch: {
      name,
      tasks: [{ name, commands: [{ argv: [part] }] }],
      estimate: seconds === undefined ? undefined : { seconds, memoryMb },
    },
    argv: [...settings.command, "job", planFile],
    // The setting is the limit of one batch, and a part may have many.
    limits: { cpus, memoryMb, timeoutSeconds: seconds ? Infinity : settings.timeoutSeconds },
    planText: JSON.stringify(order),
    planFile,
    doneFile,
  };
}

async function outcomeOf(job: Job, exit: JobExit, stderr: string): Promise<Manifest | CodedError> {
  if (exit.failure) return exit.failure;
  const { manifest } = nodeReportSchema.safeParse(await readJson(job.doneFile)).data ?? {};
  if (manifest?.error_code) {
    return new CodedError(manifest.error_code, manifest.error!, manifest.hint!);
  }
  return manifest ?? new CodedError(
    "SLURM_JOB_FAILED",
    `presto-mcp ended on the node with exit code ${exit.code}: ${excerpt(stderr)}`,
    `The nodes must see ${quote(job.argv[0])} and all its folders under the same paths.`,
  );
}

/** One job array. A part that fails stops no other. `seconds` is what the longest should take. */
export async function runOnNodes(
  run: Run,
  parts: string[],
  { seconds, onProgress }: { seconds?: number; onProgress(part: string, progress: Progress): void },
): Promise<Map<string, Manifest | CodedError>> {
  const jobs = new Map(parts.map((part) => [toJob(run, part, seconds), { part, stderr: "" }]));
  const outcomes = new Map<string, Manifest | CodedError>();
  const onQueue = queueRecorder(run);
  run.manifest.scheduler = "slurm";
  await run.save();
  using errorLog = await openOutputLog(run.files.runDir, "stderr");
  await run.services.sandbox.scheduler.run([...jobs.keys()], {
    signal: run.signal,
    wantsLiveOutput: true,
    onQueue,
    warn: (text) => run.warn(text),
    isSuspended: () => run.isSuspended,
    onStart() {},
    async onOutput(job, stream, bytes): Promise<void> {
      const [own, text] = [jobs.get(job)!, new TextDecoder().decode(bytes)];
      if (stream === "stderr") {
        own.stderr = (own.stderr + text).slice(-2000);
        return await writeAll(errorLog, bytes);
      }
      const latest = progressSchema.safeParse(parseJson(text.trimEnd().split("\n").at(-1)!)).data;
      if (latest) onProgress(own.part, latest);
    },
    async onExit(job, exit): Promise<void> {
      const { part, stderr } = jobs.get(job)!;
      outcomes.set(part, await outcomeOf(job, exit, stderr));
    },
  }).finally(() => onQueue(null));
  return outcomes;
}

/** One job, whose progress, warnings and failure are the run's own. Gives its result. */
export async function runOnNode(
  run: Run,
  part: string,
  seconds?: number,
): Promise<Manifest["result"]> {
  const onProgress = (_: string, progress: Progress): void => run.showProgress(progress);
  const outcome = (await runOnNodes(run, [part], { seconds, onProgress })).get(part)!;
  if (outcome instanceof CodedError) throw outcome;
  Object.assign(run.manifest, ...RECORDED_BY_STEPS.map((key) => ({ [key]: outcome[key] })));
  run.warn(...outcome.warnings);
  return outcome.result;
}
