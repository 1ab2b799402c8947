// @ts-types="@modelcontextprotocol/sdk/server/index"
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { VERSION } from "../version.ts";
import type { Backend } from "./backend.ts";
import { instructionsFor } from "./instructions.ts";
import { serveLibrary } from "./library.ts";
import { listTool } from "./tool_list.ts";
import type { Progress } from "../runs/manifest.ts";

const LEAST_GAP_MS = 200;

/** The protocol wants a value that always rises, so one that stands still is sent a hair higher. */
function throttledProgress(
  send: (update: { progress: number; total: number; message: string }) => void,
): (progress: Progress) => void {
  let last = { ms: -Infinity, percent: -0.01, stage: "", done: -1 };
  return ({ stage, done, eta_s, percent: reached }) => {
    const ms = performance.now();
    const isNews = stage !== last.stage || (done !== last.done && ms - last.ms >= LEAST_GAP_MS);
    if (!isNews) return;
    const percent = Math.max(Math.min(reached, 99.9), last.percent + (100 - last.percent) * 1e-4);
    last = { ms, percent, stage, done };
    const left = eta_s === null ? "" : `, about ${eta_s} s left`;
    send({ progress: percent, total: 100, message: `${stage}${left}` });
  };
}

const APPS_EXTENSION = "io.modelcontextprotocol/ui";

/** The protocol's side of one client connection. */
export function createServer(backend: Backend): Server {
  const server = new Server({ name: "presto-mcp", version: VERSION }, {
    capabilities: { tools: {}, resources: {}, prompts: {}, completions: {} },
    instructions: backend.respell(instructionsFor(backend.servedTools.map((tool) => tool.name))),
  });

  const showsApps = (): boolean =>
    Boolean(server.getClientCapabilities()?.extensions?.[APPS_EXTENSION]);

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    // Any other client would offer the page's own tools to the model.
    tools: backend.servedTools.filter(({ ui }) => !ui?.visibility || showsApps()).map((tool) => {
      const listed = listTool(tool, backend.settings.toolNames);
      return { ...listed, description: backend.respell(tool.description) };
    }),
  }));

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    const progressToken = params._meta?.progressToken;
    const onProgress = throttledProgress((update) => {
      if (progressToken === undefined) return;
      const notice = {
        method: "notifications/progress",
        params: { progressToken, ...update },
      } as const;
      // The client may be gone; the run goes on without it.
      extra.sendNotification(notice).catch(() => {});
    });
    const { dispatch } = await import("./dispatch.ts");
    return await dispatch({
      name: params.name,
      arguments: params.arguments ?? {},
      requestId: String(extra.requestId),
      signal: extra.signal,
      clientName: server.getClientVersion()?.name ?? "unknown client",
      showsApps: showsApps(),
      onProgress,
    }, backend);
  });

  serveLibrary(server, backend);
  return server;
}
