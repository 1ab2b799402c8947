import { type StagedRawData, stageRawData } from "../../../presto/raw_data.ts";
import { stageSeries } from "../../../presto/series.ts";
import type { EngineJob } from "../engine.ts";
import { highestDm } from "./costs.ts";

export const SERIES_STEM = "source";
/** The data are clean, and clipping would cut the pulses of a bright source at low DM. */
export const NO_CLIPPING = "-noclip";

export async function stageSource({ run, source, plan }: EngineJob): Promise<StagedRawData> {
  const { inf, files: [path] } = source.observation;
  // A fold's DM may lie a little beyond the last trial's.
  if (!inf) return await stageRawData(run, source, { wholeToDm: 1.05 * highestDm(plan) });
  await stageSeries(run, { file: { ...source.file, path }, suffix: "dat", inf }, {
    stem: SERIES_STEM,
  });
  return { names: [`${SERIES_STEM}.dat`], blockSamples: 1, numSamples: inf.numSamples };
}
