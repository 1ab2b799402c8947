import { stagedBlockSamples } from "../../../presto/raw_data.ts";
import { MAX_DOPPLER } from "../../../signal/constants.ts";
import type { Engine, EngineJob, EngineSession } from "../engine.ts";
import type { DmBatch } from "../../planning/search_plan.ts";
import { dmsPerBatch, estimate } from "./costs.ts";
import { DmBatchWork } from "./dm_batch.ts";
import { BANDS_FILE } from "./fourier.ts";
import { ImageData } from "./image_data.ts";
import { divisors } from "./layout.ts";
import pulsesScript from "./python/pulses.py" with { type: "text" };
import seriesScript from "./python/series.py" with { type: "text" };
import { stageSource } from "./staged_source.ts";
import { chooseFrame } from "../../../presto/frame.ts";

const MAX_DOWNSAMPLING = 128;

/** Lines of low edge, high edge, and 1 if the band needs no Doppler shift. */
function formatBands({ zapped, source, plan }: EngineJob): string {
  const isBarycentric = plan.frame === "barycentric";
  return zapped.map((band) => {
    // Only prepsubband's barycentring tells the velocity; without it, take in any that can be.
    const isShifted = band.isBarycentric !== isBarycentric;
    const isShiftKnown = plan.frame !== source.observation.frame;
    const margin = isShifted && !isShiftKnown ? MAX_DOPPLER * band.frequencyHz : 0;
    const reachHz = band.widthHz / 2 + margin;
    return `${band.frequencyHz - reachHz} ${band.frequencyHz + reachHz} ${+band.isBarycentric}\n`;
  }).join("");
}

class PrestoSession implements EngineSession {
  constructor(private readonly job: EngineJob, private readonly imageData: ImageData) {}

  async searchDms(
    batches: DmBatch[],
    hooks: Parameters<EngineSession["searchDms"]>[1],
  ): Promise<void> {
    if (batches.length === 0) return;
    const { job, job: { run } } = this;
    const [python, editor] = await run.python("series.py", seriesScript);
    await run.files.stage(BANDS_FILE, formatBands(job));
    const stage = {
      ...{ job, staged: await stageSource(job) },
      editor: [python, "-S", editor],
      searcher: await run.python("pulses.py", pulsesScript),
      wisdom: await this.imageData.wisdom(),
    };
    const works = new Map(
      batches.map((dms) => new DmBatchWork(stage, dms)).map((work) => [work.batch.name, work]),
    );
    await run.batches([...works.values()].map((work) => work.batch), {
      onProgress: ({ name }, done, total) => hooks.onProgress(works.get(name)!.dms, done / total),
      async onDone({ name }, { report }): Promise<void> {
        const work = works.get(name)!;
        await hooks.onDone(work.dms, await work.collect(report));
      },
    });
  }

  /** All that a session leaves is in the run's scratch and staging folders, which the run removes. */
  async [Symbol.asyncDispose](): Promise<void> {}
}

export const prestoEngine: Engine = {
  frame: chooseFrame,
  downsamplings: (observation) => divisors(stagedBlockSamples(observation), MAX_DOWNSAMPLING),
  dmsPerBatch,
  estimate,
  async open(job: EngineJob): Promise<EngineSession> {
    return new PrestoSession(job, await ImageData.open(job));
  },
};
