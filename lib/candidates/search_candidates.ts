import { CodedError } from "../errors.ts";
import { statPlainFile } from "../files.ts";
import { CANDIDATES_FILE, type CandidatesFile, readCandidatesFile } from "./candidate.ts";
import { isUnfinished } from "../runs/manifest.ts";
import type { RunStore } from "../runs/store.ts";

/** Refuses a run that has no list, since an empty one would read as "nothing found". */
export async function readSearchCandidates(
  store: RunStore,
  runId: string,
): Promise<CandidatesFile> {
  const manifest = await store.read(runId);
  const path = store.path(runId, "artifacts", CANDIDATES_FILE);
  if (manifest.status === "SUCCESS" && await statPlainFile(path)) {
    return await readCandidatesFile(path);
  }
  const refusal = (cause: string, remedy: string): CodedError =>
    new CodedError("NO_CANDIDATES", `${runId} ${cause}`, remedy);
  if (manifest.tool !== "search") {
    throw refusal(`is a run of ${manifest.tool}`, "Give the run id of a presto_search.");
  }
  if (isUnfinished(manifest)) {
    throw refusal("is still running", "Wait for it with presto_wait_for_run.");
  }
  if (manifest.status !== "SUCCESS") {
    throw refusal("did not finish", "Call presto_search with it as resume_run_id.");
  }
  throw refusal(`has no ${CANDIDATES_FILE}`, "Search again, without dry_run.");
}
