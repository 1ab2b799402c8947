import { writeAll } from "../files.ts";
import { parseProgress } from "../formats/presto/progress_lines.ts";
import type { Log } from "../log/events.ts";
import type { Batch, BatchReport } from "../sandbox/batch.ts";
import { requireFinished } from "../sandbox/failures.ts";
import type { Job, QueueState } from "../sandbox/scheduler.ts";
import type { Manifest } from "./manifest.ts";
import { openOutputLog, OutputText } from "./output_logs.ts";
import type { Services } from "./services.ts";
import type { Workspace } from "./workspace.ts";

const MAX_RECORDED_COMMANDS = 40;
const MAX_RECORDED_FILES = 40;

export interface BatchOutput {
  report: BatchReport;
  /** Of commands without a log file; the middle of a very long output is left out. */
  stdout: string;
  stderr: string;
}

export interface BatchHooks {
  /** Called once per finished batch, never for two at once. */
  onDone(batch: Batch, output: BatchOutput): void | Promise<void>;
  /** In place of the run's own progress report, for a caller that knows the whole. */
  onProgress?(batch: Batch, done: number, total: number): void;
}

/** The part of a run that its batches use and keep up to date. */
interface Run {
  id: string;
  manifest: Manifest;
  services: Services;
  files: Workspace;
  signal: AbortSignal;
  log: Log;
  isSuspended: boolean;
  stageName: string;
  clusterQueueSeconds: number;
  warn(text: string): void;
  reportProgress(stage: string, done: number, total: number): void;
  reportQueue(note: string | null): void;
}

function argvsOf(batch: Batch): string[][] {
  return batch.tasks.flatMap((task) => task.commands.map((command) => command.argv));
}

function recordStart({ manifest, log }: Run, { batch, argv }: Job): void {
  const argvs = argvsOf(batch);
  if (manifest.presto_argv.length === 0) {
    manifest.presto_argv = argvs[0] ?? [];
    // Programs written for the Python server expect the bare name first.
    manifest.docker_argv = [argv[0].replace(/^.*[/\\]|\.exe$/g, ""), ...argv.slice(1)];
  }
  manifest.commands.push(...argvs.slice(0, MAX_RECORDED_COMMANDS - manifest.commands.length));
  log({
    event_type: "presto_command_started",
    message: `${batch.name}: ${argvs.length} command(s)`,
    metadata: { batch: batch.name, presto_argv: argvs[0] },
  });
}

async function recordEnd(run: Run, job: Job, output: BatchOutput): Promise<void> {
  const { manifest, log, files } = run;
  const { seconds } = output.report;
  const tasks = Object.values(output.report.tasks);
  const failed = tasks.find((task) => task.status === "failed");
  manifest.exit_code = failed?.commands.at(-1)?.exitCode ?? 0;
  const cpuSeconds = tasks.flatMap((task) => task.commands).reduce((s, c) => s + c.cpuSeconds, 0);
  const usage = manifest.resource_usage ?? {};
  const samples = (usage.samples ?? 0) + 1;
  const cpuPercent = 100 * cpuSeconds / seconds;
  const meanPercent = ((usage.cpu_percent_avg ?? 0) * (samples - 1) + cpuPercent) / samples;
  manifest.resource_usage = {
    peak_memory_mb: Math.round(Math.max(usage.peak_memory_mb ?? 0, output.report.peakMemoryMb)),
    memory_limit_mb: job.limits.memoryMb,
    cpu_percent_peak: Math.round(Math.max(usage.cpu_percent_peak ?? 0, cpuPercent)),
    cpu_percent_avg: Math.round(meanPercent),
    samples,
  };
  log({
    event_type: "presto_command_completed",
    level: failed ? "WARNING" : "INFO",
    message: `${job.batch.name}: exit code ${manifest.exit_code}`,
    status: failed ? "failed" : "completed",
    duration_ms: Math.round(seconds * 1000),
    metadata: {
      batch: job.batch.name,
      presto_argv: argvsOf(job.batch)[0],
      exit_code: manifest.exit_code,
      generated_files: (await files.listProducts(job.batch.folder)).filter((name) =>
        !name.startsWith(".")
      ).slice(0, MAX_RECORDED_FILES),
      stdout_tail: output.stdout,
      stderr_tail: output.stderr,
    },
  });
}

function describeQueue({ waiting, running, reason }: QueueState): string {
  return `Slurm: ${running} running, ${waiting} waiting${reason ? ` for ${reason}` : ""}`;
}

/** Puts a cluster's queue into the run's record. Time in which no job runs is queue time. */
export function queueRecorder(run: Run): (state: QueueState | null) => void {
  let idleSinceMs: number | null = null;
  return (state) => {
    const nowMs = performance.now();
    if (idleSinceMs !== null) run.clusterQueueSeconds += (nowMs - idleSinceMs) / 1000;
    idleSinceMs = state?.running === 0 ? nowMs : null;
    const { manifest } = run;
    manifest.slurm_job_ids = [...new Set([...manifest.slurm_job_ids, ...state?.jobIds ?? []])];
    run.reportQueue(state && describeQueue(state));
  };
}

/** Sends batches to the sandbox, with their output streamed to disk and their commands recorded. */
export async function runBatches(run: Run, batches: Batch[], hooks: BatchHooks): Promise<void> {
  const { files, signal, services: { sandbox } } = run;
  const { links, copies } = files.takeStaged();
  const staged = batches.map((batch) => ({
    ...batch,
    links: { ...links, ...batch.links },
    copies: { ...copies, ...batch.copies },
  }));
  const onQueue = queueRecorder(run);
  const started = new Map<Job, { stdout: OutputText; stderr: OutputText }>();
  using stdout = await openOutputLog(files.runDir, "stdout");
  using stderr = await openOutputLog(files.runDir, "stderr");
  await sandbox.run(files.site(run.id), staged, {
    signal,
    onQueue,
    warn: (text) => run.warn(text),
    isSuspended: () => run.isSuspended,
    onStart(job): void {
      started.set(job, { stdout: new OutputText(), stderr: new OutputText() });
      recordStart(run, job);
    },
    async onOutput(job, stream, bytes): Promise<void> {
      await writeAll({ stdout, stderr }[stream], bytes);
      const progress = parseProgress(started.get(job)![stream].append(bytes));
      if (!progress) return;
      if (hooks.onProgress) hooks.onProgress(job.batch, progress.done, progress.total);
      else run.reportProgress(run.stageName, progress.done, progress.total);
    },
    async onExit(job, exit): Promise<void> {
      const { stdout, stderr } = started.get(job)!;
      started.delete(job);
      const report = await requireFinished(sandbox, job, exit, String(stderr));
      const output = { report, stdout: String(stdout), stderr: String(stderr) };
      await recordEnd(run, job, output);
      await hooks.onDone(job.batch, output);
    },
  }).finally(() => onQueue(null));
}
