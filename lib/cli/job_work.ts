import pLimit from "p-limit";
import { TOOLS } from "../../tools/index.ts";
import type { Settings } from "../config/settings.ts";
import { writeJson } from "../files.ts";
import type { Log } from "../log/events.ts";
import { writeStderr } from "../log/stderr.ts";
import { Jobs } from "../runs/jobs.ts";
import { carryOut } from "../runs/lifecycle.ts";
import type { NodeOrder, NodeReport } from "../runs/node_order.ts";
import { Run } from "../runs/run.ts";
import { RunStore } from "../runs/store.ts";
import type { Programs } from "../sandbox/programs.ts";
import { Sandbox } from "../sandbox/sandbox.ts";
import { INTERRUPTED_STATUS, print } from "./terminal.ts";

const PROGRESS_EVERY_MS = 1000;

/** The server holds the run and writes its manifest; a job has a copy, and prints its progress. */
class NodeRun extends Run {
  override save(): Promise<void> {
    return Promise.resolve();
  }
}

/** A thousand jobs would crowd out the server's own logs, so faults go to the run's stderr. */
const log: Log = ({ level, message, traceback }) => {
  if (level === "ERROR") writeStderr(`${traceback ?? message}\n`);
};

/** Does a part of a run on a cluster's node. Gives the exit status. */
export async function doPart(
  { runId, part, doneFile }: NodeOrder,
  settings: Settings,
  programs: Programs,
  signal: AbortSignal,
): Promise<number> {
  const [store, sandbox] = [new RunStore(settings.runsDir), new Sandbox(settings, programs)];
  const services = { settings, store, sandbox, log };
  // A job outlives its server, and the run then reads as interrupted.
  const manifest = { ...await store.read(runId), error: null, error_code: null, hint: null };
  const [run, jobs] = [new NodeRun(manifest, services, signal, log), new Jobs(services)];
  const call = {
    ...{ ...services, jobs, signal, servedTools: TOOLS, warnings: [], onProgress() {} },
    ...{
      clientName: "Slurm",
      workflowRunId: manifest.workflow_run_id,
      isDotted: false,
      showsApps: false,
    },
  };
  const step = (): Promise<Record<string, unknown>> =>
    TOOLS.find(({ name }) => name === manifest.tool)!.doPart!(part, run, call);
  const timer = setInterval(() => print(JSON.stringify(manifest.progress)), PROGRESS_EVERY_MS);
  (await carryOut(run, { needs: null, step }, pLimit(1)))();
  clearInterval(timer);
  const isOk = manifest.status === "SUCCESS";
  await Promise.allSettled(run.endListeners.map((listener) => listener(isOk)));
  await Promise.all([jobs.close(), sandbox.close()]);
  // With no report, Slurm's state tells the server why the job was ended.
  if (signal.aborted) return INTERRUPTED_STATUS;
  const tasks = { part: { status: isOk ? "ok" as const : "failed" as const, commands: [] } };
  const report: NodeReport = { tasks, stopped: null, peakMemoryMb: 0, seconds: 0, manifest };
  await writeJson(doneFile, report);
  return 0;
}
