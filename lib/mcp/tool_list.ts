// @ts-types="@modelcontextprotocol/sdk/types"
import type { Tool as ListedTool } from "@modelcontextprotocol/sdk/types.js";
import type { Tool } from "../../tools/define.ts";
import { listedName, type NameStyle } from "./names.ts";
import { cachedJsonSchema } from "./schemas.ts";

export function describeTool(tool: Tool): string {
  return tool.label ? `[${tool.label}] ${tool.description}` : tool.description;
}

export function listTool(tool: Tool, style: NameStyle): ListedTool {
  return {
    name: listedName(tool.name, style),
    title: listedName(tool.name, "dotted"),
    description: describeTool(tool),
    inputSchema: cachedJsonSchema(tool.input),
    outputSchema: tool.output ? cachedJsonSchema(tool.output) : undefined,
    annotations: {
      readOnlyHint: tool.effect === "reads",
      destructiveHint: tool.effect === "ends_run",
      idempotentHint: tool.effect !== "writes",
      openWorldHint: false,
    },
  };
}
