import type { Listener } from "../config/listener.ts";
import { loadSettings, prepareFolders, type Settings } from "../config/settings.ts";
import { quote } from "../errors.ts";
import { listenForInterruption } from "../interruption.ts";
import { banner, writeStderr } from "../log/stderr.ts";
import { startDockerIfDown } from "../sandbox/docker_auto_start.ts";
import { locatePrograms } from "../sandbox/programs.ts";
import { serverGrants } from "./grants.ts";
import type { FromWorker, Start, ToWorker } from "./serve_worker.ts";
import { type Invocation, parseFlags, usageError } from "./terminal.ts";

function giveUpPermissions(): void {
  for (const name of ["read", "write", "run", "net", "env", "sys", "ffi", "import"] as const) {
    Deno.permissions.revokeSync({ name });
  }
}

async function readListener(args: string[], settings: Settings): Promise<Listener | undefined> {
  const { values: { http, "allow-host": allowedHosts = [] }, positionals } = parseFlags(args, {
    http: { type: "string" },
    "allow-host": { type: "string", multiple: true },
  });
  if (positionals.length > 0) throw usageError(`serve does not take ${quote(positionals[0])}`);
  if (http === undefined) {
    if (allowedHosts.length > 0) throw usageError("--allow-host needs --http");
    return undefined;
  }
  const { isLoopback, parseListener } = await import("../config/listener.ts");
  const listener = parseListener(http, allowedHosts, settings.httpToken);
  if (!isLoopback(listener.host)) listener.allowedHosts.push(Deno.hostname().toLowerCase());
  return listener;
}

/**
 * Deno cannot narrow a process's permissions to folders that are known only at run time, but it
 * can give a Worker fewer. So the server is a Worker, and this thread then gives up its own.
 */
export function runServer(start: Start, stillNeeded = Promise.resolve()): Promise<number> {
  const worker = new Worker(new URL("./serve_worker.ts", import.meta.url), {
    type: "module",
    deno: { permissions: serverGrants(start.settings, start.programs, start.listener) },
  });
  const post = (message: ToWorker): void => worker.postMessage(message);
  post({ kind: "start", ...start });
  listenForInterruption().addEventListener("abort", () => post({ kind: "stop" }));
  return new Promise((resolve) => {
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (data.kind === "started") stillNeeded.finally(giveUpPermissions);
      else resolve(data.status);
    };
  });
}

export async function run({ args, homeDir }: Invocation): Promise<number> {
  const settings = await prepareFolders(await loadSettings(homeDir));
  const listener = await readListener(args, settings);
  const programs = await locatePrograms(settings);
  if (!listener && Deno.stdin.isTerminal()) {
    writeStderr(
      banner("RUNNING", ["Waiting for an MCP client on stdin. Ctrl-C stops; see --help."]),
    );
  }
  return await runServer({ settings, programs, listener }, startDockerIfDown(settings, programs));
}
