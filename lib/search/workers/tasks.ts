import { CLEANING_TASKS } from "../cleaning/tasks.ts";
import { ENGINE_TASKS } from "../engines/builtin/tasks.ts";

/** All that a Worker can be asked to do. */
export const TASKS = { ...CLEANING_TASKS, ...ENGINE_TASKS };

export type TaskName = keyof typeof TASKS;
export type TaskInput<Name extends TaskName> = Parameters<typeof TASKS[Name]>[0];
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<typeof TASKS[Name]>>;
