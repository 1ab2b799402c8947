import { CodedError } from "../errors.ts";
import type { Programs } from "./programs.ts";
import { type Engine, hostResources, type Launch, type Runtime } from "./runtime.ts";

/** A PRESTO on PATH with no sandbox. The runner still keeps the time and memory limits. */
export class HostRuntime implements Runtime {
  readonly hasMounts = false;

  constructor(private readonly programs: Programs) {}

  check(): Promise<Engine> {
    if (Object.keys(this.programs).length === 0) {
      const remedy = "Put PRESTO's Python on PATH or in PRESTO_PYTHON_BIN, and restart the server.";
      return Promise.reject(new CodedError("CONTAINER_PYTHON_MISSING", "no Python found", remedy));
    }
    return Promise.resolve({
      version: "host",
      imageId: null,
      imageDigest: null,
      ...hostResources(),
      unenforced: ["network isolation", "read-only inputs", "CPU limit", "process limit"],
    });
  }

  commandLine({ argv: [python, ...args] }: Launch): string[] {
    return [this.programs[python] ?? Object.values(this.programs)[0], ...args];
  }

  // The runner ends its commands before it ends itself, so nothing is ever left.
  remove(): Promise<void> {
    return Promise.resolve();
  }

  listRunIds(): Promise<string[]> {
    return Promise.resolve([]);
  }
}
