import { flag } from "../lib/config/value_types.ts";
import { invalidArgument, quote } from "../lib/errors.ts";
import { parseNumber } from "../lib/formats/text.ts";
import type { Prompt, PromptArgument, Value } from "./define.ts";

const PREAMBLE =
  "This is guidance only: nothing has been run. While a call returns RUNNING, wait for it and do not start it again.";
const READINESS =
  "If PRESTO has not run here yet, call `presto_validate_environment` and report any ERROR with its remedy.";
const EVIDENCE = `Place each result on one of four levels:

- **artifact**: interference or a fault of the data;
- **noise**: no more than the number of trials explains;
- **candidate**: significant, dispersed, broadband and persistent;
- **detection**: a candidate seen again in independent data.

One search gives at most a candidate. Never claim a detection or a discovery. State the coverage and any warnings, and say if the data are synthetic.`;

function parseValue(name: string, { kind, required }: PromptArgument, text = ""): Value {
  if (text.trim() === "") {
    if (required) throw invalidArgument(`${name} is missing`, "Give it.");
    return undefined;
  }
  const value = !kind ? text : kind === "number" ? parseNumber(text) : flag.parse(text.trim());
  if (value === null || value === undefined) {
    throw invalidArgument(`${name} is ${quote(text)}`, `Give a ${kind}.`);
  }
  return value;
}

/** Users' text stays a quoted string. */
function fillIn(step: string, prompt: Prompt, values: Record<string, Value>): string {
  return step.replace(/(, \w+=)?\$(\w+)/g, (_, parameter = "", name: string) => {
    const shown = values[name] === undefined
      ? prompt.arguments[name].shownIfAbsent
      : JSON.stringify(values[name]).replaceAll("`", "\\u0060");
    return shown === undefined ? "" : parameter + shown;
  });
}

function noteUnserved(steps: string[], servedToolNames: string[]): string {
  const named = new Set([...steps.join().matchAll(/`presto_(\w+)/g)].map((match) => match[1]));
  const unserved = [...named.difference(new Set(servedToolNames))].join(", ");
  return unserved &&
    `This server's profile lacks ${unserved}; PRESTO_TOOL_PROFILE=all serves them.`;
}

export function renderPrompt(
  prompt: Prompt,
  given: Record<string, string>,
  servedToolNames: string[],
): string {
  const values: Record<string, Value> = {};
  for (const [name, argument] of Object.entries(prompt.arguments)) {
    values[name] = parseValue(name, argument, given[name]);
  }
  const steps = [...prompt.judgesCandidates ? [READINESS] : [], ...prompt.steps(values)];
  return [
    `# ${prompt.description}`,
    PREAMBLE,
    steps.map((step, at) => `${at + 1}. ${fillIn(step, prompt, values)}`).join("\n"),
    prompt.judgesCandidates && EVIDENCE,
    noteUnserved(steps, servedToolNames),
  ].filter(Boolean).join("\n\n");
}
