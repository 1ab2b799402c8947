import { timeLimitError } from "../../../sandbox/failures.ts";
import { MAX_DOPPLER } from "../../../signal/constants.ts";
import type { BatchResult, EngineJob, EngineSession } from "../engine.ts";
import type { DmBatch } from "../../planning/search_plan.ts";
import { workerCount } from "./budget.ts";
import { toFoldSpec, writeFold } from "./fold_files.ts";
import { Pool } from "../../workers/pool.ts";
import { downsampled } from "./source.ts";
import { type Observation, observationSchema } from "../../../observation/observation.ts";
import type { FoldRequest, FoldResult } from "../../../candidates/periodic/family_folds.ts";
import { type Doppler, dopplerOf } from "./frame.ts";
import { trialDms } from "../../planning/dm_plan.ts";
import type { Report } from "../../workers/report.ts";

const DEDISPERSION_SHARE = 0.4;
const MAX_TIMER_MS = 2 ** 31 - 1;

export class BuiltinSession implements EngineSession {
  readonly #pool: Pool;
  readonly #source: Observation;
  readonly #doppler: Doppler;

  constructor(private readonly job: EngineJob) {
    this.#pool = new Pool(workerCount(job.run.limits), job.run.signal);
    this.#source = observationSchema.parse(job.source.observation);
    this.#doppler = dopplerOf(this.#source, job.plan.frame);
  }

  async searchDms(
    ...[batches, hooks]: Parameters<EngineSession["searchDms"]>
  ): Promise<void> {
    if (batches.length === 0) return;
    const { limits } = this.job.run;
    const sizes = batches.map((batch) =>
      batch.numDms * (batch.numParts ?? 1) * downsampled(this.#source, batch.downsample).numSamples
    );
    // One store serves every batch: shared memory is freed only when all Workers have let go of it.
    const store = new Float32Array(new SharedArrayBuffer(4 * Math.max(...sizes)));
    for (const batch of batches) {
      const limitMs = Math.min(MAX_TIMER_MS, 1000 * limits.timeoutSeconds);
      const timer = setTimeout(() => this.#pool.stop(timeLimitError(limits)), limitMs);
      const result = await this
        .#searchBatch(batch, store, (done) => hooks.onProgress(batch, done))
        .finally(() => clearTimeout(timer));
      await hooks.onDone(batch, result);
    }
  }

  async fold(requests: FoldRequest[]): Promise<FoldResult[]> {
    if (requests.length === 0) return [];
    const source = this.#source;
    const foldable = requests.filter((one) => toFoldSpec(one, source, 1).numSamples >= one.numBins);
    const specs = foldable.map((request) => toFoldSpec(request, source, this.#doppler(request)));
    const cubes = (await this.#pool.all(
      "fold",
      this.#pool.shares(specs.length)
        .map(({ from, to }) => ({ source, specs: specs.slice(from, to) })),
      this.#reporter("folding"),
    )).flat();
    const results: FoldResult[] = [];
    for (const request of requests) {
      const cube = cubes[foldable.indexOf(request)];
      results.push(
        cube
          ? { pfdPath: await writeFold(this.job, source, request, cube, this.#doppler(request)) }
          : { failure: "there are fewer samples than phase bins" },
      );
    }
    return results;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return Promise.resolve(this.#pool[Symbol.dispose]());
  }

  #reporter(stage: string): Report {
    return (fractionDone) =>
      this.job.run.reportProgress(stage, Math.round(100 * fractionDone), 100);
  }

  async #searchBatch(
    batch: DmBatch,
    store: Float32Array,
    report: Report,
  ): Promise<BatchResult> {
    const [source, dms, { downsample, numParts = 1 }] = [this.#source, trialDms(batch), batch];
    const { numSamples, sampleTimeS } = downsampled(source, downsample);
    const rows = Array.from(
      { length: dms.length * numParts },
      (_, index) => store.subarray(index * numSamples, (index + 1) * numSamples),
    );
    await this.#pool.all(
      "dedisperse",
      this.#pool.shares(numSamples).map(({ from, to }) => {
        const series = rows.map((row) => row.subarray(from, to));
        return { source, downsample, dms, series, from };
      }),
      (done) => report(DEDISPERSION_SHARE * done),
    );
    const { methods: settings } = this.job.plan;
    const zapped = this.job.zapped.map(({ frequencyHz, widthHz, isBarycentric }) => {
      const shift = isBarycentric === (source.frame === "barycentric") ? 0 : MAX_DOPPLER;
      return { frequencyHz, widthHz: widthHz + 2 * shift * frequencyHz };
    });
    const results = await this.#pool.all(
      "searchSeries",
      dms.map((dm, index) => {
        const length = numParts * numSamples;
        const samples = store.subarray(index * length, (index + 1) * length);
        const series = { samples, sampleTimeS, downsample, dm, zapped };
        return { series, methods: batch.methods, settings };
      }),
      (done) => report(DEDISPERSION_SHARE + (1 - DEDISPERSION_SHARE) * done),
    );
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
      secondsSearched: numSamples * sampleTimeS,
    };
  }
}
