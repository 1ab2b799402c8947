import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import { sourceRecord, sourceSchema } from "../../lib/sources/record.ts";
import { findSources } from "../../lib/sources/stored_sources.ts";
import { defineTool, type Tool } from "../define.ts";
import { dm, runId, sefdJy } from "../parameters.ts";
import { dec, positionOf, ra } from "../sky_parameters.ts";

const DEFAULT_RADIUS_ARCMIN = 15;

export const listSources: Tool = defineTool({
  name: "list_sources",
  description: "List what all stored searches found, with the candidates of all beams and days " +
    "that are one thing on the sky as one source. Best first.",
  profiles: ["survey", "review_qc"],
  input: {
    run_ids: z.array(runId).max(10_000).optional().describe("Found by any of these; default all"),
    ra,
    dec,
    radius_arcmin: z.number().min(0).max(10_800).optional().describe(
      `Default ${DEFAULT_RADIUS_ARCMIN}`,
    ),
    dm: dm.optional(),
    period_s: z.number().min(1e-5).max(1e5).optional().describe("Harmonics match too"),
    verdict: sourceSchema.shape.verdict.optional(),
    label: z.string().optional(),
    sefd_jy: sefdJy,
    limit: z.int().min(1).max(1000).default(20),
    offset: z.int().min(0).default(0),
  },
  output: { total: z.int().describe("That pass the filters"), sources: z.array(sourceSchema) },
  restHint: "Go on with offset.",
  async handle(args, call) {
    const position = positionOf(args.ra, args.dec);
    if (!position && args.radius_arcmin !== undefined) {
      throw invalidArgument("radius_arcmin has no centre", "Give ra and dec too.");
    }
    const found = await findSources(call, args.run_ids ?? [], {
      ...{ position, radiusDeg: (args.radius_arcmin ?? DEFAULT_RADIUS_ARCMIN) / 60 },
      ...{ dm: args.dm, periodS: args.period_s, verdict: args.verdict, label: args.label },
    });
    const page = found.slice(args.offset, args.offset + args.limit);
    return { total: found.length, sources: page.map((one) => sourceRecord(one, args.sefd_jy)) };
  },
});
