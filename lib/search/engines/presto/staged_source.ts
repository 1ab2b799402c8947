import { durationS } from "../../../observation/observation.ts";
import { samplingOf } from "../../../presto/fold_input.ts";
import { type StagedRawData, stageRawData } from "../../../presto/raw_data.ts";
import { stageSeries } from "../../../presto/series.ts";
import type { EngineJob, MaskFiles } from "../engine.ts";
import { highestDm } from "./costs.ts";

export const SERIES_STEM = "source";

/** The source as every batch of a session sees it. */
export interface StagedSource extends StagedRawData {
  /** Of the real data. */
  durationS: number;
}

export async function stageSource({ run, source, plan }: EngineJob): Promise<StagedSource> {
  const length = { durationS: durationS(samplingOf(source)) };
  if (!("inf" in source)) {
    // A fold's DM may lie a little beyond the last trial's.
    return { ...await stageRawData(run, source, { wholeToDm: 1.05 * highestDm(plan) }), ...length };
  }
  await stageSeries(run, source, { stem: SERIES_STEM });
  const { numSamples } = source.inf;
  return { names: [`${SERIES_STEM}.dat`], blockSamples: 1, numSamples, ...length };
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
