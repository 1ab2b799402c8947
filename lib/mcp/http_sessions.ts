// @ts-types="@modelcontextprotocol/sdk/server/streamableHttp"
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import { CancelledNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Backend } from "./backend.ts";
import { createServer } from "./server.ts";

export const MAX_SESSIONS = 256;

export class Session {
  #openRequests = 0;

  constructor(readonly transport: StreamableHTTPServerTransport) {}

  get isIdle(): boolean {
    return this.#openRequests === 0;
  }

  async handle(request: IncomingMessage, response: ServerResponse, body: unknown): Promise<void> {
    this.#openRequests++;
    response.once("close", () => this.#openRequests--);
    await this.transport.handleRequest(request, response, body);
  }
}

/** A cancelled request is never answered, so its stream would hold a connection for ever. */
function closeStreamsOnCancel(transport: StreamableHTTPServerTransport): void {
  const deliver = transport.onmessage;
  transport.onmessage = (message, extra) => {
    deliver?.(message, extra);
    const requestId = CancelledNotificationSchema.safeParse(message).data?.params.requestId;
    if (requestId !== undefined) transport.closeSSEStream(requestId);
  };
}

/** One protocol server for each client, all on one backend. Runs belong to no session. */
export class Sessions {
  /** Least recently used first. */
  readonly #byId = new Map<string, Session>();

  constructor(private readonly backend: Backend) {}

  find(id: string): Session | undefined {
    const session = this.#byId.get(id);
    if (session && this.#byId.delete(id)) this.#byId.set(id, session);
    return session;
  }

  /** The session is kept only if its first request is a sound `initialize`. */
  async open(): Promise<Session> {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => this.#keep(id, session),
    });
    const session: Session = new Session(transport);
    transport.onclose = () => this.#byId.delete(transport.sessionId ?? "");
    await createServer(this.backend).connect(transport);
    closeStreamsOnCancel(transport);
    return session;
  }

  /** Most clients leave without saying so; the stalest makes room. */
  async #keep(id: string, session: Session): Promise<void> {
    this.#byId.set(id, session);
    if (this.#byId.size <= MAX_SESSIONS) return;
    await this.#byId.values().find((other) => other.isIdle)?.transport.close();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#byId.values()].map(({ transport }) => transport.close()));
  }
}
