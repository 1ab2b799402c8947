import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { dirname } from "path";
import { settlesWithin } from "../../waiting.ts";
import { identify, type Identity, stopLeftovers, stopTree } from "./identity.ts";
import type { Launch } from "./launch.ts";

const DRAIN_SECONDS = 2;

export interface Supervision {
  timeoutS: number;
  signal?: AbortSignal;
  stdin?: string;
  /** Gets whole lines, so that a secret is never split between two calls. */
  onOutput?(lines: string, stream: "stdout" | "stderr"): void;
  onStart?(identity: Identity): Promise<void>;
}

async function relay(stream: ReadableStream, emit: (lines: string) => void): Promise<void> {
  let held = "";
  for await (const text of stream.pipeThrough(new TextDecoderStream())) {
    const end = text.lastIndexOf("\n") + 1;
    if (end > 0) emit(held + text.slice(0, end));
    held = end > 0 ? text.slice(end) : held + text;
  }
  if (held) emit(held);
}

export interface Ending {
  exitCode: number;
  stoppedBy: "timeout" | "interruption" | null;
  leftNoProcess: boolean;
}

/** Runs a child as the leader of its own process group, and leaves nothing of that group. */
export async function supervise({ argv, cwd, env }: Launch, how: Supervision): Promise<Ending> {
  const child = new Deno.Command(argv[0], {
    args: argv.slice(1),
    cwd,
    env,
    clearEnv: true,
    detached: true,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const relayed = Promise.all(
    (["stdout", "stderr"] as const).map((name) =>
      relay(child[name], (lines) => how.onOutput?.(lines, name))
    ),
  );
  relayed.catch(() => {});
  // A child that does not read its input is not at fault.
  new Blob([how.stdin ?? ""]).stream().pipeTo(child.stdin).catch(() => {});
  const identity = await identify(child.pid);
  let ended = false;
  let stopped = true;
  try {
    if (identity) await how.onStart?.(identity);
    ended = await settlesWithin(child.status, how.timeoutS, how.signal);
  } finally {
    if (!ended && identity) stopped = await stopTree(identity);
  }
  const stoppedBy = how.signal?.aborted ? "interruption" : "timeout";
  const { code } = await child.status;
  const leftNoProcess = await stopLeftovers(child.pid) && stopped;
  await settlesWithin(relayed, DRAIN_SECONDS);
  return { exitCode: code, stoppedBy: ended ? null : stoppedBy, leftNoProcess };
}

/** The same, for a child whose answer is its standard output and must touch no file. */
export async function exchange(
  launch: Launch,
  how: Omit<Supervision, "onOutput">,
): Promise<Ending & { stdout: string }> {
  let stdout = "";
  const ending = await supervise(launch, {
    ...how,
    onOutput: (lines, stream) => stdout += stream === "stdout" ? lines : "",
  });
  return { ...ending, stdout };
}

/** Starts a process that outlives this one. Its log starts afresh. Null if it ended at once. */
export async function startDetached(
  { argv, cwd, env }: Launch,
  logPath: string,
): Promise<Identity | null> {
  await Deno.mkdir(dirname(logPath), { recursive: true });
  const log = openSync(logPath, "w", 0o600);
  const child = spawn(argv[0], argv.slice(1), {
    cwd,
    env,
    detached: true,
    stdio: ["ignore", log, log],
  });
  child.on("error", () => {}).unref();
  closeSync(log);
  return child.pid === undefined ? null : await identify(child.pid);
}
