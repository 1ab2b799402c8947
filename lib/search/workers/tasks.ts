import { CLEANING_TASKS } from "../cleaning/tasks.ts";
import { fold } from "../engines/builtin/fold_task.ts";
import { dedisperse, searchSeries } from "../engines/builtin/series_tasks.ts";

/** All that a Worker can be asked to do. */
export const TASKS = { ...CLEANING_TASKS, dedisperse, searchSeries, fold };

export type TaskName = keyof typeof TASKS;
export type TaskInput<Name extends TaskName> = Parameters<typeof TASKS[Name]>[0];
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<typeof TASKS[Name]>>;
