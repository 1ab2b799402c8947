import { stageRawData } from "../../../presto/raw_data.ts";
import { stageSeries } from "../../../presto/series.ts";
import type { EngineJob } from "../engine.ts";
import { highestDm } from "./costs.ts";

export const SERIES_STEM = "source";
/** The data are clean, and clipping would cut the pulses of a bright source at low DM. */
export const NO_CLIPPING = "-noclip";

/** Gives the names under which PRESTO sees the data. */
export async function stageSource({ run, source, plan }: EngineJob): Promise<string[]> {
  const { inf, files: [path] } = source.observation;
  if (!inf) return (await stageRawData(run, source, { wholeToDm: highestDm(plan) })).names;
  await stageSeries(run, { file: { ...source.file, path }, suffix: "dat", inf }, {
    stem: SERIES_STEM,
  });
  return [`${SERIES_STEM}.dat`];
}
