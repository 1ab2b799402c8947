import { type StagedRawData, stageRawData } from "../../../presto/raw_data.ts";
import { stageSeries } from "../../../presto/series.ts";
import type { EngineJob, MaskFiles } from "../engine.ts";
import { highestDm } from "./costs.ts";

export const SERIES_STEM = "source";

export async function stageSource({ run, source, plan }: EngineJob): Promise<StagedRawData> {
  const { file, observation: { inf } } = source;
  // A fold's DM may lie a little beyond the last trial's.
  if (!inf) return await stageRawData(run, source, { wholeToDm: 1.05 * highestDm(plan) });
  await stageSeries(run, { file, suffix: "dat", inf }, { stem: SERIES_STEM });
  return { names: [`${SERIES_STEM}.dat`], blockSamples: 1, numSamples: inf.numSamples };
}

/**
 * The flags that clean raw data, and the links that they need. Nothing is clipped, since that cuts
 * the pulses of a bright source at low DM; vetting rejects what peaks at DM 0.
 */
export function cleaning(
  mask: MaskFiles | null,
): { flags: string[]; links: Record<string, string> } {
  if (!mask) return { flags: ["-noclip"], links: {} };
  return {
    flags: ["-noclip", "-mask", "rfi.mask"],
    links: { "rfi.mask": mask.maskPath, "rfi.stats": mask.statsPath },
  };
}
