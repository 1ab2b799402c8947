import type { Settings } from "../config/settings.ts";
import { CodedError } from "../errors.ts";
import { isSyntheticName } from "../formats/synthetic.ts";
import { fileNamed, type RunFolder } from "../runs/run_folders.ts";
import { CANDIDATES_FILE, type CandidatesFile, readCandidatesFile } from "./candidate.ts";
import { recoverObservation } from "./run_observation.ts";

export type StoredSearch = CandidatesFile & {
  runId: string;
  finishedAt: string;
  isSynthetic: boolean;
};

/** With the verdicts of that search alone: readers go through search_candidates.ts. */
export async function readStoredSearch(
  settings: Settings,
  folder: RunFolder,
): Promise<StoredSearch> {
  const found = fileNamed(folder, CANDIDATES_FILE);
  if (!found) {
    const problem = `${folder.id} has no ${CANDIDATES_FILE}`;
    throw new CodedError("NO_CANDIDATES", problem, "Search again, without dry_run.");
  }
  const file = await readCandidatesFile(found.path);
  file.observation ??= await recoverObservation(settings, file.input_files, [folder]);
  const isSynthetic = folder.manifest?.synthetic || isSyntheticName(file.observation?.sourceName);
  return { ...file, runId: folder.id, finishedAt: folder.manifest?.finished_at ?? "", isSynthetic };
}
