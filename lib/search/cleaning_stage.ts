import { z } from "zod";
import { requireUnchanged } from "../runs/inputs.ts";
import type { Run } from "../runs/run.ts";
import { NO_CHECKPOINTS } from "./checkpoints.ts";
import { type Cleaned, cleanRecording } from "./cleaning/clean.ts";
import { writeMaskFiles } from "./cleaning/mask_files.ts";
import { gapsOf, shareTaken } from "./cleaning/taken.ts";
import type { SearchJob } from "./search_job.ts";
import { beginSearchStage } from "./stages.ts";

const HEAVY_SHARE = 0.2;
const checkpointSchema = z.object({
  taken: z.record(z.string(), z.number()),
  realShares: z.array(z.number()).transform((shares) => Float32Array.from(shares)),
  foundMask: z.null().default(null),
});

/** A search that failed has lost its copy, and makes the same one again when it is resumed. */
export async function cleanForSearch(run: Run, job: SearchJob): Promise<Cleaned> {
  const { source: { observation }, plan, givenMask: mask, checkpoints = NO_CHECKPOINTS } = job;
  beginSearchStage(run, "masking interference");
  const earlier = await checkpoints.load("cleaning", checkpointSchema);
  const cleaned = await cleanRecording(run, observation, { mode: plan.cleaning, mask, earlier });
  // Nothing reads the input again, so no checkpoint is ever made from data that changed.
  await requireUnchanged(run.manifest);
  if (cleaned.foundMask) await writeMaskFiles(run.files, observation, cleaned.foundMask);
  await checkpoints.save("cleaning", { taken: cleaned.taken, realShares: [...cleaned.realShares] });
  const share = shareTaken(cleaned.taken);
  if (share >= HEAVY_SHARE) {
    run.warn(
      `Cleaning took ${Math.round(100 * share)}% of the data, so the search is less sensitive. ` +
        `The largest cause: ${gapsOf(cleaned.taken)[0].why}.`,
    );
  }
  return { ...cleaned, foundMask: null };
}
