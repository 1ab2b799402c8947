import { z } from "zod";
import { candidateSchema } from "../../lib/candidates/candidate.ts";
import { addLabels, sign } from "../../lib/candidates/labels.ts";
import { giverSchema, labelText, noteText } from "../../lib/candidates/opinions.ts";
import { readSearchCandidates, requireCandidate } from "../../lib/candidates/search_candidates.ts";
import { quote } from "../../lib/errors.ts";
import { defineTool, type Tool } from "../define.ts";
import { maybeText, runId } from "../parameters.ts";

export const labelCandidate: Tool = defineTool({
  name: "label_candidate",
  description:
    "Record a judgement of a search's candidate. A person's label counts before a model's, and both are kept.",
  profiles: ["survey", "review_qc"],
  effect: "writes",
  input: {
    run_id: runId,
    candidate_id: z.string().trim(),
    label: labelText.min(1)
      .describe("Such as promising, known, interference, noise, unsure"),
    note: noteText.optional(),
    given_by: giverSchema.default("model").describe("person: only for the user's own words"),
  },
  output: {
    ...candidateSchema.shape,
    note: maybeText,
    labelled_by: z.string(),
    labelled_at: z.string(),
    label_given_by: giverSchema,
  },
  async handle({ run_id, candidate_id: wanted, label, note, given_by }, call) {
    const search = await readSearchCandidates(call, run_id);
    const candidate = candidateSchema.parse(requireCandidate(search, wanted));
    const { candidate_id } = candidate;
    const person = search.labels.get(candidate_id)?.person;
    // A model's note goes with its label, but a person's may be by someone else.
    const signed = sign({ label, note: given_by === "model" ? note ?? "" : note }, call.clientName);
    await addLabels(call.store, run_id, [{ candidate_id, given_by, ...signed }]);
    if (given_by === "model" && person?.label && person.label !== label) {
      call.warnings.push(`A person labelled it ${quote(person.label)}, and that label counts.`);
    }
    return {
      ...{ ...candidate, label, note: note || null, label_given_by: given_by },
      ...{ labelled_by: call.clientName, labelled_at: signed.labelled_at! },
    };
  },
});
