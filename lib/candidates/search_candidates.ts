import { CodedError, quote } from "../errors.ts";
import { isUnfinished, listsCandidates, type Manifest } from "../runs/manifest.ts";
import { readFolder } from "../runs/run_folders.ts";
import { isRunId } from "../runs/run_id.ts";
import type { Services } from "../runs/services.ts";
import { withFinding } from "./beams/coincidence.ts";
import { toBeam } from "./beams/beam.ts";
import { readSurvey } from "./beams/beam_index.ts";
import { Survey } from "./beams/survey.ts";
import type { StoredCandidate } from "./candidate.ts";
import { readLabels } from "./labels.ts";
import { type Opinions, standingLabel } from "./opinions.ts";
import { readStoredSearch, type StoredSearch } from "./stored_search.ts";

export type Reader = Services & { warnings: string[] };
export type JudgedSearch = StoredSearch & { labels: Map<string, Opinions> };

/** Every reader of candidates comes this way. It adds labels, and what all the stored beams say. */
export async function judgeSearches(
  services: Reader,
  searches: StoredSearch[],
): Promise<JudgedSearch[]> {
  const stored = await readSurvey(services);
  // A search that is still writing its report, and one in a folder of copies.
  const others = searches.filter(({ runId }) => !stored.runIds.has(runId));
  const survey = others.length === 0
    ? stored
    : new Survey([...stored.beams, ...others.map((search) => toBeam(search, new Map()))]);
  return await Array.fromAsync(searches, async (search) => {
    const findings = survey.findingsOn(search.runId);
    const labels = isRunId(search.runId)
      ? await readLabels(services.store, search.runId, services.warnings)
      : new Map();
    const [candidates, merged] = [search.candidates, search.merged].map((list) =>
      list.map((one) => ({
        ...withFinding(one, findings.get(one.candidate_id)),
        label: standingLabel(labels.get(one.candidate_id) ?? {})?.label ?? null,
      }))
    );
    return { ...search, candidates, merged, labels };
  });
}

/** Refuses with `code` a run that is not of the kind wanted, or that has not succeeded. */
export function requireFinishedSearch(manifest: Manifest, code: string, isOfKind: boolean): void {
  const { run_id, tool, status } = manifest;
  const refusal = (cause: string, remedy: string): CodedError =>
    new CodedError(code, `${run_id} ${cause}`, remedy);
  if (!isOfKind) throw refusal(`is a run of ${tool}`, "Give the run id of a presto_search.");
  if (status === "SUCCESS") return;
  const again = tool === "search" ? "with it as resume_run_id" : "again";
  throw isUnfinished(manifest)
    ? refusal("is still running", "Wait for it with presto_wait_for_run.")
    : refusal("did not finish", `Call presto_${tool} ${again}.`);
}

/** Refuses a run that has no list, since an empty one would read as "nothing found". */
export async function readSearchCandidates(
  services: Reader,
  runId: string,
): Promise<JudgedSearch> {
  const manifest = await services.store.read(runId);
  requireFinishedSearch(manifest, "NO_CANDIDATES", listsCandidates(manifest));
  return await readOwnCandidates(services, manifest);
}

/** The same for a search that has written its list, whether or not its run has ended. */
export async function readOwnCandidates(
  services: Reader,
  manifest: Manifest,
): Promise<JudgedSearch> {
  const folder = await readFolder(services.store, manifest.run_id, manifest);
  return (await judgeSearches(services, [await readStoredSearch(services.settings, folder)]))[0];
}

/** Case does not matter. */
export function requireCandidate(
  { candidates, merged, runId }: JudgedSearch,
  candidateId: string,
): StoredCandidate {
  const wanted = candidateId.toLowerCase();
  const found = [...candidates, ...merged].find(({ candidate_id }) =>
    candidate_id.toLowerCase() === wanted
  );
  if (found) return found;
  const problem = `the search ${runId} has no candidate ${quote(candidateId)}`;
  throw new CodedError("CANDIDATE_NOT_FOUND", problem, "Take an id from presto_list_candidates.");
}
