import type { Listener } from "../config/listener.ts";
import type { Settings } from "../config/settings.ts";
import { messageOf } from "../errors.ts";
import { problemBanner, writeStderr } from "../log/stderr.ts";
import { type Backend, checkAtStart, openBackend } from "../mcp/backend.ts";
import { serveStdio } from "../mcp/stdio.ts";
import type { NodeOrder } from "../runs/node_order.ts";
import type { Programs } from "../sandbox/programs.ts";
import { settlesWithin, sleep } from "../waiting.ts";

export interface Start {
  settings: Settings;
  programs: Programs;
  /** Absent for stdio. */
  listener?: Listener;
  /** On a cluster's node: the one thing to do, in place of serving. */
  order?: NodeOrder;
}
export type ToWorker = Start & { kind: "start" } | { kind: "stop" };
export type FromWorker = { kind: "started" } | { kind: "ended"; status: number };

const scope = self as unknown as {
  onmessage: (event: MessageEvent<ToWorker>) => void;
  postMessage(message: FromWorker): void;
};
const stopping = new AbortController();

/** One stray failure must not take the other runs down with it. */
function logStrayFailures(backend: Backend): void {
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    const traceback = event.reason instanceof Error ? event.reason.stack : undefined;
    backend.log({
      level: "ERROR",
      event_type: "error",
      message: messageOf(event.reason),
      traceback,
    });
  });
}

function announceStart(backend: Backend): void {
  scope.postMessage({ kind: "started" });
  checkAtStart(backend, stopping.signal);
}

async function runStdio(backend: Backend): Promise<void> {
  const served = serveStdio(backend);
  announceStart(backend);
  await settlesWithin(served, Infinity, stopping.signal);
}

async function runHttp(backend: Backend, listener: Listener): Promise<void> {
  const { serveHttp } = await import("../mcp/http.ts");
  const service = await serveHttp(backend, listener);
  // An open listener needs no permission, and Deno's grant would cover connecting as well.
  Deno.permissions.revokeSync({ name: "net" });
  writeStderr(`Listening on ${service.url}\n`);
  announceStart(backend);
  await sleep(Infinity, stopping.signal);
  await service.close();
}

async function serve({ settings, programs, listener }: Start): Promise<void> {
  const backend = openBackend(settings, programs);
  logStrayFailures(backend);
  let status = 0;
  try {
    await (listener ? runHttp(backend, listener) : runStdio(backend));
  } catch (error) {
    writeStderr(problemBanner("cannot start", error));
    status = 2;
  }
  stopping.abort();
  await backend.close();
  // Deno.exit here would end only the Worker.
  scope.postMessage({ kind: "ended", status });
}

async function work(order: NodeOrder, { settings, programs }: Start): Promise<void> {
  const { doPart } = await import("./job_work.ts");
  scope.postMessage({ kind: "started" });
  const status = await doPart(order, settings, programs, stopping.signal);
  scope.postMessage({ kind: "ended", status });
}

scope.onmessage = ({ data }) => {
  if (data.kind === "stop") stopping.abort();
  else if (data.order) work(data.order, data);
  else serve(data);
};
