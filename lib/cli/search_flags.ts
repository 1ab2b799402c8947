import { search } from "../../tools/search/search.ts";
import { cachedJsonSchema } from "../mcp/schemas.ts";
import { parseFlags } from "./terminal.ts";

const NOT_FLAGS = ["input_file", "background"];

export interface SearchFlags {
  names: string[];
  /** By the tool's parameter names, still as text. */
  args: Record<string, unknown>;
  json: boolean;
  again: boolean;
}

/** Every parameter of the search tool is a flag: dm_high is --dm-high. */
export function parseSearchFlags(argv: string[]): SearchFlags {
  const parameters = Object.entries(cachedJsonSchema(search.input).properties).filter(([name]) =>
    !NOT_FLAGS.includes(name)
  );
  const options = Object.fromEntries(parameters.map(([name, { type }]) => [
    name.replaceAll("_", "-"),
    {
      type: type === "boolean" ? "boolean" as const : "string" as const,
      multiple: type === "array",
    },
  ]));
  const parsed = parseFlags(argv, {
    ...options,
    json: { type: "boolean" },
    again: { type: "boolean" },
  });
  const { json = false, again = false, ...values } = parsed.values;
  const args = Object.fromEntries(
    Object.entries(values).map(([flag, value]) => [flag.replaceAll("-", "_"), value]),
  );
  return { names: parsed.positionals, args, json, again };
}
