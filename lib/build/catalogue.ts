import type { Tool } from "../../tools/define.ts";
import { cachedJsonSchema } from "../mcp/schemas.ts";
import type { CatalogueEntry } from "../mcp/tool_list.ts";

// The list, a tool, a schema, its properties: so a changed parameter is one line of a diff.
const SPREAD_LEVELS = 4;

export function toCatalogueEntry(tool: Tool): CatalogueEntry {
  const { name, label, description, profiles, effect, input, output } = tool;
  return {
    name,
    description: label ? `[${label}] ${description}` : description,
    profiles,
    effect,
    inputSchema: cachedJsonSchema(input),
    ...output && { outputSchema: cachedJsonSchema(output) },
  };
}

function spreadJson(value: unknown, level: number): string {
  const isList = Array.isArray(value);
  if (typeof value !== "object" || level === SPREAD_LEVELS || (isList && level > 0)) {
    return JSON.stringify(value);
  }
  const indent = "  ".repeat(level);
  const lines = Object.entries(value ?? {}).map(([key, inner]) =>
    `${indent}  ${isList ? "" : `${JSON.stringify(key)}: `}${spreadJson(inner, level + 1)}`
  );
  const [open, close] = isList ? "[]" : "{}";
  return `${open}\n${lines.join(",\n")}\n${indent}${close}`;
}

export function renderCatalogue(tools: Tool[]): string {
  return `${spreadJson(tools.map(toCatalogueEntry), 0)}\n`;
}
