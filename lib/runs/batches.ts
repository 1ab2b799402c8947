import { parseProgress } from "../formats/progress_lines.ts";
import type { Batch, BatchReport } from "../sandbox/batch.ts";
import { requireFinished } from "../sandbox/failures.ts";
import type { Job } from "../sandbox/scheduler.ts";
import { OutputLogs, OutputText } from "./output_logs.ts";
import type { Run } from "./run.ts";

const MAX_RECORDED_COMMANDS = 40;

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

function recordEnd({ manifest, log }: Run, job: Job, output: BatchOutput, seconds: number): void {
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
      stdout_tail: output.stdout,
      stderr_tail: output.stderr,
    },
  });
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
  const site = { runId: run.id, plansDir: files.plansDir, scratchDir: files.scratchDir };
  const started = new Map<Job, { stdout: OutputText; stderr: OutputText; startMs: number }>();
  using logs = await OutputLogs.open(files.runDir);
  await sandbox.run(site, staged, {
    signal,
    onStart(job): void {
      const startMs = performance.now();
      started.set(job, { stdout: new OutputText(), stderr: new OutputText(), startMs });
      recordStart(run, job);
    },
    async onOutput(job, stream, bytes): Promise<void> {
      await logs.write(stream, bytes);
      const progress = parseProgress(started.get(job)![stream].append(bytes));
      if (!progress) return;
      if (hooks.onProgress) hooks.onProgress(job.batch, progress.done, progress.total);
      else run.reportProgress(run.manifest.tool, progress.done, progress.total);
    },
    async onExit(job, exit): Promise<void> {
      const { stdout, stderr, startMs } = started.get(job)!;
      started.delete(job);
      const report = await requireFinished(sandbox, job, exit, String(stderr));
      const output = { report, stdout: String(stdout), stderr: String(stderr) };
      recordEnd(run, job, output, (performance.now() - startMs) / 1000);
      await hooks.onDone(job.batch, output);
    },
  });
}
