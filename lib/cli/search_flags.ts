import { search } from "../../tools/search/search.ts";
import { parseArguments } from "../mcp/arguments.ts";
import { cachedJsonSchema, type PropertySchema } from "../mcp/schemas.ts";
import { formatParameters } from "./parameter_help.ts";
import { parseFlags } from "./terminal.ts";

const NOT_FLAGS = ["input_file", "background"];
const OWN_FLAGS = {
  again: { type: "boolean", description: "Search anew what was searched before with these flags" },
  json: { type: "boolean", description: "Print the whole result as JSON" },
} as const;

interface SearchFlags {
  names: string[];
  /** The tool's arguments, checked and with their defaults. */
  args: Record<string, unknown>;
  json: boolean;
  again: boolean;
}

/** Every parameter of the search tool is a flag: dm_high is --dm-high. */
function toolFlags(): [string, PropertySchema][] {
  return Object.entries(cachedJsonSchema(search.input).properties)
    .filter(([name]) => !NOT_FLAGS.includes(name))
    .map(([name, schema]) => [name.replaceAll("_", "-"), schema]);
}

export function describeSearchFlags(): string {
  const flags = [...toolFlags(), ...Object.entries(OWN_FLAGS)];
  const table = formatParameters(flags.map(([name, schema]) => [`--${name}`, schema]));
  return `Paths start from here, or else from the data folder. For a list, repeat the flag.\n\n${table}`;
}

export function parseSearchFlags(argv: string[]): SearchFlags {
  const options = Object.fromEntries(
    toolFlags().map(([name, { type }]) => [
      name,
      { type: type === "boolean" ? type : "string", multiple: type === "array" } as const,
    ]),
  );
  const { values, positionals } = parseFlags(argv, { ...options, ...OWN_FLAGS });
  const { json = false, again = false, ...flags } = values;
  const given = Object.entries(flags).map(([flag, value]) => [flag.replaceAll("-", "_"), value]);
  const args = parseArguments(search.input, Object.fromEntries(given), []);
  return { names: positionals, args, json, again };
}
