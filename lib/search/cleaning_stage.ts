import { z } from "zod";
import { join, relative } from "path";
import { statPlainFile } from "../files.ts";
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
  files: z.array(z.string()),
  stamps: z.string(),
});

/** Any write to a file, or its loss, changes this. A hash would read the whole copy in every job. */
async function stampsOf(run: Run, names: string[]): Promise<string> {
  const infos = await Array.fromAsync(names, (name) => statPlainFile(join(run.files.runDir, name)));
  return JSON.stringify(infos.map((info) => [info?.size, info?.mtime]));
}

/** A resumed search makes the same copy and mask again, unless it finds them untouched. */
export async function cleanForSearch(run: Run, job: SearchJob): Promise<Cleaned> {
  const { source: { observation }, plan, givenMask: mask, checkpoints = NO_CHECKPOINTS } = job;
  beginSearchStage(run, "masking interference");
  const done = await checkpoints.load("cleaning", checkpointSchema);
  const earlier = done && done.stamps === await stampsOf(run, done.files) ? done : undefined;
  const cleaned = await cleanRecording(run, observation, { mode: plan.cleaning, mask, earlier });
  // Nothing reads the input again, so no checkpoint is ever made from data that changed.
  await requireUnchanged(run.manifest);
  if (!earlier) {
    const { taken, realShares, foundMask, recording } = cleaned;
    const masks = foundMask ? await writeMaskFiles(run.files, observation, foundMask) : [];
    const files = [...recording.files, ...masks].map((path) => relative(run.files.runDir, path));
    const stamps = await stampsOf(run, files);
    await checkpoints.save("cleaning", { taken, realShares: [...realShares], files, stamps });
  }
  if (earlier) run.restartPace(1);
  const share = shareTaken(cleaned.taken);
  if (share >= HEAVY_SHARE) {
    run.warn(
      `Cleaning took ${Math.round(100 * share)}% of the data, so the search is less sensitive. ` +
        `The largest cause: ${gapsOf(cleaned.taken)[0].why}.`,
    );
  }
  return { ...cleaned, foundMask: null };
}
