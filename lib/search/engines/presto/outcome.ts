import { DISK_FULL_PATTERN, diskFull } from "../../../errors.ts";
import type { BatchReport, Task } from "../../../sandbox/batch.ts";
import { excerpt } from "../../../sandbox/process.ts";

/** Why a task did not succeed; null if it did. A full disk fails the search, not one trial. */
export function taskFailure(task: Task, report: BatchReport): string | null {
  const { status, commands } = report.tasks[task.name];
  if (status === "ok") return null;
  if (status === "skipped") return "a step before it failed";
  const { exitCode, tail } = commands[commands.length - 1];
  const { argv } = task.commands[commands.length - 1];
  const program = argv.find((word) => word.endsWith(".py")) ?? argv[0];
  const said = excerpt(tail.trim().slice(-200), 200);
  if (DISK_FULL_PATTERN.test(tail)) throw diskFull(`${program}: ${said}`);
  return `${program} ended with exit code ${exitCode}: ${said}`;
}
