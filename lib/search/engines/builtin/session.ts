import type { FoldRequest, FoldResult } from "../../../candidates/periodic/family_folds.ts";
import { ifFound } from "../../../files.ts";
import {
  durationS,
  hasBand,
  type Observation,
  observationSchema,
} from "../../../observation/observation.ts";
import { timeLimitError } from "../../../sandbox/failures.ts";
import { MAX_DOPPLER } from "../../../signal/constants.ts";
import { trialDms } from "../../planning/dm_plan.ts";
import type { DmBatch } from "../../planning/search_plan.ts";
import { Pool } from "../../workers/pool.ts";
import type { Report } from "../../workers/report.ts";
import type { BatchResult, EngineJob, EngineSession } from "../engine.ts";
import { dedispersionShare, roundsOf, workerCount } from "./budget.ts";
import { toFoldSpec, writeFold } from "./fold_files.ts";
import { type Doppler, dopplerOf } from "./frame.ts";
import { downsampled, type StoredBatch } from "./rounds.ts";

const MAX_TIMER_MS = 2 ** 31 - 1;

type Hooks = Parameters<EngineSession["searchDms"]>[1];

export class BuiltinSession implements EngineSession {
  readonly #pool: Pool;
  readonly #source: Observation;
  readonly #doppler: Doppler;
  /** What dedispersion and each method took, over all Workers. */
  readonly #workerSeconds: Record<string, number> = {};

  constructor(private readonly job: EngineJob) {
    this.#source = observationSchema.parse(job.source.observation);
    this.#pool = new Pool(workerCount(this.#source, job.plan, job.run.limits), job.run.signal);
    this.#doppler = dopplerOf(this.#source, job.plan.frame);
  }

  async searchDms(batches: DmBatch[], hooks: Hooks): Promise<void> {
    if (batches.length === 0) return;
    const { run, plan } = this.job;
    // One name, so that a resumed search takes no disk beside what a killed one left.
    const scratchPath = await run.files.stagingPath("dedispersed.series");
    for (const round of roundsOf(this.#source, { ...plan, batches }, run.limits)) {
      await this.#searchRound(round, scratchPath, hooks);
    }
    await ifFound(Deno.remove(scratchPath));
    const metadata = { worker_seconds: this.#workerSeconds };
    run.log({ event_type: "stage_measured", message: "searched DMs", metadata });
  }

  async fold(requests: FoldRequest[]): Promise<FoldResult[]> {
    if (requests.length === 0) return [];
    const source = this.#source;
    const foldable = requests.filter((one) =>
      toFoldSpec(one, source, this.#doppler).numSamples >= one.numBins
    );
    const specs = foldable.map((request) => toFoldSpec(request, source, this.#doppler));
    const cubes = (await this.#pool.all(
      "fold",
      this.#pool.shares(specs.length)
        .map(({ from, to }) => ({ source, specs: specs.slice(from, to) })),
      (done) => this.job.run.reportProgress("folding", Math.round(100 * done), 100),
    )).flat();
    const results: FoldResult[] = [];
    for (const request of requests) {
      const cube = cubes[foldable.indexOf(request)];
      results.push(
        cube
          ? { pfdPath: await writeFold(this.job, source, request, cube, this.#doppler) }
          : { failure: "there are fewer samples than phase bins" },
      );
    }
    return results;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return Promise.resolve(this.#pool[Symbol.dispose]());
  }

  #count(what: string, seconds: number): void {
    this.#workerSeconds[what] = (this.#workerSeconds[what] ?? 0) + seconds;
  }

  #withinLimit<T>(numBatches: number, work: Promise<T>): Promise<T> {
    const { limits } = this.job.run;
    const limitMs = Math.min(MAX_TIMER_MS, 1000 * numBatches * limits.timeoutSeconds);
    const timer = setTimeout(() => this.#pool.stop(timeLimitError(limits)), limitMs);
    return work.finally(() => clearTimeout(timer));
  }

  async #searchRound(
    round: StoredBatch<DmBatch>[],
    scratchPath: string,
    hooks: Hooks,
  ): Promise<void> {
    const [source, { size }] = [this.#source, this.#pool];
    const shares = round.map(({ batch }) => dedispersionShare(source, this.job.plan, batch));
    if (hasBand(source)) {
      const startMs = performance.now();
      const jobs = Array.from({ length: size }, (_, at) => (
        { source, scratchPath, round, share: [at / size, (at + 1) / size] as [number, number] }
      ));
      const report: Report = (done) =>
        round.forEach(({ batch }, at) => hooks.onProgress(batch, shares[at] * done));
      await this.#withinLimit(round.length, this.#pool.all("dedisperse", jobs, report));
      this.#count("dedispersion", size * (performance.now() - startMs) / 1000);
    }
    // All are queued at once, so that no Worker waits for the end of a batch.
    const results = round.map((stored, at) =>
      this.#searchBatch(
        stored,
        scratchPath,
        (done) => hooks.onProgress(stored.batch, shares[at] + (1 - shares[at]) * done),
      )
    );
    // A failure stops them all, and is thrown by the first that is awaited.
    for (const result of results) result.catch(() => {});
    for (const [at, { batch }] of round.entries()) {
      await hooks.onDone(batch, await this.#withinLimit(1, results[at]));
    }
  }

  async #searchBatch(
    stored: StoredBatch,
    scratchPath: string,
    report: Report,
  ): Promise<BatchResult> {
    const { batch } = stored, source = this.#source, dms = trialDms(batch);
    const settings = this.job.plan.methods;
    const zapped = this.job.zapped.map(({ frequencyHz, widthHz, isBarycentric }) => {
      const shift = isBarycentric === (source.frame === "barycentric") ? 0 : MAX_DOPPLER;
      return { frequencyHz, widthHz: widthHz + 2 * shift * frequencyHz };
    });
    const results = await this.#pool.all(
      "searchSeries",
      dms.map((_, index) => ({ ...stored, source, scratchPath, index, zapped, settings })),
      report,
    );
    for (const found of results) {
      found?.forEach(({ seconds }, at) => this.#count(batch.methods[at], seconds));
    }
    const hits = results.flatMap((found, at) =>
      found?.map((one) => ({ ...one, dm: dms[at] })) ?? []
    );
    return {
      periodic: hits.flatMap(({ periodic = [] }) => periodic)
        .map((hit) => ({ ...hit, frequencyHz: this.#doppler(hit) * hit.frequencyHz })),
      pulses: hits.flatMap(({ pulses = [] }) => pulses),
      failed: dms.filter((_, at) => !results[at])
        .map((dm) => ({ dm, why: "its series is one constant value" })),
      crowded: hits.flatMap(({ dm, crowded = [] }) => crowded.map((why) => ({ dm, why }))),
      secondsSearched: durationS(downsampled(source, batch.downsample)),
    };
  }
}
