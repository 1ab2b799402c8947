import { z } from "zod";
import { candidateSchema } from "../../lib/candidates/candidate.ts";
import { labelRecord, labelRecordSchema } from "../../lib/candidates/opinions.ts";
import { readSearchCandidates } from "../../lib/candidates/search_candidates.ts";
import { defineTool, type Tool } from "../define.ts";
import { runId } from "../parameters.ts";

const bound = z.number().min(0).optional();

const listedSchema = candidateSchema.extend(
  labelRecordSchema.pick({ person_label: true, model_label: true, label_note: true }).shape,
);

function isWithin(
  value: number | null,
  least: number | undefined,
  most: number | undefined,
): boolean {
  if (least === undefined && most === undefined) return true;
  return value !== null && value >= (least ?? -Infinity) && value <= (most ?? Infinity);
}

export const listCandidates: Tool = defineTool({
  name: "list_candidates",
  description: "List and filter all the candidates of a search, by rank.",
  profiles: ["survey", "review_qc"],
  input: {
    run_id: runId,
    verdict: candidateSchema.shape.verdict.optional(),
    candidate_type: candidateSchema.shape.candidate_type.optional(),
    label: z.string().optional(),
    min_snr: bound,
    min_dm: bound,
    max_dm: bound,
    min_period_s: bound,
    max_period_s: bound,
    include_merged: z.boolean().default(false).describe(
      "Also the harmonics, pulses and such that a candidate explains",
    ),
    limit: z.int().min(1).max(1000).default(20),
    offset: z.int().min(0).default(0),
  },
  output: {
    total: z.int().describe("That pass the filters"),
    candidates: z.array(listedSchema),
  },
  restHint: "Go on with offset.",
  async handle(args, call) {
    const { candidates, merged, labels } = await readSearchCandidates(call, args.run_id);
    const found = [...candidates, ...args.include_merged ? merged : []]
      .filter((candidate) =>
        (["verdict", "candidate_type", "label"] as const).every((key) =>
          [undefined, candidate[key]].includes(args[key])
        ) &&
        isWithin(candidate.snr_or_sigma, args.min_snr, undefined) &&
        isWithin(candidate.dm, args.min_dm, args.max_dm) &&
        isWithin(candidate.period_sec, args.min_period_s, args.max_period_s)
      );
    const page = found.slice(args.offset, args.offset + args.limit);
    return {
      total: found.length,
      candidates: page.map((one) =>
        listedSchema.parse({ ...one, ...labelRecord(labels.get(one.candidate_id)) })
      ),
    };
  },
});
