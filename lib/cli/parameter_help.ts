import { describeAllowed } from "../mcp/arguments.ts";
import type { PropertySchema } from "../mcp/schemas.ts";
import { formatTable } from "./terminal.ts";

/** A line for each parameter of a tool. */
export function formatParameters(
  parameters: [string, PropertySchema][],
  required: string[] = [],
): string {
  return formatTable(parameters.map(([name, schema]) => {
    const facts = [
      required.includes(name) && "required",
      schema.description,
      schema.type !== "boolean" && describeAllowed(schema),
      schema.default !== undefined && `default ${JSON.stringify(schema.default)}`,
    ];
    return [`  ${name}`, facts.filter(Boolean).join("; ")];
  }));
}
