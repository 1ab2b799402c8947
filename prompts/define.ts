export interface PromptArgument {
  description: string;
  kind?: "number" | "boolean";
  required?: boolean;
  /** Without this, a call's parameter that would take an absent argument is left out. */
  shownIfAbsent?: string;
}

export type Value = string | number | boolean | undefined;

export interface Prompt {
  name: string;
  description: string;
  arguments: Record<string, PromptArgument>;
  /** Adds the readiness check and the levels of evidence. */
  judgesCandidates?: boolean;
  /** In these, $name stands for an argument, and … for a value that an earlier step gives. */
  steps(values: Record<string, Value>): string[];
}

export const INPUT_FILE: PromptArgument = {
  description: "A file in the data folder",
  required: true,
};
export const GOAL: PromptArgument = { description: "What you want to learn" };

export function withGoal(goal: Value): string[] {
  return goal === undefined ? [] : ["Answer with this goal in mind: $goal."];
}
