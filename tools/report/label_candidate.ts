import { z } from "zod";
import { candidateSchema } from "../../lib/candidates/candidate.ts";
import { addLabel } from "../../lib/candidates/labels.ts";
import { readSearchCandidates, requireCandidate } from "../../lib/candidates/search_candidates.ts";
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
  async handle({ run_id, candidate_id, label, note }, call) {
    const candidate = requireCandidate(await readSearchCandidates(call, run_id), candidate_id);
    const given = {
      candidate_id: candidate.candidate_id,
      label,
      note: note || null,
      labelled_by: call.clientName,
    };
    return { ...candidateSchema.parse(candidate), ...await addLabel(call.store, run_id, given) };
  },
});
