import { basename } from "path";
import type { Candidate } from "../../candidates/candidate.ts";
import { durationS } from "../../observation/observation.ts";
import { openRawData } from "../../presto/raw_data.ts";
import { Run } from "../../runs/run.ts";
import { MAX_DOPPLER } from "../../signal/constants.ts";
import type { Pulsar } from "../../signal/simulation/injection.ts";
import type { MaskFiles } from "../engines/engine.ts";
import { findRatio } from "../../candidates/harmonics.ts";
import { writeInjectedFilterbank } from "../simulation/injected_file.ts";
import { runPipeline } from "../pipeline.ts";
import { batchesNear } from "./injections.ts";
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
  givenMask: MaskFiles | null;
  zapped: ZappedBand[];
}

export interface Outcome {
  /** The best candidate at the pulsar's frequency, or at half or twice it. */
  found: Candidate | undefined;
  /** The pulsar's mean level, in units of one sample's noise in one channel. */
  meanLevel: number;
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

/** Searches copies with pulsars added, by the original's plan and with its thresholds. */
export class CopySearcher {
  /** Undefined until the first copy has been masked. The others then share that mask. */
  #mask: MaskFiles | null | undefined;
  #count = 0;

  constructor(private readonly run: Run, private readonly original: OriginalSearch) {
    this.#mask = original.givenMask ?? undefined;
  }

  #narrowed(pulsars: Pulsar[]): SearchPlan {
    const { plan } = this.original;
    const batches = batchesNear(plan, pulsars.map(({ dm }) => dm), `copy-${this.#count}`).map((
      batch,
    ) => ({ ...batch, methods: batch.methods.filter((name) => name !== "single_pulse") }));
    return {
      ...plan,
      batches,
      mask: this.#mask === null ? { ...plan.mask, source: "none" } : plan.mask,
      methods: { ...plan.methods, single_pulse: undefined },
      // In a real search the other injected pulsars would not compete for the folds.
      maxFolds: plan.maxFolds && plan.maxFolds + pulsars.length - 1,
      keepIntermediates: false,
    };
  }

  async search(pulsars: Pulsar[]): Promise<Outcome[]> {
    const { observation, plan, engines, zapped } = this.original;
    const run = new CopyRun(this.run);
    const path = await run.files.stagingPath(`copy-${++this.#count}.fil`);
    const options = { seed: this.#count, signal: run.signal };
    const { areas } = await writeInjectedFilterbank(path, observation, pulsars, options);
    const name = basename(path);
    const { size, mtime } = await Deno.stat(path);
    const file = { given: name, relativePath: name, name, path, runId: run.id };
    const { drafts, mask } = await runPipeline(run, {
      plan: this.#narrowed(pulsars),
      engines,
      trialsPlan: plan,
      source: await openRawData({ ...file, sizeBytes: size, modifiedMs: mtime?.getTime() ?? 0 }),
      givenMask: this.#mask,
      zapped,
      knownSources: null,
    });
    this.#mask = mask?.files ?? null;
    await run.files.removeIntermediates();
    const candidates = rankDrafts(drafts, observation, plan.frame).map(({ candidate }) =>
      candidate
    );
    const doppler = plan.frame === "barycentric" ? MAX_DOPPLER : 0;
    return pulsars.map(({ periodS }, at) => {
      const toleranceHz = (n: number): number => 1 / durationS(observation) + n * doppler / periodS;
      const found = candidates.find(({ frequency_hz }) =>
        frequency_hz && findRatio(frequency_hz, 1 / periodS, toleranceHz, 2)
      );
      return { found, meanLevel: areas[at] / periodS };
    });
  }
}
