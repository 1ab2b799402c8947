// @ts-types="@modelcontextprotocol/sdk/shared/transport"
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import {
  ErrorCode,
  type JSONRPCMessage,
  JSONRPCMessageSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { parseJson, writeAll } from "../files.ts";
import { settlesWithin } from "../waiting.ts";
import type { Backend } from "./backend.ts";
import { createServer } from "./server.ts";

export const MAX_MESSAGE_BYTES = 4 * 2 ** 20;
// A script may pipe its requests in and close stdin at once; quick ones still get their answers.
const DRAIN_SECONDS = 2;

/** Lines of a stream; null stands for one that is too long, which is dropped as it arrives. */
async function* readLines(stream: ReadableStream<Uint8Array>): AsyncGenerator<string | null> {
  const decoder = new TextDecoder();
  let pending: string | null = "";
  for await (const bytes of stream) {
    const pieces = decoder.decode(bytes, { stream: true }).split("\n");
    for (const [index, piece] of pieces.entries()) {
      const fits: boolean = pending !== null && pending.length + piece.length <= MAX_MESSAGE_BYTES;
      pending = fits ? pending + piece : null;
      if (index === pieces.length - 1) break;
      yield pending;
      pending = "";
    }
  }
  yield pending;
}

/** The SDK's own transport notices neither the end of stdin nor a line that it cannot parse. */
class LineTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  #writing: Promise<void> = Promise.resolve();
  readonly #unanswered = new Map<unknown, PromiseWithResolvers<void>>();

  start(): Promise<void> {
    return Promise.resolve();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    await this.#write(message);
    if ("id" in message && !("method" in message)) this.#settle(message.id);
  }

  #settle(requestId: unknown): void {
    this.#unanswered.get(requestId)?.resolve();
    this.#unanswered.delete(requestId);
  }

  #write(message: unknown): Promise<void> {
    const bytes = new TextEncoder().encode(`${JSON.stringify(message)}\n`);
    // A closed stdout means that the client is gone, and the end of stdin follows.
    return this.#writing = this.#writing.then(() => writeAll(Deno.stdout, bytes)).catch(() => {});
  }

  #refuse(code: ErrorCode, message: string, id: unknown = null): void {
    this.#write({ jsonrpc: "2.0", id, error: { code, message } });
  }

  #receive(line: string): void {
    const json = parseJson(line);
    if (json === undefined) return this.#refuse(ErrorCode.ParseError, "The line is not JSON.");
    const { data: message } = JSONRPCMessageSchema.safeParse(json);
    if (!message) {
      return this.#refuse(ErrorCode.InvalidRequest, "Not a JSON-RPC message.", Object(json).id);
    }
    if ("method" in message) {
      if ("id" in message) this.#unanswered.set(message.id, Promise.withResolvers());
      else if (message.method === "notifications/cancelled") {
        this.#settle(message.params?.requestId);
      }
    }
    this.onmessage?.(message);
  }

  async readToEnd(): Promise<void> {
    for await (const line of readLines(Deno.stdin.readable)) {
      if (line === null) {
        this.#refuse(ErrorCode.InvalidRequest, `A message may have ${MAX_MESSAGE_BYTES} bytes.`);
      } else if (line.trim() !== "") this.#receive(line.trim());
    }
    const answers = [...this.#unanswered.values()].map(({ promise }) => promise);
    await settlesWithin(Promise.all([...answers, this.#writing]), DRAIN_SECONDS);
  }

  close(): Promise<void> {
    this.onclose?.();
    return this.#writing;
  }
}

/** Serves one client, and resolves when its stdin ends. */
export async function serveStdio(backend: Backend): Promise<void> {
  const transport = new LineTransport();
  await createServer(backend).connect(transport);
  await transport.readToEnd();
}
