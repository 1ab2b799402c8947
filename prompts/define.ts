import { invalidArgument, quote } from "../lib/errors.ts";
import { flag } from "../lib/config/value_types.ts";
import { parseNumber } from "../lib/formats/text.ts";

export interface PromptArgument {
  description: string;
  kind?: "number" | "boolean";
  required?: boolean;
}

export type Value = string | number | boolean | undefined;

export interface Prompt {
  name: string;
  description: string;
  arguments: Record<string, PromptArgument>;
  /** Adds the readiness check and the levels of evidence. */
  judgesCandidates?: boolean;
  /** Numbered in the message; an empty one is left out. */
  steps(values: Record<string, Value>): string[];
}

export const INPUT_FILE: PromptArgument = {
  description: "A file in the data folder",
  required: true,
};
export const GOAL: PromptArgument = { description: "What you want to learn" };
export const DM_RANGE: Record<string, PromptArgument> = {
  dm_low: { description: "Lowest DM", kind: "number" },
  dm_high: { description: "Highest DM", kind: "number" },
};

/** Stands for a value that an earlier step gives. */
export const LATER = Symbol("later");

/** A tool call as the message shows it. Users' text stays a quoted string. */
export function call(tool: string, args: Record<string, Value | typeof LATER> = {}): string {
  const shown = Object.entries(args).filter(([, value]) => value !== undefined)
    .map(([name, value]) =>
      `${name}=${value === LATER ? "…" : JSON.stringify(value).replaceAll("`", "\\u0060")}`
    );
  return `\`presto_${tool}${shown.length > 0 ? `(${shown.join(", ")})` : ""}\``;
}

export function withGoal(goal: Value): string {
  return goal === undefined ? "" : `Answer with this goal in mind: ${JSON.stringify(goal)}.`;
}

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

export function renderPrompt(
  prompt: Prompt,
  given: Record<string, string>,
  servedToolNames: string[],
): string {
  const values = Object.entries(prompt.arguments).map((
    [name, argument],
  ) => [name, parseValue(name, argument, given[name])]);
  const readiness = `If PRESTO has not run here yet, call ${
    call("validate_environment")
  } and report any ERROR with its remedy.`;
  const steps = [
    ...prompt.judgesCandidates ? [readiness] : [],
    ...prompt.steps(Object.fromEntries(values)),
  ].filter(Boolean);
  const named = new Set([...steps.join().matchAll(/`presto_(\w+)/g)].map((match) => match[1]));
  const unserved = [...named].filter((name) => !servedToolNames.includes(name));
  return [
    `# ${prompt.description}`,
    "This is guidance only: nothing has been run. While a call returns RUNNING, wait for it and do not start it again.",
    steps.map((step, at) => `${at + 1}. ${step}`).join("\n"),
    ...prompt.judgesCandidates ? [EVIDENCE] : [],
    ...unserved.length > 0
      ? [`This server's profile lacks ${unserved.join(", ")}; PRESTO_TOOL_PROFILE=all serves them.`]
      : [],
  ].join("\n\n");
}
