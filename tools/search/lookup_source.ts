import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import { findCatalogue } from "../../lib/presto/catalogue.ts";
import { SECONDS_PER_DAY, UNIX_EPOCH_MJD } from "../../lib/signal/constants.ts";
import { cataloguedSchema, lookUp } from "../../lib/sources/lookup.ts";
import { defineTool, type Tool } from "../define.ts";
import { readSkyFilters, skyFilters } from "../sky_parameters.ts";

const LISTED = 20;

export const lookupSource: Tool = defineTool({
  name: "lookup_source",
  description: "Find known pulsars in the ATNF catalogue by name, position, DM or period.",
  profiles: ["survey", "review_qc"],
  input: {
    name: z.string().trim().min(1).optional().describe("J or B name, or its beginning"),
    ...skyFilters,
    mjd: z.number().min(39_000).max(99_000).optional().describe("Of the period; default today"),
  },
  output: {
    summary: z.string(),
    total: z.int(),
    matches: z.array(cataloguedSchema).describe(`The best ${LISTED}`),
    neighbours: z.array(cataloguedSchema).describe("At that place, with another DM or period"),
  },
  async handle({ name, mjd, ...args }, call) {
    const filters = readSkyFilters(args);
    if (!name && !filters.position && filters.dm === undefined && !filters.periodS) {
      throw invalidArgument("nothing was asked for", "Give name, ra and dec, dm or period_s.");
    }
    const { origin, sources } = await findCatalogue(call, call.signal);
    mjd ??= UNIX_EPOCH_MJD + Date.now() / 1000 / SECONDS_PER_DAY;
    const { matches, neighbours } = lookUp(sources, { name, mjd, ...filters });
    const caution = matches.length === 0
      ? " Recent discoveries are not in it."
      : filters.dm === undefined
      ? ""
      : " A DM up to about 10% off counts: compare it with your own error.";
    return {
      summary: `${matches.length} of the ${sources.length} pulsars in ${origin} match.${caution}`,
      total: matches.length,
      matches: matches.slice(0, LISTED),
      neighbours: neighbours.slice(0, LISTED),
    };
  },
});
