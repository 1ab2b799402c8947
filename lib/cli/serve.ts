import { loadSettings, prepareFolders } from "../config/settings.ts";
import { banner, writeStderr } from "../log/stderr.ts";
import { startDockerIfDown } from "../sandbox/docker_auto_start.ts";
import { locatePrograms } from "../sandbox/programs.ts";
import type { Invocation } from "./commands.ts";
import { serverGrants } from "./grants.ts";
import type { FromWorker, ToWorker } from "./serve_worker.ts";
import { parseFlags } from "./terminal.ts";

const STOP_SIGNALS: Deno.Signal[] = Deno.build.os === "windows"
  ? ["SIGINT", "SIGBREAK"]
  : ["SIGINT", "SIGTERM", "SIGHUP"];

function giveUpPermissions(): void {
  for (const name of ["read", "write", "run", "net", "env", "sys"] as const) {
    Deno.permissions.revokeSync({ name });
  }
}

/**
 * Deno cannot narrow a process's permissions to folders that are known only at run time, but it
 * can give a Worker fewer. So the server is a Worker, and this thread then gives up its own.
 */
export async function run({ args, homeDir }: Invocation): Promise<number> {
  parseFlags(args, {});
  const settings = await prepareFolders(await loadSettings(homeDir));
  const programs = await locatePrograms(settings);
  if (Deno.stdin.isTerminal()) {
    writeStderr(
      banner("RUNNING", ["Waiting for an MCP client on stdin. Ctrl-C stops; see --help."]),
    );
  }
  const autoStart = startDockerIfDown(settings, programs);
  const worker = new Worker(new URL("./serve_worker.ts", import.meta.url), {
    type: "module",
    deno: { permissions: serverGrants(settings, programs) },
  });
  const post = (message: ToWorker): void => worker.postMessage(message);
  post({ kind: "start", settings, programs });
  for (const signal of STOP_SIGNALS) Deno.addSignalListener(signal, () => post({ kind: "stop" }));
  return await new Promise((resolve) => {
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (data.kind === "started") autoStart.finally(giveUpPermissions);
      else resolve(data.status);
    };
  });
}
