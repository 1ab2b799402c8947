import { z } from "zod";
import { candidateSchema } from "../../lib/candidates/candidate.ts";
import { requireCandidate } from "../../lib/report/find_candidate.ts";
import { addLabel } from "../../lib/candidates/labels.ts";
import { readSearchCandidates } from "../../lib/candidates/search_candidates.ts";
import { defineTool, type Tool } from "../define.ts";
import { maybeText, runId } from "../parameters.ts";

export const labelCandidate: Tool = defineTool({
  name: "label_candidate",
  description: "Record your judgement of a search's candidate. Reports written afterwards show it.",
  profiles: ["survey", "review_qc"],
  effect: "writes",
  input: {
    run_id: runId,
    candidate_id: z.string().trim(),
    label: z.string().trim().min(1).max(64)
      .describe("Such as promising, known, interference, noise, unsure"),
    note: z.string().max(2000).optional(),
  },
  output: {
    ...candidateSchema.shape,
    note: maybeText,
    labelled_by: z.string(),
    labelled_at: z.string(),
  },
  async handle({ run_id, candidate_id, label, note }, { store, clientName }) {
    const { candidates } = await readSearchCandidates(store, run_id);
    const candidate = requireCandidate(candidates, run_id, candidate_id);
    const given = {
      candidate_id: candidate.candidate_id,
      label,
      note: note || null,
      labelled_by: clientName,
    };
    return { ...candidateSchema.parse(candidate), ...await addLabel(store, run_id, given) };
  },
});
