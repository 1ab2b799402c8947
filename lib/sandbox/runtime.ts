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

export interface Runtime {
  /** False when programs see the host's own paths. */
  readonly hasMounts: boolean;
  /** Throws a coded error with its remedy. With `repair`, waits for a start and pulls the image. */
  check(options: { repair: boolean; signal?: AbortSignal }): Promise<Engine>;
  /** Pure, so that a scheduler can run the same command line on another machine. */
  commandLine(launch: Launch): string[];
  /** Ends and removes whatever the runtime still holds of a run. */
  remove(runId: string): Promise<void>;
  /** Runs of this runs folder of which the runtime holds a container, live or not. */
  listRunIds(): Promise<string[]>;
}

export const MAX_PIDS = 256;

export function hostResources(): { cpus: number; memoryMb: number } {
  return {
    cpus: navigator.hardwareConcurrency,
    memoryMb: Math.floor(Deno.systemMemoryInfo().total / 2 ** 20),
  };
}
