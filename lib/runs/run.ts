import type { Log } from "../log/events.ts";
import { type Batch, type Command, fingerprint, type Limits } from "../sandbox/batch.ts";
import { commandFailed } from "../sandbox/failures.ts";
import type { Site } from "../sandbox/scheduler.ts";
import { expectedLimits } from "../sandbox/sandbox.ts";
import { type BatchHooks, type BatchOutput, runBatches } from "./batches.ts";
import type { Manifest, Progress } from "./manifest.ts";
import type { Services } from "./services.ts";
import { Workspace } from "./workspace.ts";

/** The pace of less than this says nothing about the rest. */
const LEAST_PACED_PERCENT = 1;

/** What a tool's step works with: its files, the sandbox, and the record of what happened. */
export class Run {
  readonly id: string;
  readonly files: Workspace;
  readonly progressListeners: Set<(progress: Progress) => void> = new Set();
  /** Called once the outcome is recorded, to publish or take back what lies outside the run. */
  readonly endListeners: ((hasSucceeded: boolean) => Promise<unknown>)[] = [];
  /** Those of the runtime once PRESTO is ready; until then, and without it, a machine's. */
  limits: Limits;
  isResumable = false;
  /** Time in which all of the run's jobs waited in a cluster's queue. */
  clusterQueueSeconds = 0;
  #queueNote: string | null = null;
  #progress: Progress | null = null;
  #stage = { name: "", fromPercent: 0, toPercent: 0 };
  /** From where the pace is measured. */
  #paceStart = { percent: 0, ms: performance.now() };
  #reachedPercent = 0;
  #stageSeconds: Record<string, number> = {};
  #saving: Promise<void> = Promise.resolve();
  #lastText = "";
  #batchCount = 0;

  constructor(
    readonly manifest: Manifest,
    readonly services: Services,
    /** Fires on cancel_run and at shutdown. Long loops call `signal.throwIfAborted()`. */
    readonly signal: AbortSignal,
    readonly log: Log,
  ) {
    this.id = manifest.run_id;
    this.files = new Workspace(services.store.path(this.id));
    this.limits = expectedLimits(services.settings);
  }

  /** The server is stopping, and a later one can go on with this run: its files and jobs stay. */
  get isSuspended(): boolean {
    return this.isResumable && this.signal.reason?.code === "INTERRUPTED";
  }

  get site(): Site {
    return this.files.site(this.id);
  }

  warn(...texts: string[]): void {
    const { warnings } = this.manifest;
    for (const text of texts) if (!warnings.includes(text)) warnings.push(text);
  }

  /** What each stage should take, in order. Only the ratios count, since the pace is measured. */
  expectStages(stageSeconds: Record<string, number>): void {
    this.#stageSeconds = stageSeconds;
  }

  /** A stage that was not expected is the whole run. */
  beginStage(name: string): void {
    const at = Object.keys(this.#stageSeconds).indexOf(name);
    const sumTo = (end?: number): number =>
      Object.values(this.#stageSeconds).slice(0, end).reduce((sum, seconds) => sum + seconds, 0);
    const [fromPercent, toPercent] = at < 0
      ? [0, 100]
      : [at, at + 1].map((end) => 100 * sumTo(end) / sumTo());
    this.#stage = { name, fromPercent, toPercent };
    this.reportProgress(name, 0, 1);
    if (at <= 0) this.restartPace();
  }

  get stageName(): string {
    return this.#stage.name;
  }

  /** What is done so far, or up to this share of the stage, took no time, as after a resume. */
  restartPace(share?: number): void {
    if (share !== undefined) this.#reachedPercent = this.#percentAt(share);
    this.#paceStart = { percent: this.#reachedPercent, ms: performance.now() };
  }

  #percentAt(share: number): number {
    const { fromPercent, toPercent } = this.#stage;
    return fromPercent + (toPercent - fromPercent) * Math.min(1, share);
  }

  /** `share` is that of the stage's work, where its items differ in size. */
  reportProgress(stage: string, done: number, total: number, share = done / total || 0): void {
    const reached = this.#percentAt(share);
    const hasBegunAgain = reached < this.#reachedPercent;
    this.#reachedPercent = reached;
    if (hasBegunAgain) this.restartPace();
    const paced = reached - this.#paceStart.percent;
    const secondsEach = (performance.now() - this.#paceStart.ms) / 1000 / paced;
    const eta_s = paced < LEAST_PACED_PERCENT ? null : Math.round((100 - reached) * secondsEach);
    this.showProgress({ stage, done, total, eta_s, percent: Math.round(10 * reached) / 10 });
  }

  /** The percentage never falls. */
  showProgress(progress: Progress): void {
    const percent = Math.max(this.#progress?.percent ?? 0, progress.percent);
    this.#progress = { ...progress, percent };
    this.#announce();
  }

  /** Where a cluster's jobs stand, shown beside whatever stage is reported. */
  reportQueue(note: string | null): void {
    if (note === this.#queueNote) return;
    this.#queueNote = note;
    this.#announce();
  }

  #announce(): void {
    if (!this.#progress) return;
    const note = this.#queueNote ? ` (${this.#queueNote})` : "";
    const progress = { ...this.#progress, stage: this.#progress.stage + note };
    this.manifest.progress = progress;
    for (const listener of this.progressListeners) listener(progress);
  }

  /** Writes never overtake each other. */
  save(): Promise<void> {
    const write = (): Promise<void> => this.services.store.write(this.manifest);
    return this.#saving = this.#saving.then(write, write);
  }

  /** A run can wait for hours, on a file system that a whole cluster shares. */
  async saveIfChanged(): Promise<void> {
    const text = JSON.stringify(this.manifest);
    if (text === this.#lastText) return;
    this.#lastText = text;
    await this.save();
  }

  /** Runs commands in order in one sandbox, and fails the run with the first that fails. */
  async exec(...commands: (string[] | Command)[]): Promise<BatchOutput> {
    const task = {
      name: "main",
      commands: commands.map((command) => Array.isArray(command) ? { argv: command } : command),
    };
    const output = await this.batch({ tasks: [task] });
    const { status, commands: ended } = output.report.tasks[task.name];
    if (status === "ok") return output;
    const { exitCode, tail } = ended[ended.length - 1];
    // The C programs print the offending name on stdout and the complaint on stderr.
    const said = tail || `${output.stdout.slice(-300)} ${output.stderr}`;
    throw commandFailed(task.commands[ended.length - 1].argv[0], exitCode, said);
  }

  /** One sandbox. A failed task is only reported; a limit that stopped the batch is thrown. */
  async batch(batch: Omit<Batch, "name">): Promise<BatchOutput> {
    const outputs: BatchOutput[] = [];
    // A resumed run counts its steps anew, yet must know its jobs in a cluster's queue again.
    const step = this.services.sandbox.scheduler.isLocal ? ++this.#batchCount : fingerprint(batch);
    await this.batches([{ name: `step-${step}`, ...batch }], {
      onDone: (_batch, output) => void outputs.push(output),
    });
    return outputs[0];
  }

  /** Independent batches, which a cluster may run side by side and finish in any order. */
  batches(batches: Batch[], hooks: BatchHooks): Promise<void> {
    return runBatches(this, batches, hooks);
  }

  /** The argument list that runs one of our helper scripts with PRESTO's Python. */
  async python(scriptName: string, source: string): Promise<string[]> {
    const { capabilities } = await this.services.sandbox.ready();
    return [capabilities.python, await this.files.stage(scriptName, source)];
  }
}
