// @ts-types="@modelcontextprotocol/sdk/types"
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import {
  hostOf,
  isAddress,
  isLoopback,
  type Listener,
  withoutBrackets,
} from "../config/listener.ts";
import { CodedError, messageOf } from "../errors.ts";
import { parseJson } from "../files.ts";
import type { Backend } from "./backend.ts";
import { Sessions } from "./http_sessions.ts";
import { MAX_MESSAGE_BYTES } from "./stdio.ts";
import { createHash, timingSafeEqual } from "node:crypto";

export interface Refusal {
  status: number;
  message: string;
  headers?: Record<string, string>;
}

function isOurHost(host: string | null, listener: Listener): boolean {
  if (host === null) return false;
  if (isLoopback(host) || [listener.host, ...listener.allowedHosts].includes(host)) return true;
  // DNS rebinding needs a name, so a bare address is safe.
  return !isLoopback(listener.host) && isAddress(host);
}

/** Keeps out web pages, which a browser would otherwise let speak to a server on its machine. */
export function checkSite(
  { host = "", origin }: IncomingHttpHeaders,
  listener: Listener,
): Refusal | null {
  if (!isOurHost(hostOf(host), listener)) {
    const message = "The Host header names another server. If the name is this server's, " +
      "start it with --allow-host NAME.";
    return { status: 403, message };
  }
  if (origin !== undefined && URL.parse(origin)?.host !== host.toLowerCase()) {
    return { status: 403, message: "Requests from a web page of another origin are refused." };
  }
  return null;
}

function digest(text: string): Uint8Array {
  return createHash("sha256").update(text).digest();
}

function checkBearer({ authorization }: IncomingHttpHeaders, token: string): Refusal | null {
  const given = /^Bearer +(.*)$/i.exec(authorization ?? "")?.[1] ?? "";
  // Digests have one length, so the time taken says nothing about the token's either.
  if (token === "" || timingSafeEqual(digest(given), digest(token))) return null;
  return {
    status: 401,
    message: "Send the header `Authorization: Bearer TOKEN` with the server's PRESTO_HTTP_TOKEN.",
    headers: { "WWW-Authenticate": 'Bearer realm="presto-mcp"' },
  };
}

export const MAX_CONNECTIONS = 256;
// These bound the arrival of a request, so that a stalled one frees its place; never an answer.
const TIME_LIMITS_MS = {
  headersTimeout: 20_000,
  requestTimeout: 120_000,
  connectionsCheckingInterval: 5_000,
  keepAliveTimeout: 65_000,
};
const REFUSED = -32000;

export interface HttpService {
  url: string;
  close(): Promise<void>;
}

function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}): void {
  response.writeHead(status, { "Content-Type": "application/json", ...headers });
  response.end(JSON.stringify(body));
}

function refuse(response: ServerResponse, refusal: Refusal, code: number = REFUSED): void {
  const body = { jsonrpc: "2.0", id: null, error: { code, message: refusal.message } };
  sendJson(response, refusal.status, body, refusal.headers);
}

/** Null if too large. The excess is read and dropped: a client still sending sees no answer. */
async function readBody(request: IncomingMessage): Promise<string | null> {
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of request as AsyncIterable<Uint8Array>) {
    byteCount += chunk.length;
    if (byteCount <= MAX_MESSAGE_BYTES) chunks.push(chunk);
  }
  return byteCount <= MAX_MESSAGE_BYTES ? new TextDecoder().decode(Buffer.concat(chunks)) : null;
}

async function answerMcp(
  request: IncomingMessage,
  response: ServerResponse,
  sessions: Sessions,
): Promise<void> {
  const text = await readBody(request);
  if (text === null) {
    const message = `A message may have ${MAX_MESSAGE_BYTES} bytes.`;
    return refuse(response, { status: 413, message });
  }
  const body = parseJson(text);
  if (request.method === "POST" && body === undefined) {
    const message = "The body is not JSON.";
    return refuse(response, { status: 400, message }, ErrorCode.ParseError);
  }
  const id = request.headers["mcp-session-id"];
  const session = id === undefined ? await sessions.open() : sessions.find(String(id));
  if (session) return await session.handle(request, response, body);
  refuse(response, { status: 404, message: "The session has ended. Initialize a new one." });
}

async function listen(server: Server, { host, port }: Listener): Promise<string> {
  try {
    await once(server.listen(port, withoutBrackets(host)), "listening");
  } catch (error) {
    const problem = `cannot listen on ${host}:${port}: ${messageOf(error)}`;
    const remedy = "Give --http an address of this machine and a free port above 1023.";
    throw new CodedError("CANNOT_LISTEN", problem, remedy);
  }
  return `http://${host}:${(server.address() as AddressInfo).port}/mcp`;
}

/** On node:http, since Deno.serve can neither count connections nor time out a silent one. */
export async function serveHttp(backend: Backend, listener: Listener): Promise<HttpService> {
  const sessions = new Sessions(backend);

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = (request.url ?? "").replace(/\/?(\?.*)?$/s, "");
    const refusal = checkSite(request.headers, listener) ??
      (path === "/mcp" ? checkBearer(request.headers, backend.settings.httpToken) : null);
    if (refusal) {
      // Nothing that the client sent is logged: a token may stand anywhere in it.
      const message = `refused ${request.socket.remoteAddress} with HTTP ${refusal.status}`;
      backend.log({ level: "WARNING", event_type: "warning", message });
      refuse(response, refusal);
    } else if (path === "/mcp") await answerMcp(request, response, sessions);
    else if (path === "/health") sendJson(response, 200, { status: "ok" });
    else refuse(response, { status: 404, message: "MCP is served at /mcp." });
  }

  const server = createServer(TIME_LIMITS_MS, (request, response) => {
    answer(request, response).catch((error) => {
      const message = `an HTTP request broke off: ${messageOf(error)}`;
      backend.log({ level: "WARNING", event_type: "warning", message });
      response.destroy();
    });
  });
  server.maxConnections = MAX_CONNECTIONS;
  return {
    url: await listen(server, listener),
    async close(): Promise<void> {
      server.close();
      await sessions.close();
      server.closeAllConnections();
    },
  };
}
