import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { hostOf, isAddress, isLoopback, type Listener } from "../config/listener.ts";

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

export function checkBearer({ authorization }: IncomingHttpHeaders, token: string): Refusal | null {
  const given = /^Bearer +(.*)$/i.exec(authorization ?? "")?.[1] ?? "";
  // Digests have one length, so the time taken says nothing about the token's either.
  if (token === "" || timingSafeEqual(digest(given), digest(token))) return null;
  return {
    status: 401,
    message: "Send the header `Authorization: Bearer TOKEN` with the server's PRESTO_HTTP_TOKEN.",
    headers: { "WWW-Authenticate": 'Bearer realm="presto-mcp"' },
  };
}
