// @ts-types="@modelcontextprotocol/sdk/client/streamableHttp"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CodedError, messageOf } from "../errors.ts";
import { Connection } from "./client.ts";

export interface HttpOptions {
  /** The whole address, ending in /mcp. */
  url: string;
  token?: string;
  clientName?: string;
}

/** Connects to a server that is already running. Closing the connection leaves it running. */
export async function connectOverHttp(options: HttpOptions): Promise<Connection> {
  const { url, token, clientName = "presto-mcp command line" } = options;
  const headers: Record<string, string> = token ? { Authorization: `Bearer ${token}` } : {};
  try {
    const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
    return await Connection.over(transport, clientName);
  } catch (error) {
    const isRefused = Object(error).code === 401;
    throw isRefused
      ? new CodedError("UNAUTHORIZED", `${url} answered 401`, "Give its PRESTO_HTTP_TOKEN.")
      : new CodedError("SERVER_FAILED", `${url}: ${messageOf(error)}`, "Check that it is running.");
  }
}
