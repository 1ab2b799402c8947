// @ts-types="@modelcontextprotocol/sdk/server/index"
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { VERSION } from "../version.ts";
import type { Backend } from "./backend.ts";
import { instructionsFor } from "./instructions.ts";
import { serveLibrary } from "./library.ts";
import { throttledProgress } from "./progress.ts";
import { listTool } from "./tool_list.ts";

/** The protocol's side of one client connection. */
export function createServer(backend: Backend): Server {
  const server = new Server({ name: "presto-mcp", version: VERSION }, {
    capabilities: { tools: {}, resources: {}, prompts: {}, completions: {} },
    instructions: backend.respell(instructionsFor(backend.servedTools.map((tool) => tool.name))),
  });

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: backend.servedTools.map((tool) => {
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
      onProgress,
    }, backend);
  });

  serveLibrary(server, backend);
  return server;
}
