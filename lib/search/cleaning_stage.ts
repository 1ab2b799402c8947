import type { Mask } from "../formats/presto/mask.ts";
import type { Recording } from "../formats/recording.ts";
import { requireUnchanged } from "../runs/inputs.ts";
import type { Run } from "../runs/run.ts";
import { type Cleaned, cleanRecording } from "./cleaning/clean.ts";
import { writeMaskFiles } from "./cleaning/mask_files.ts";
import { gapsOf, shareTaken } from "./cleaning/taken.ts";
import type { SearchPlan } from "./planning/search_plan.ts";
import { beginSearchStage } from "./stages.ts";

const HEAVY_SHARE = 0.2;

/** It needs no checkpoint: a resumed search makes the same copy, and the same mask, again. */
export async function cleanForSearch(
  run: Run,
  observation: Recording,
  { cleaning: mode }: SearchPlan,
  mask: Mask | null,
): Promise<Cleaned> {
  beginSearchStage(run, "masking interference");
  const cleaned = await cleanRecording(run, observation, { mode, mask });
  // Nothing reads the input again, so no checkpoint is ever made from data that changed.
  await requireUnchanged(run.manifest);
  if (cleaned.foundMask) await writeMaskFiles(run.files, observation, cleaned.foundMask);
  const share = shareTaken(cleaned.taken);
  if (share >= HEAVY_SHARE) {
    run.warn(
      `Cleaning took ${Math.round(100 * share)}% of the data, so the search is less sensitive. ` +
        `The largest cause: ${gapsOf(cleaned.taken)[0].why}.`,
    );
  }
  return { ...cleaned, foundMask: null };
}
