import pLimit, { type LimitFunction } from "p-limit";
import { CodedError } from "../../errors.ts";
import type { FromWorker, ToWorker } from "./worker.ts";
import { releaseCpuShare, takeCpuShare } from "../../sandbox/cpu_share.ts";
import type { Report } from "./report.ts";
import type { TaskInput, TaskName, TaskOutput } from "./tasks.ts";

/** Workers that start when first needed. Any failure stops them all, for good. */
export class Pool implements Disposable {
  readonly #limit: LimitFunction;
  readonly #workers: Worker[] = [];
  readonly #busy = new Map<Worker, (reason: unknown) => void>();
  readonly #stopped = new AbortController();
  #numTasks = 0;

  constructor(readonly size: number, private readonly signal: AbortSignal) {
    this.#limit = pLimit(size);
    signal.addEventListener("abort", () => this.stop(signal.reason), {
      signal: this.#stopped.signal,
    });
  }

  run<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    report?: Report,
  ): Promise<TaskOutput<Name>> {
    const takeShare = (): void => {
      if (this.#numTasks === 0) releaseCpuShare(this);
      else this.#limit.concurrency = Math.min(this.size, takeCpuShare(this));
    };
    this.#numTasks++;
    takeShare();
    return this.#limit(() => this.#send({ name, input }, report))
      .finally(() => (this.#numTasks--, takeShare())) as Promise<TaskOutput<Name>>;
  }

  /** Runs like tasks side by side, and reports their mean progress. */
  all<Name extends TaskName>(
    name: Name,
    inputs: TaskInput<Name>[],
    report: Report,
  ): Promise<TaskOutput<Name>[]> {
    const fractions = inputs.map(() => 0);
    return Promise.all(inputs.map(async (input, index) => {
      function note(fractionDone: number): void {
        fractions[index] = fractionDone;
        report(fractions.reduce((sum, value) => sum + value) / inputs.length);
      }
      const output = await this.run(name, input, note);
      note(1);
      return output;
    }));
  }

  /** Divides `count` things into a stretch for each Worker. */
  shares(count: number): { from: number; to: number }[] {
    const length = Math.min(count, this.size);
    const edge = (index: number): number => Math.round(index * count / length);
    return Array.from({ length }, (_, index) => ({ from: edge(index), to: edge(index + 1) }));
  }

  /** Tasks under way or still to come fail with `reason`. */
  stop(reason: unknown): void {
    this.#stopped.abort(reason);
    for (const worker of this.#workers.splice(0)) worker.terminate();
    for (const reject of this.#busy.values()) reject(reason);
  }

  [Symbol.dispose](): void {
    this.stop(new Error("the Workers were closed"));
  }

  #idleWorker(): Worker {
    const idle = this.#workers.find((worker) => !this.#busy.has(worker));
    if (idle) return idle;
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onerror = (event) => {
      // Otherwise the error would end the server.
      event.preventDefault();
      this.stop(new Error(`a Worker failed: ${event.message}`));
    };
    this.#workers.push(worker);
    return worker;
  }

  #send(message: ToWorker, report?: Report): Promise<unknown> {
    this.signal.throwIfAborted();
    this.#stopped.signal.throwIfAborted();
    const worker = this.#idleWorker();
    return new Promise((resolve, reject) => {
      this.#busy.set(worker, reject);
      worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
        if ("fractionDone" in data) report?.(data.fractionDone);
        else if ("error" in data) {
          this.stop(new CodedError(data.error.code, data.error.problem, data.error.steps));
        } else {
          this.#busy.delete(worker);
          resolve(data.output);
        }
      };
      worker.postMessage(message);
    });
  }
}
