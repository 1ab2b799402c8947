import type { Settings } from "../config/settings.ts";
import { messageOf } from "../errors.ts";
import { openBackend } from "../mcp/backend.ts";
import { checkAtStart } from "../mcp/startup_check.ts";
import { serveStdio } from "../mcp/stdio.ts";
import type { Programs } from "../sandbox/programs.ts";
import { settlesWithin } from "../waiting.ts";

export type ToWorker = { kind: "start"; settings: Settings; programs: Programs } | { kind: "stop" };
export type FromWorker = { kind: "started" } | { kind: "ended"; status: number };

const scope = self as unknown as {
  onmessage: (event: MessageEvent<ToWorker>) => void;
  postMessage(message: FromWorker): void;
};
const stopping = new AbortController();

async function serve(settings: Settings, programs: Programs): Promise<void> {
  const backend = openBackend(settings, programs);
  // One stray failure must not take the other runs down with it.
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
  const served = serveStdio(backend);
  scope.postMessage({ kind: "started" });
  checkAtStart(backend, stopping.signal);
  await settlesWithin(served, Infinity, stopping.signal);
  stopping.abort();
  await backend.close();
  // Deno.exit here would end only the Worker.
  scope.postMessage({ kind: "ended", status: 0 });
}

scope.onmessage = ({ data }) => {
  if (data.kind === "start") serve(data.settings, data.programs);
  else stopping.abort();
};
