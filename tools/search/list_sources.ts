import { z } from "zod";
import { sourceRecord, sourceSchema } from "../../lib/sources/record.ts";
import { findSources } from "../../lib/sources/stored_sources.ts";
import { defineTool, type Tool } from "../define.ts";
import { runId, sefdJy } from "../parameters.ts";
import { readSkyFilters, skyFilters } from "../sky_parameters.ts";

export const listSources: Tool = defineTool({
  name: "list_sources",
  description: "List what all stored searches found, with the candidates of all beams and days " +
    "that are one thing on the sky as one source. Best first.",
  profiles: ["survey", "review_qc"],
  input: {
    run_ids: z.array(runId).max(10_000).optional().describe("Found by any of these; default all"),
    ...skyFilters,
    verdict: sourceSchema.shape.verdict.optional(),
    label: z.string().optional(),
    sefd_jy: sefdJy,
    limit: z.int().min(1).max(1000).default(20),
    offset: z.int().min(0).default(0),
  },
  output: { total: z.int().describe("That pass the filters"), sources: z.array(sourceSchema) },
  restHint: "Go on with offset.",
  async handle(args, call) {
    const selection = { ...readSkyFilters(args), verdict: args.verdict, label: args.label };
    const found = await findSources(call, args.run_ids ?? [], selection);
    const page = found.slice(args.offset, args.offset + args.limit);
    return { total: found.length, sources: page.map((one) => sourceRecord(one, args.sefd_jy)) };
  },
});
