import { basename } from "path";
import type { Candidate } from "../../candidates/candidate.ts";
import { durationS } from "../../observation/observation.ts";
import { openRawData } from "../../presto/raw_data.ts";
import { Run } from "../../runs/run.ts";
import { MAX_DOPPLER } from "../../signal/constants.ts";
import type { Burst, Pulsar, Signal } from "../../signal/simulation/injection.ts";
import type { Mask } from "../../formats/presto/mask.ts";
import { findRatio } from "../../candidates/harmonics.ts";
import { writeInjectedFilterbank } from "../simulation/injected_file.ts";
import { runPipeline } from "../pipeline.ts";
import { batchesNear, driftHz } from "./injections.ts";
import { marginS, methodsFor } from "./targets.ts";
import type { Recording } from "../../formats/recording.ts";
import type { SearchEngines } from "../engines/index.ts";
import type { ZappedBand } from "../methods/method.ts";
import type { SearchPlan } from "../planning/search_plan.ts";
import { rankDrafts } from "../../candidates/ranking.ts";

/** The search whose sensitivity is measured. */
export interface OriginalSearch {
  observation: Recording;
  plan: SearchPlan;
  engines: SearchEngines;
  givenMask: Mask | null;
  zapped: ZappedBand[];
}

export interface Outcome {
  /** The best candidate at a burst's time, or at a pulsar's frequency or half or twice it. */
  found: Candidate | undefined;
  /** A burst's area, or a pulsar's mean level, in units of one sample's noise in one channel. */
  size: number;
}

function isPulsarAt(
  { frequency_hz }: Candidate,
  pulsar: Pulsar,
  { observation, plan }: OriginalSearch,
): boolean {
  const doppler = plan.frame === "barycentric" ? MAX_DOPPLER : 0;
  const toleranceHz = (n: number): number =>
    1 / durationS(observation) + n * (doppler / pulsar.periodS + driftHz(pulsar, observation));
  return frequency_hz !== null &&
    findRatio(frequency_hz, 1 / pulsar.periodS, toleranceHz, 2) !== null;
}

function isBurstAt(
  { time_sec }: Candidate,
  burst: Burst,
  { observation }: OriginalSearch,
): boolean {
  return time_sec !== null && Math.abs(time_sec - burst.timeS) < marginS(burst, observation);
}

/** One copy's part of a run. It stages its own files, and its stages are not the run's progress. */
class CopyRun extends Run {
  constructor(private readonly whole: Run) {
    super(whole.manifest, whole.services, whole.signal, whole.log);
    this.limits = whole.limits;
  }

  override reportProgress(): void {}

  override save(): Promise<void> {
    return this.whole.save();
  }
}

/** Searches copies with pulsars, or else bursts, added, by the original's plan and with its thresholds. */
export class CopySearcher {
  #count = 0;

  constructor(private readonly run: Run, private readonly original: OriginalSearch) {}

  #narrowed(signals: Signal[]): SearchPlan {
    const { plan } = this.original;
    const used = methodsFor(plan, "periodS" in signals[0]);
    const planned = plan.batches
      .map((batch) => ({ ...batch, methods: batch.methods.filter((name) => used.includes(name)) }))
      .filter(({ methods }) => methods.length > 0);
    const batches = batchesNear(planned, signals.map(({ dm }) => dm), `copy-${this.#count}`);
    return {
      ...plan,
      batches,
      methods: Object.fromEntries(used.map((name) => [name, plan.methods[name]])),
      // In a real search the other injected pulsars would not compete for the folds.
      maxFolds: plan.maxFolds && plan.maxFolds + signals.length - 1,
      keepIntermediates: false,
    };
  }

  async search(signals: Signal[]): Promise<Outcome[]> {
    const { observation, plan, engines, givenMask, zapped } = this.original;
    const run = new CopyRun(this.run);
    const path = await run.files.stagingPath(`copy-${++this.#count}.fil`);
    const options = { seed: this.#count, signal: run.signal };
    const { areas } = await writeInjectedFilterbank(path, observation, signals, options);
    const name = basename(path);
    const { size, mtime } = await Deno.stat(path);
    const file = { given: name, relativePath: name, name, path, runId: run.id };
    const { drafts } = await runPipeline(run, {
      plan: this.#narrowed(signals),
      engines,
      trialsPlan: plan,
      source: await openRawData({ ...file, sizeBytes: size, modifiedMs: mtime?.getTime() ?? 0 }),
      givenMask,
      zapped,
      knownSources: null,
    });
    await run.files.removeIntermediates();
    const candidates = rankDrafts(drafts, observation, plan.frame).map(({ candidate }) =>
      candidate
    );
    return signals.map((signal, at) =>
      "periodS" in signal
        ? {
          found: candidates.find((one) => isPulsarAt(one, signal, this.original)),
          size: areas[at] / signal.periodS,
        }
        : {
          found: candidates.find((one) => isBurstAt(one, signal, this.original)),
          size: areas[at],
        }
    );
  }
}
