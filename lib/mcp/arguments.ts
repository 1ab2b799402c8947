import type { z } from "zod";
import { flag } from "../config/value_types.ts";
import { invalidArgument, quote } from "../errors.ts";
import { parseJson } from "../files.ts";
import { parseNumber } from "../formats/text.ts";
import { nearestName } from "../nearest_name.ts";
import { cachedJsonSchema, type PropertySchema } from "./schemas.ts";

const MAX_NAMED = 8;

/** Models and older clients send numbers, booleans and lists as text. */
function coerce(value: unknown, { type, items }: PropertySchema): unknown {
  if (type === "array") {
    const list = typeof value === "string" && /^\s*\[/.test(value)
      ? parseJson(value) ?? value
      : value;
    return (Array.isArray(list) ? list : [list]).map((item) => coerce(item, items ?? {}));
  }
  if (typeof value !== "string" && typeof value !== "number") return value;
  if (type === "number" || type === "integer") return parseNumber(String(value)) ?? value;
  return type === "boolean" ? flag.parse(String(value).trim()) ?? value : String(value);
}

export function describeAllowed(schema: PropertySchema): string {
  if (schema.enum) return `one of ${schema.enum.join(", ")}`;
  if (schema.type === "array") {
    const count = schema.maxItems ? `${schema.minItems ?? 0} to ${schema.maxItems} items` : "items";
    return `a list of ${count}, each ${describeAllowed(schema.items ?? {})}`;
  }
  const from = schema.minimum === undefined ? "" : ` from ${schema.minimum}`;
  const to = schema.maximum === undefined ? "" : ` to ${schema.maximum}`;
  return `${schema.type === "integer" ? "an" : "a"} ${schema.type}${from}${to}`;
}

/** Checks a call's arguments leniently. Unknown ones are dropped and named in `warnings`. */
export function parseArguments(
  schema: z.ZodObject,
  given: Record<string, unknown>,
  warnings: string[],
): Record<string, unknown> {
  const { properties, required = [] } = cachedJsonSchema(schema);
  const unknown = Object.keys(given).filter((name) => !Object.hasOwn(properties, name));
  const notes = unknown.slice(0, MAX_NAMED).map((name) =>
    `The unknown argument ${quote(name)} was ignored; the nearest known one is ${
      nearestName(name, Object.keys(properties))
    }.`
  );
  warnings.push(...notes);
  const values: Record<string, unknown> = {};
  for (const [name, property] of Object.entries(properties)) {
    const value = given[name] ?? undefined;
    const isAbsent = value === undefined || (value === "" && !required.includes(name));
    if (!isAbsent) values[name] = coerce(value, property);
  }
  const parsed = schema.safeParse(values);
  if (parsed.success) return parsed.data;
  const issues = new Map(parsed.error.issues.map((issue) => [String(issue.path[0]), issue]));
  const problems = [...issues].map(([name, issue]) => {
    const wanted = issue.code === "custom"
      ? issue.message
      : `expected ${describeAllowed(properties[name])}`;
    return `${name} is ${name in values ? quote(given[name]) : "missing"}: ${wanted}`;
  });
  throw invalidArgument(problems.join("; "), "Correct it and call again.");
}
