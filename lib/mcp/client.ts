// @ts-types="@modelcontextprotocol/sdk/client/index"
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
// @ts-types="@modelcontextprotocol/sdk/client/stdio"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
// @ts-types="@modelcontextprotocol/sdk/shared/transport"
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import { type CallToolResult, CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { selfCommand } from "../config/installation.ts";
import { CodedError } from "../errors.ts";
import { type Envelope, envelopeShape } from "../runs/envelope.ts";
import { VERSION } from "../version.ts";
import { refusalOf } from "./refusal.ts";

// The SDK has no way to say "no time limit"; this is the longest that a timer takes.
const NO_TIME_LIMIT_MS = 2 ** 31 - 1;

type Fields = Record<string, unknown>;

export interface CallOptions {
  onProgress?(update: { progress: number; message?: string }): void;
  signal?: AbortSignal;
}

export function textOf(result: CallToolResult): string {
  return result.content.flatMap((block) => block.type === "text" ? [block.text] : []).join("\n");
}

/** A real MCP client. Commands, the harness and tests reach the server through it alone. */
export class Connection implements AsyncDisposable {
  private constructor(readonly client: Client) {}

  static async over(transport: Transport, clientName: string): Promise<Connection> {
    const client = new Client({ name: clientName, version: VERSION });
    await client.connect(transport);
    return new Connection(client);
  }

  /** The result as it came, a refusal included. */
  async callRaw(
    name: string,
    args: Fields = {},
    { onProgress, signal }: CallOptions = {},
  ): Promise<CallToolResult> {
    const options = { timeout: NO_TIME_LIMIT_MS, onprogress: onProgress, signal };
    const result = await this.client.callTool({ name, arguments: args }, undefined, options);
    return CallToolResultSchema.parse(result);
  }

  /** Calls by the dotted name, so runs are waited for and lists come whole. Throws a refusal. */
  async call(tool: string, args: Fields = {}, options: CallOptions = {}): Promise<Fields> {
    const result = await this.callRaw(`presto.${tool}`, args, options);
    if (result.isError) throw refusalOf(result._meta, textOf(result));
    return result.structuredContent ?? {};
  }

  /** The same for a tool that makes a run; a run that fails is thrown too. */
  async run(
    tool: string,
    args: Fields = {},
    options: CallOptions = {},
  ): Promise<Envelope & { result: Fields }> {
    const envelope = z.object(envelopeShape).parse(await this.call(tool, args, options));
    const { result, error_code, error, hint, run_id } = envelope;
    if (result && envelope.status === "SUCCESS") return { ...envelope, result };
    throw new CodedError(
      error_code ?? envelope.status,
      `${error} (run ${run_id})`,
      hint ?? "See the run's logs.",
    );
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.client.close();
  }
}

export interface ServerOptions {
  homeDir: string;
  /** The whole environment of the server; this process's own if absent. */
  env?: Record<string, string>;
  /** The program to start, if not this one. */
  command?: string[];
  clientName?: string;
  onStderr?(text: string): void;
}

/** Starts a server as a child process. Closing the connection stops it. */
export async function connectToServer(options: ServerOptions): Promise<Connection> {
  const [command, ...args] = options.command ?? selfCommand();
  const transport = new StdioClientTransport({
    command,
    args: [...args, "--directory", options.homeDir, "serve"],
    env: { ...options.env ?? Deno.env.toObject() },
    stderr: "pipe",
  });
  let lastStderr = "";
  transport.stderr?.on("data", (bytes: Uint8Array) => {
    const text = new TextDecoder().decode(bytes);
    lastStderr = (lastStderr + text).slice(-2000);
    options.onStderr?.(text);
  });
  try {
    return await Connection.over(transport, options.clientName ?? "presto-mcp command line");
  } catch (error) {
    const problem = `the server did not start: ${lastStderr.trim()}`;
    throw new CodedError("SERVER_FAILED", problem, "Mend what it names.", { cause: error });
  }
}
