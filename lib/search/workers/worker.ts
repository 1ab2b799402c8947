import { type CodedError, toCodedError } from "../../errors.ts";
import type { Report } from "./report.ts";
import { type TaskName, TASKS } from "./tasks.ts";

const REPORT_EVERY_MS = 200;

export interface ToWorker {
  name: TaskName;
  input: unknown;
}

export type FromWorker =
  | { fractionDone: number }
  | { output: unknown }
  | { error: Pick<CodedError, "code" | "problem" | "steps"> };

const port = self as unknown as Pick<Worker, "onmessage"> & {
  postMessage(message: FromWorker): void;
};

port.onmessage = async ({ data }: MessageEvent<ToWorker>) => {
  let reportedMs = performance.now();
  const report: Report = (fractionDone) => {
    if (performance.now() - reportedMs < REPORT_EVERY_MS) return;
    reportedMs = performance.now();
    port.postMessage({ fractionDone });
  };
  try {
    const task = TASKS[data.name] as (input: unknown, report: Report) => unknown;
    port.postMessage({ output: await task(data.input, report) });
  } catch (error) {
    const { code, problem, steps } = toCodedError(error);
    port.postMessage({ error: { code, problem, steps } });
  }
};
