import { z } from "zod";
import { invalidArgument } from "../errors.ts";
import { type Mask, maskedFraction, readMask } from "../formats/presto/mask.ts";
import { warnIfHeavy } from "../presto/mask.ts";
import type { Run } from "../runs/run.ts";
import { type Checkpoints, once } from "./checkpoints.ts";
import type { EngineSession, MaskFiles } from "./engines/engine.ts";
import type { SearchPlan } from "./planning/search_plan.ts";
import { beginSearchStage } from "./stages.ts";
import type { Recording } from "../formats/recording.ts";
import { hasBand } from "../observation/observation.ts";
import { readRfiStats } from "../formats/presto/rfi_stats.ts";

/** A mask that leaves less has mistaken a bright source for interference, or leaves nothing to search. */
const USELESS_MASK_FRACTION = 0.9;

export interface AppliedMask {
  files: MaskFiles;
  mask: Mask;
  fraction: number;
}

interface MaskStage {
  plan: SearchPlan;
  observation: Recording;
  given: MaskFiles | null;
  checkpoints: Checkpoints;
}

export async function chooseMask(
  run: Run,
  session: EngineSession,
  stage: MaskStage,
): Promise<AppliedMask | null> {
  const { plan, observation, given, checkpoints } = stage;
  if (!hasBand(observation) || plan.mask.source === "none") return null;
  beginSearchStage(run, "masking interference");
  const namesSchema = z.array(z.string()).refine((names) => {
    const [mask, stats] = names.map((name) => run.files.artifactPath(name));
    return Promise.all([readMask(mask), readRfiStats(stats)]).catch(() => false);
  });
  // Names are stored, not paths, so that a runs folder may move before the search is resumed.
  const found = given ? null : await once(checkpoints, "mask", namesSchema, async () => {
    const { maskPath, statsPath } = await session.findMask();
    return [maskPath, statsPath].map((path) => path.slice(run.files.artifactsDir.length + 1));
  });
  const files = given ??
    { maskPath: run.files.artifactPath(found![0]), statsPath: run.files.artifactPath(found![1]) };
  const mask = await readMask(files.maskPath);
  const fraction = maskedFraction(mask, observation.numSamples);
  const taken = `takes ${Math.round(100 * fraction)}% of the data`;
  if (given && fraction > 0.99) throw invalidArgument(`the mask ${taken}`, "Leave mask_file out.");
  if (!given && fraction > USELESS_MASK_FRACTION) {
    run.warn(
      `The mask that was found ${taken}, so the search ran without it. Expect interference.`,
    );
    return null;
  }
  warnIfHeavy(run, mask, observation);
  return { files, mask, fraction };
}
