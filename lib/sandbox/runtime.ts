import type { Limits } from "./batch.ts";

export interface Mount {
  hostPath: string;
  path: string;
  writable: boolean;
}

/** One start of the sandbox. */
export interface Launch {
  runId: string;
  batchName: string;
  mounts: Mount[];
  /** A host file with passwd lines for the caller: PRESTO crashes under a uid it cannot look up. */
  passwdFile: string;
  limits: Limits;
  argv: string[];
}

/** What a healthy runtime has to offer. */
export interface Engine {
  version: string;
  /** Changes whenever the PRESTO at hand does; null where that cannot be known. */
  imageId: string | null;
  imageDigest: string | null;
  cpus: number;
  memoryMb: number;
  /** Promises of the sandbox that this runtime cannot keep here, as phrases for the user. */
  unenforced: string[];
}

/** What is left out is the host's own, or unknown. */
export type Findings = Pick<Engine, "version"> & Partial<Engine>;

export interface CheckOptions {
  /** Wait for an engine that is starting, and pull the image if it is absent. */
  repair: boolean;
  signal?: AbortSignal;
}

export interface Runtime {
  /** False when programs see the host's own paths. */
  readonly hasMounts: boolean;
  /** As far as is known; `check` may correct it. */
  readonly unenforced: string[];
  /** Throws a coded error with its remedy. */
  check(options: CheckOptions): Promise<Findings>;
  /** Pure, so that a scheduler can run the same command line on another machine. */
  commandLine(launch: Launch): string[];
  /** Ends and removes what is left of a run. Absent where all ends with the runner. */
  remove?(runId: string): Promise<void>;
  /** Runs of this runs folder of which the runtime holds a container, live or not. */
  listRunIds?(): Promise<string[]>;
}

export const MAX_PIDS = 256;

/** How a limit that the kernel does not keep is named, with what the runner does in its place. */
export const UNENFORCED = {
  memory: "hard memory limit (use is checked five times a second)",
  cpu: "CPU limit (only the number of workers is capped)",
  processes: "process limit",
};

/** The value of --mount. It is a CSV record, so a path with a comma or quote must be quoted. */
export function mountOption({ hostPath, path, writable }: Mount): string {
  const fields = ["type=bind", `src=${hostPath}`, `dst=${path}`, ...writable ? [] : ["readonly"]];
  return fields.map((field) => /[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field)
    .join(",");
}

export function hostResources(): { cpus: number; memoryMb: number } {
  return {
    cpus: navigator.hardwareConcurrency,
    memoryMb: Math.floor(Deno.systemMemoryInfo().total / 2 ** 20),
  };
}
