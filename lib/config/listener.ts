import { isIPv4, isIPv6 } from "node:net";
import { CodedError, quote } from "../errors.ts";

/** Where HTTP mode listens. Hosts are written as in a URL: lower case, IPv6 in brackets. */
export interface Listener {
  host: string;
  port: number;
  /** Further names by which clients reach the server. */
  allowedHosts: string[];
}

/** The host of `host` or `host:port`; null if the text is anything else. */
export function hostOf(authority: string): string | null {
  if (!/^([\w.-]+|\[[\da-f:.]+\])(:\d+)?$/i.test(authority)) return null;
  return URL.parse(`http://${authority}`)?.hostname ?? null;
}

export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}

export function isAddress(host: string): boolean {
  return isIPv4(host) || isIPv6(withoutBrackets(host));
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "[::1]" || (isIPv4(host) && host.startsWith("127."));
}

function parseHost(flag: string, text: string): string {
  const host = hostOf(text);
  if (host !== null) return host;
  throw new CodedError("BAD_USAGE", `${flag} ${quote(text)} names no host`, "Give a bare name.");
}

function checkToken(token: string, isExposed: boolean): void {
  const remedy = "Set PRESTO_HTTP_TOKEN in .env, for example to the output of " +
    "`openssl rand -hex 32`.";
  if (isExposed && token === "") {
    throw new CodedError("BAD_SETTING", "other machines could connect without a token", remedy);
  }
  if (/[^!-~]/.test(token)) {
    const problem = "PRESTO_HTTP_TOKEN holds a space or a character that a header cannot carry";
    throw new CodedError("BAD_SETTING", problem, remedy);
  }
}

/** `address` is HOST:PORT, or a port alone for loopback. */
export function parseListener(address: string, allowedHosts: string[], token: string): Listener {
  const [, hostText, port] = /^(?:(.*):)?(\d+)$/.exec(address) ?? [];
  const host = hostOf(`${hostText || "127.0.0.1"}:${port}`);
  if (host === null) {
    const remedy = "Give PORT or HOST:PORT, such as 127.0.0.1:8765 or [::1]:8765.";
    throw new CodedError("BAD_USAGE", `--http ${quote(address)} is no address`, remedy);
  }
  const allowed = allowedHosts.map((name) => parseHost("--allow-host", name));
  // A further name on loopback means a proxy in front, which exposes the server just the same.
  checkToken(token, ![host, ...allowed].every(isLoopback));
  return {
    // Clients try both of localhost's addresses, but a resolver would give us either one.
    host: host === "localhost" ? "127.0.0.1" : host,
    port: Number(port),
    allowedHosts: allowed,
  };
}
