// @ts-types="@modelcontextprotocol/sdk/types"
import type { Tool as ListedTool } from "@modelcontextprotocol/sdk/types.js";
import type { Tool } from "../../tools/define.ts";
import { isListed } from "../../tools/profiles.ts";
import type { Profile } from "../config/variables.ts";
import catalogue from "./catalogue.json" with { type: "json" };
import { listedName, type NameStyle } from "./names.ts";
import type { ObjectSchema } from "./schemas.ts";

/**
 * What clients are told of a tool. `deno task docs` writes these from the declarations, which take
 * longer to load and convert than the rest of the server takes to start.
 */
export interface CatalogueEntry
  extends Pick<Tool, "name" | "description" | "profiles" | "effect" | "ui"> {
  inputSchema: ObjectSchema;
  outputSchema?: ObjectSchema;
}

export function catalogueOf(profile: Profile): CatalogueEntry[] {
  return (catalogue as unknown as CatalogueEntry[]).filter((entry) => isListed(entry, profile));
}

export function listTool(entry: CatalogueEntry, style: NameStyle): ListedTool {
  const { name, description, inputSchema, outputSchema, effect, ui } = entry;
  return {
    name: listedName(name, style),
    title: listedName(name, "dotted"),
    description,
    inputSchema,
    outputSchema,
    _meta: ui && { ui },
    annotations: {
      readOnlyHint: effect === "reads",
      destructiveHint: effect === "ends_run",
      idempotentHint: effect !== "writes",
      openWorldHint: false,
    },
  };
}
