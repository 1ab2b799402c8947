import { type Variable, VARIABLES } from "./variables.ts";

const HEADING = [
  "# Settings of presto-mcp, each with its default. Remove the # before a name to change it.",
  "# The real environment wins over this file. Relative folders start from this file's folder.",
].join("\n");

function describe({ name, type, defaultText, meaning }: Variable<unknown>): string {
  return `# ${meaning}\n# Allowed: ${type.allowed}\n#${name}=${defaultText}`;
}

/** Every line is a comment, so that a later version's defaults still apply. */
export function renderEnvExample(): string {
  const entries = Object.values<Variable<unknown>>(VARIABLES).map(describe);
  return `${[HEADING, ...entries].join("\n\n")}\n`;
}
