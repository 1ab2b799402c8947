import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import type { Manifest } from "../../lib/runs/manifest.ts";
import { PathGuard } from "../../lib/runs/path_guard.ts";
import {
  readSearchCandidates,
  requireFinishedSearch,
} from "../../lib/candidates/search_candidates.ts";
import type { Limits } from "../../lib/sandbox/batch.ts";
import { loadEngines } from "../../lib/search/engines/index.ts";
import { planSearch } from "../../lib/search/planning/plan.ts";
import { requireSameInputs } from "../../lib/search/resume.ts";
import type { OriginalSearch } from "../../lib/search/sensitivity/copy_search.ts";
import type { Occupied } from "../../lib/search/sensitivity/injections.ts";
import { type Call, openFiles } from "../define.ts";
import { searchFiles, searchInput, sourceOf, wishesOf } from "../search/search_arguments.ts";
import { frameSchema, hasBand } from "../../lib/observation/observation.ts";

const resultSchema = z.object({ plan: z.object({ frame: frameSchema }) });

export interface ReopenedSearch extends OriginalSearch {
  manifest: Manifest;
  /** By its strong candidates. */
  occupied: Occupied;
}

/** A finished search's data and plan, from its record. */
export async function reopenSearch(
  runId: string,
  call: Call,
  limits: Limits,
): Promise<ReopenedSearch> {
  const manifest = await call.jobs.manifest(runId);
  requireFinishedSearch(manifest, "INVALID_ARGUMENT", manifest.tool === "search");
  const guard = new PathGuard(call.settings);
  await requireSameInputs(manifest, guard, "Search it again, and measure that search.");
  const parameters = { files: searchFiles, input: searchInput };
  const args = await openFiles(parameters, manifest.arguments ?? {}, guard);
  const { observation } = sourceOf(args);
  if (!hasBand(observation)) {
    const problem = `${runId} searched a time series, in which nothing can be dispersed`;
    throw invalidArgument(problem, "Search the raw data, and measure that search.");
  }
  const { frame } = resultSchema.parse(manifest.result).plan;
  const engines = await loadEngines(args.engine);
  const plan = planSearch(observation, wishesOf(args), { engines, frame, limits });
  const { mask_file: mask, zaplist_file: zaplist, dry_run } = args;
  const candidates = dry_run ? [] : (await readSearchCandidates(call, runId)).candidates;
  const strong = candidates.filter(({ verdict }) => verdict === "strong");
  return {
    manifest,
    observation,
    plan,
    engines,
    givenMask: mask?.mask ?? null,
    zapped: zaplist?.bands ?? [],
    occupied: {
      frequenciesHz: strong.flatMap(({ frequency_hz }) => frequency_hz ?? []),
      timesS: strong.flatMap(({ time_sec }) => time_sec ?? []),
    },
  };
}
