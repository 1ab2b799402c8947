import { settlesWithin, sleep } from "../../waiting.ts";
import type { Service } from "../config/schema.ts";
import { type Identity, isAlive } from "../process/identity.ts";
import { resolveExec } from "../process/launch.ts";
import { supervise } from "../process/supervise.ts";
import type { Workspace } from "../workspace.ts";

const URL_TIMEOUT_MS = 2000;
const PORT_TIMEOUT_S = 1;
const POLL_S = 0.1;

export async function portAnswers(hostname: string, port: number): Promise<boolean> {
  const attempt = Deno.connect({ hostname, port }).then((socket) => {
    socket.close();
    return true;
  }, () => false);
  return await settlesWithin(attempt, PORT_TIMEOUT_S) && await attempt;
}

export async function urlAnswers(url: string, status: number): Promise<boolean> {
  try {
    const response = await fetch(url, {
      signal: AbortSignal.timeout(URL_TIMEOUT_MS),
      redirect: status >= 300 && status < 400 ? "manual" : "follow",
    });
    await response.body?.cancel();
    return response.status === status;
  } catch {
    return false;
  }
}

export async function isReady(workspace: Workspace, { ready, project }: Service): Promise<boolean> {
  if (ready.url) return await urlAnswers(ready.url, ready.status);
  if (ready.port) return await portAnswers(ready.host, ready.port);
  const launch = await resolveExec(workspace, ready, project);
  const ending = await supervise(launch, { timeoutS: ready.timeout, signal: workspace.signal });
  return ending.exitCode === 0 && !ending.stoppedBy;
}

/** Null once the probe succeeds; otherwise why it never did. */
export async function awaitReadiness(
  probe: () => Promise<boolean>,
  { timeoutS, signal, identity }: { timeoutS: number; signal: AbortSignal; identity?: Identity },
): Promise<string | null> {
  const deadlineMs = performance.now() + timeoutS * 1000;
  while (true) {
    const answers = await probe();
    signal.throwIfAborted();
    if (identity && !await isAlive(identity)) return "ended before it was ready";
    if (answers) return null;
    if (performance.now() > deadlineMs) return `was not ready in ${timeoutS} s`;
    await sleep(POLL_S, signal);
  }
}
