import { CodedError, quote } from "../errors.ts";
import type { StoredCandidate } from "../candidates/candidate.ts";

/** Case does not matter. */
export function requireCandidate(
  candidates: StoredCandidate[],
  runId: string,
  candidateId: string,
): StoredCandidate {
  const wanted = candidateId.toLowerCase();
  const found = candidates.find(({ candidate_id }) => candidate_id.toLowerCase() === wanted);
  if (found) return found;
  const problem = `the search ${runId} has no candidate ${quote(candidateId)}`;
  throw new CodedError("CANDIDATE_NOT_FOUND", problem, "Take an id from presto_list_candidates.");
}
