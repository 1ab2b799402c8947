import { readMask } from "../../../formats/presto/mask.ts";
import { badFile } from "../../../formats/text.ts";
import { timeLimitError } from "../../../sandbox/failures.ts";
import {
  type ChannelStatistics,
  newChannelStatistics,
} from "../../../signal/interference/channel_statistics.ts";
import type { Cleaning } from "../../../signal/interference/cleaning.ts";
import { MAX_DOPPLER } from "../../../signal/constants.ts";
import type { BatchResult, EngineJob, EngineSession, MaskFiles } from "../engine.ts";
import type { DmBatch } from "../../planning/search_plan.ts";
import { workerCount } from "./budget.ts";
import { toFoldSpec, writeFold } from "./fold_files.ts";
import { flagsOf, writeMaskFiles } from "./mask_files.ts";
import { Pool } from "../../workers/pool.ts";
import { downsampled } from "./source.ts";
import { type Observation, observationSchema } from "../../../observation/observation.ts";
import type { FoldRequest, FoldResult } from "../../../candidates/periodic/family_folds.ts";
import { mjdOf } from "../../../observation/epoch.ts";
import { siteVelocityOverC } from "../../../signal/motion/earth_velocity.ts";
import { trialDms } from "../../planning/dm_plan.ts";
import type { Report } from "../../workers/report.ts";

const MIN_INTERVAL_SAMPLES = 128;
const DEDISPERSION_SHARE = 0.4;
const MAX_TIMER_MS = 2 ** 31 - 1;

export class BuiltinSession implements EngineSession {
  readonly #pool: Pool;
  readonly #source: Observation;
  #stats?: ChannelStatistics;
  #blankSeconds = 0;
  #cleaning?: { maskPath?: string; cleaning: Cleaning };

  constructor(private readonly job: EngineJob) {
    this.#pool = new Pool(workerCount(job.run.limits), job.run.signal);
    this.#source = observationSchema.parse(job.source.observation);
  }

  async findMask(): Promise<MaskFiles> {
    const stats = await this.#measure(this.#plannedIntervalSamples(), { withPowers: true });
    const flags = await this.#pool.run("findInterference", stats);
    return await writeMaskFiles(this.job.run.files, this.#source, stats, flags);
  }

  async searchDms(
    ...[batches, mask, hooks]: Parameters<EngineSession["searchDms"]>
  ): Promise<void> {
    if (batches.length === 0) return;
    const { limits } = this.job.run;
    const cleaning = await this.#cleaningFor(mask);
    const sizes = batches.map((batch) =>
      batch.numDms * downsampled(this.#source, batch.downsample).numSamples
    );
    // One store serves every batch: shared memory is freed only when all Workers have let go of it.
    const store = new Float32Array(new SharedArrayBuffer(4 * Math.max(...sizes)));
    for (const batch of batches) {
      const limitMs = Math.min(MAX_TIMER_MS, 1000 * limits.timeoutSeconds);
      const timer = setTimeout(() => this.#pool.stop(timeLimitError(limits)), limitMs);
      const result = await this
        .#searchBatch(batch, cleaning, store, (done) => hooks.onProgress(batch, done))
        .finally(() => clearTimeout(timer));
      await hooks.onDone(batch, result);
    }
  }

  async fold(requests: FoldRequest[], mask: MaskFiles | null): Promise<FoldResult[]> {
    if (requests.length === 0) return [];
    const [source, cleaning] = [this.#source, await this.#cleaningFor(mask)];
    const foldable = requests.filter((one) => toFoldSpec(one, source).numSamples >= one.numBins);
    const specs = foldable.map((request) => toFoldSpec(request, source));
    const cubes = (await this.#pool.all(
      "fold",
      this.#pool.shares(specs.length)
        .map(({ from, to }) => ({ source, cleaning, specs: specs.slice(from, to) })),
      this.#reporter("folding"),
    )).flat();
    const results: FoldResult[] = [];
    for (const request of requests) {
      const cube = cubes[foldable.indexOf(request)];
      results.push(
        cube
          ? { pfdPath: await writeFold(this.job, source, request, cube) }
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

  #plannedIntervalSamples(): number {
    const samples = Math.round(this.job.plan.mask.intervalS / this.#source.sampleTimeS);
    return Math.min(this.#source.numSamples, Math.max(MIN_INTERVAL_SAMPLES, samples));
  }

  async #measure(
    intervalSamples: number,
    { withPowers }: { withPowers: boolean },
  ): Promise<ChannelStatistics> {
    if (!withPowers && this.#stats?.intervalSamples === intervalSamples) return this.#stats;
    const source = this.#source;
    const stats = newChannelStatistics(source, intervalSamples);
    const blankCounts = await this.#pool.all(
      "measure",
      this.#pool.shares(stats.numIntervals).map((share) => ({
        source,
        stats,
        withPowers,
        ...share,
      })),
      this.#reporter(withPowers ? "masking interference" : "measuring channels"),
    );
    this.#blankSeconds = blankCounts.reduce((sum, count) => sum + count, 0) * source.sampleTimeS;
    return this.#stats = stats;
  }

  /** Levels are measured here even for a given mask, whose .stats may be in other units. */
  async #cleaningFor(files: MaskFiles | null): Promise<Cleaning> {
    if (this.#cleaning && this.#cleaning.maskPath === files?.maskPath) {
      return this.#cleaning.cleaning;
    }
    const mask = files && await readMask(files.maskPath);
    const intervalSamples = mask
      ? Math.max(1, Math.round(mask.intervalS / this.#source.sampleTimeS))
      : this.#plannedIntervalSamples();
    const stats = await this.#measure(intervalSamples, { withPowers: false });
    const flags = mask ? flagsOf(mask, stats.numIntervals) : new Uint8Array(stats.means.length);
    const cleaning = await this.#pool.run("clean", { stats, flags });
    if (cleaning.gains.every((gain) => gain === 0)) {
      const remedy = "Look at it with presto_view. If it holds data, give a mask that leaves some.";
      throw badFile(this.job.source.file.name, "is constant or masked in every channel", remedy);
    }
    this.#cleaning = { maskPath: files?.maskPath, cleaning };
    return cleaning;
  }

  async #searchBatch(
    batch: DmBatch,
    cleaning: Cleaning,
    store: Float32Array,
    report: Report,
  ): Promise<BatchResult> {
    const [source, dms, { downsample }] = [this.#source, trialDms(batch), batch];
    const { numSamples, sampleTimeS } = downsampled(source, downsample);
    const rows = dms.map((_, index) =>
      store.subarray(index * numSamples, (index + 1) * numSamples)
    );
    await this.#pool.all(
      "dedisperse",
      this.#pool.shares(numSamples).map(({ from, to }) => {
        const series = rows.map((row) => row.subarray(from, to));
        return { source, cleaning, downsample, dms, series, from };
      }),
      (done) => report(DEDISPERSION_SHARE * done),
    );
    const { methods: settings, frame } = this.job.plan;
    const zapped = this.job.zapped.map(({ frequencyHz, widthHz, isBarycentric }) => {
      const shift = isBarycentric === (source.frame === "barycentric") ? 0 : MAX_DOPPLER;
      return { frequencyHz, widthHz: widthHz + 2 * shift * frequencyHz };
    });
    const results = await this.#pool.all(
      "searchSeries",
      dms.map((dm, index) => {
        const samples = rows[index];
        const series = { samples, sampleTimeS, downsample, dm, zapped };
        return { series, methods: batch.methods, settings };
      }),
      (done) => report(DEDISPERSION_SHARE + (1 - DEDISPERSION_SHARE) * done),
    );
    const hits = results.flatMap((found, at) =>
      found?.map((one) => ({ ...one, dm: dms[at] })) ?? []
    );
    const { position, start } = source;
    const doppler = frame === source.frame || !position
      ? 1
      : 1 + siteVelocityOverC(position, mjdOf(start), null);
    return {
      periodic: hits.flatMap(({ periodic = [] }) => periodic)
        .map((hit) => ({ ...hit, frequencyHz: doppler * hit.frequencyHz })),
      pulses: hits.flatMap(({ pulses = [] }) => pulses),
      failed: dms.filter((_, at) => !results[at])
        .map((dm) => ({ dm, why: "its series is one constant value" })),
      crowded: hits.flatMap(({ dm, crowded = [] }) => crowded.map((why) => ({ dm, why }))),
      blankSeconds: this.#blankSeconds,
      secondsSearched: numSamples * sampleTimeS,
    };
  }
}
