import type { Settings } from "../config/settings.ts";
import { CodedError } from "../errors.ts";
import { type Programs, pythonCandidates } from "./programs.ts";
import { type Findings, type Launch, type Runtime, UNENFORCED } from "./runtime.ts";

/** A PRESTO on PATH with no sandbox. The runner still keeps the time and memory limits. */
export class HostRuntime implements Runtime {
  readonly hasMounts = false;
  readonly unenforced: string[] = [
    "network isolation",
    "read-only inputs",
    ...Object.values(UNENFORCED),
  ];

  constructor(private readonly settings: Settings, private readonly programs: Programs) {}

  get #python(): string | undefined {
    return pythonCandidates(this.settings).map((name) => this.programs[name]).find(Boolean);
  }

  check(): Promise<Findings> {
    if (!this.#python) {
      const remedy = "Put PRESTO's Python on PATH or in PRESTO_PYTHON_BIN, and restart the server.";
      return Promise.reject(new CodedError("CONTAINER_PYTHON_MISSING", "no Python found", remedy));
    }
    return Promise.resolve({ version: "host" });
  }

  commandLine({ argv: [python, ...args] }: Launch): string[] {
    const loader = Object.entries(this.settings.loaderEnv).map((variable) => variable.join("="));
    const prefix = loader.length > 0 ? ["/usr/bin/env", ...loader] : [];
    return [...prefix, this.programs[python] ?? this.#python ?? python, ...args];
  }
}
