import { join } from "path";
import { CodedError } from "../../../errors.ts";
import { removeTree } from "../../../files.ts";
import { readInf } from "../../../formats/presto/inf.ts";
import { inOwnFrame, keepsTimes } from "../../../presto/barycentred_input.ts";
import { keepInf } from "../../../presto/series.ts";
import type { Batch, BatchReport, Task } from "../../../sandbox/batch.ts";
import type { BatchResult, EngineJob } from "../engine.ts";
import type { DmBatch } from "../../planning/search_plan.ts";
import { batchCost, dedispersionCalls } from "./costs.ts";
import { type Dedispersion, dedispersion, readDedispersion } from "./dedispersion.ts";
import { fourierCommands, type FourierSetup, readPeriodicHits } from "./fourier.ts";
import { seriesShape, splitEvenly } from "./layout.ts";
import { taskFailure } from "./outcome.ts";
import { addPulses, pulseArgv, type PulseSetup, readPulseHits } from "./pulses.ts";
import { NO_CLIPPING, SERIES_STEM } from "./staged_source.ts";
import { durationS } from "../../../observation/observation.ts";

const KEPT_PRODUCT = /\.(dat|inf|fft|singlepulse|cand)$|_ACCEL_\d+(_JERK_\d+)?$/;

/** What the batches of one call share. */
export interface Stage {
  job: EngineJob;
  staged: string[];
  editor: string[];
  searcher: string[];
  wisdom: { links: Batch["links"]; env: Record<string, string> };
}

interface Trial {
  dm: number;
  stem: string;
  /** Absent where the source is a series. */
  made?: Dedispersion;
  fourierTask?: Task;
  pulseTask?: Task;
}

/** One batch of DMs in one sandbox. Tasks start as their series appear, so no core waits. */
export class DmBatchWork {
  readonly batch: Batch;
  readonly #trials: Trial[];
  readonly #fourier: FourierSetup | null;
  readonly #pulses: PulseSetup | null;
  readonly #sampleTimeS: number;

  constructor(private readonly stage: Stage, readonly dms: DmBatch) {
    const {
      job: { run, source: { observation }, plan, zapped },
      staged,
      editor,
      searcher,
      wisdom,
    } = stage;
    const { fourier: periodic = null, single_pulse: singlePulse = null } = plan.methods;
    const series = seriesShape(observation, plan, dms.downsample);
    const { workers, pulseTasks, seconds, memoryMb } = batchCost(
      observation,
      plan,
      dms,
      run.limits,
    );
    this.#sampleTimeS = series.sampleTimeS;
    this.#fourier = periodic && {
      ...{ periodic, series, editor, env: wisdom.env },
      // Where much of prepsubband's series is filler, a cut puts the mean in its place.
      isFftReady: !observation.inf && series.realSamples > 0.95 * series.numSamples,
      isZapping: zapped.length > 0,
      keepsSpectra: plan.keepIntermediates,
      threads: Math.floor(workers / dms.numDms),
    };
    this.#pulses = singlePulse &&
      {
        singlePulse,
        series,
        searcher,
        downsample: dms.downsample,
        durationS: durationS(observation),
      };
    const ending = [
      ...keepsTimes(observation, plan.frame) ? ["-nobary"] : [],
      ...[NO_CLIPPING, ...staged],
    ];
    const calls = observation.inf ? [] : dedispersionCalls(observation, dms, workers)
      .map((call, at) =>
        dedispersion(observation, { ...call, name: `d${at}` }, series, { ending, editor })
      );
    this.#trials = observation.inf
      ? [{ dm: dms.dmLow, stem: SERIES_STEM }]
      : calls.flatMap((made) => made.trials.map((trial) => ({ ...trial, made })));
    const name = dms.name.replace(/[^A-Za-z0-9-]/g, "-");
    this.batch = {
      ...{ name, folder: name, workers, estimate: { seconds, memoryMb } },
      links: wisdom.links,
      // The long single-pulse tasks come before the short Fourier ones, which then fill the gaps.
      tasks: [
        ...calls.map((call) => call.task),
        ...this.#addPulseTasks(pulseTasks),
        ...this.#addFourierTasks(),
      ],
    };
    if (!plan.keepIntermediates) this.batch.tasks.push(this.#tidyingTask());
  }

  /** On a cluster, batches may end long before the server comes to collect them. */
  #tidyingTask(): Task {
    const [python] = this.stage.editor;
    const cleanup = this.#trials.map(({ stem }) => `${stem}.dat`);
    const after = this.batch.tasks.map((task) => task.name);
    return { name: "tidy", after, commands: [{ argv: [python, "-S", "-c", ""], cleanup }] };
  }

  #addPulseTasks(count: number): Task[] {
    return splitEvenly(this.#trials, count).map((trials, at) => {
      const argv = pulseArgv(trials.map((trial) => trial.stem), this.#pulses!);
      const commands = [{ argv, log: `pulses${at}.log`, env: this.stage.wisdom.env }];
      const task = { name: `pulses${at}`, after: makersOf(trials), commands };
      for (const trial of trials) trial.pulseTask = task;
      return task;
    });
  }

  #addFourierTasks(): Task[] {
    const setup = this.#fourier;
    if (!setup) return [];
    return this.#trials.map((trial) => {
      const commands = fourierCommands(trial.stem, trial.made?.log ?? "/dev/null", setup);
      return trial.fourierTask = { name: trial.stem, after: makersOf([trial]), commands };
    });
  }

  /** Reads what the batch left, then deletes it. */
  async collect(report: BatchReport): Promise<BatchResult> {
    const { run, plan, source: { observation } } = this.stage.job;
    const folder = this.batch.name;
    const result: BatchResult = { periodic: [], pulses: [], failed: [], secondsSearched: 0 };
    for (const [made, trials] of Map.groupBy(this.#trials, (trial) => trial.made)) {
      let velocity = 0;
      const failure = await attempt(made?.task, report, async () => {
        const summary = made && await readDedispersion(run.files, folder, made);
        velocity = summary?.velocity ?? 0;
        const reachedS = (summary?.samplesWritten ?? Infinity) * this.#sampleTimeS * (1 + velocity);
        result.secondsSearched = Math.min(durationS(observation), reachedS);
      });
      for (const trial of trials) {
        const why = failure ?? await this.#collectTrial(trial, velocity, report, result);
        if (why) result.failed.push({ dm: trial.dm, why });
      }
    }
    if (plan.keepIntermediates) await this.#keepProducts();
    await removeTree(join(run.files.scratchDir, folder));
    return result;
  }

  /** Gives why the trial failed, if it did. What its other search found still counts. */
  async #collectTrial(
    { dm, stem, fourierTask, pulseTask }: Trial,
    velocity: number,
    report: BatchReport,
    result: BatchResult,
  ): Promise<string | null> {
    const { run } = this.stage.job;
    const series = { folder: this.batch.name, stem, dm, velocity };
    const fourierFailure = await attempt(fourierTask, report, async () => {
      if (!this.#fourier) return;
      for (const hit of await readPeriodicHits(run.files, series, this.#fourier)) {
        result.periodic.push(hit);
      }
    });
    const pulseFailure = await attempt(pulseTask, report, async () => {
      if (this.#pulses) addPulses(result, dm, await readPulseHits(run, series, this.#pulses));
    });
    return fourierFailure ?? pulseFailure;
  }

  async #keepProducts(): Promise<void> {
    const { run } = this.stage.job;
    for (const name of await run.files.listProducts(this.batch.name)) {
      if (!KEPT_PRODUCT.test(name)) continue;
      const [path, as] = [join(this.batch.name, name), name.replace(/^[^_]+/, "search")];
      if (!name.endsWith(".inf")) await run.files.keep(path, { as, mayBeEmpty: true });
      else {await keepInf(
          run,
          inOwnFrame(
            await readInf(await run.files.product(path)),
            this.stage.job.source.observation,
          ),
          as.slice(0, -4),
        );}
    }
  }
}

function makersOf(trials: Trial[]): string[] {
  return [...new Set(trials.flatMap(({ made }) => made ? [made.task.name] : []))];
}

/** Reads a task's products. Gives why the task failed or they are not whole; null if all is well. */
async function attempt(
  task: Task | undefined,
  report: BatchReport,
  read: () => Promise<void>,
): Promise<string | null> {
  const failure = task && taskFailure(task, report);
  if (failure) return failure;
  try {
    await read();
    return null;
  } catch (error) {
    if (error instanceof CodedError) return error.problem;
    throw error;
  }
}
