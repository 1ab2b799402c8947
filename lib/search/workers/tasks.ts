import { ENGINE_TASKS } from "../engines/builtin/tasks.ts";

/** All that a Worker can be asked to do. */
export const TASKS = { ...ENGINE_TASKS };

export type TaskName = keyof typeof TASKS;
export type TaskInput<Name extends TaskName> = Parameters<typeof TASKS[Name]>[0];
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<typeof TASKS[Name]>>;
