// What the viewer in a chat asks of the server. lib/report/html/rows.ts describes the answers.
import { z } from "zod";
import { addLabels, sign } from "../../lib/candidates/labels.ts";
import { labelText, nameText, noteText } from "../../lib/candidates/opinions.ts";
import { readSearchCandidates, requireCandidate } from "../../lib/candidates/search_candidates.ts";
import { invalidArgument } from "../../lib/errors.ts";
import { findSources } from "../../lib/sources/stored_sources.ts";
import { defineAppTool, type Tool } from "../define.ts";
import { runId } from "../parameters.ts";
import { runIds } from "./define_bundle.ts";
import { reviewCandidates } from "./review_candidates.ts";

const { profiles } = reviewCandidates;
const [word, bound, flag] = [
  z.string().max(200).optional(),
  z.number().optional(),
  z.boolean().optional(),
];
const candidate = { run_id: runId, candidate_id: z.string() };

const reviewPage = defineAppTool({
  name: "review_page",
  description: "For the viewer: one page of its table.",
  profiles,
  input: {
    ...{ run_ids: runIds, text: word, verdict: word, kind: word, label: word, best_only: flag },
    ...{ min_snr: bound, min_dm: bound, max_dm: bound, min_time_s: bound, max_time_s: bound },
    ...{ min_period_ms: bound, max_period_ms: bound, sort: word, descending: flag },
    ...{ from: word, step: z.int().optional() },
  },
  async handle({ run_ids = [], ...query }, call) {
    const { pageOf } = await import("../../lib/report/html/chat.ts");
    return pageOf(await findSources(call, run_ids, {}), query);
  },
});

const reviewDetail = defineAppTool({
  name: "review_detail",
  description: "For the viewer: a candidate's picture, reasons and commands.",
  profiles,
  input: candidate,
  async handle({ run_id, candidate_id }, call) {
    const { detailOf } = await import("../../lib/report/html/chat.ts");
    return await detailOf(call, run_id, candidate_id);
  },
});

const reviewLabel = defineAppTool({
  name: "review_label",
  description: "For the viewer: stores the label or note that a person gave there.",
  profiles,
  effect: "writes",
  input: {
    ...candidate,
    name: nameText.min(1),
    label: labelText.optional(),
    note: noteText.optional(),
    clear: z.array(z.enum(["label", "note"])).default([]),
  },
  async handle({ run_id, candidate_id: wanted, name, label, note, clear }, call) {
    const search = await readSearchCandidates(call, run_id);
    const { candidate_id } = requireCandidate(search, wanted);
    const change = sign(
      { label, note, ...Object.fromEntries(clear.map((part) => [part, ""])) },
      name,
    );
    if (Object.keys(change).length === 0) {
      throw invalidArgument("there is nothing to store", "Give label, note or clear.");
    }
    await addLabels(call.store, run_id, [{ candidate_id, given_by: "person", ...change }]);
    return { person: { ...search.labels.get(candidate_id)?.person, ...change } };
  },
});

export const VIEWER_TOOLS: Tool[] = [reviewPage, reviewDetail, reviewLabel];
