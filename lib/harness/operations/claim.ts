import { CodedError, quote } from "../../errors.ts";
import { identify, type Identity } from "../process/identity.ts";
import { blocked, newId, timestamp } from "../terms.ts";
import type { Workspace } from "../workspace.ts";
import {
  findOperation,
  type Operation,
  type OperationView,
  readOperations,
  type Resource,
  saveOperation,
  settleOperation,
  viewOperations,
  withJournalLock,
} from "./journal.ts";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "::1", "0.0.0.0", "::"];
const DEFAULT_PORTS: Record<string, number> = { "https:": 443, "wss:": 443 };

export class ResourceBusy extends CodedError {
  constructor(readonly occupants: OperationView[]) {
    const holders = occupants.map(({ actor, action, id }) => `${actor} (${action}, ${id})`);
    const remedy = "Wait for it to end; `harness operations show ID` tells whether it lives.";
    super("RESOURCE_BUSY", `a resource is held by ${holders.join(" and ")}`, remedy);
  }
}

export function exclusive(key: string): Resource {
  return { key, shared: false };
}

export function endpointKey(host: string, port: number): string {
  const bare = host.toLowerCase().replace(/^\[|\]$/g, "");
  return `endpoint:${LOOPBACK_NAMES.includes(bare) ? "loopback" : bare}:${port}`;
}

export function urlKey(address: string): string {
  const { hostname, port, protocol } = new URL(address);
  return endpointKey(hostname, Number(port) || (DEFAULT_PORTS[protocol] ?? 80));
}

export async function occupantsOf(wanted: Resource[]): Promise<OperationView[]> {
  const clashes = (held: Resource): boolean =>
    wanted.some(({ key, shared }) => key === held.key && !(shared && held.shared));
  return viewOperations((await readOperations("open")).filter(({ held }) => held.some(clashes)));
}

/** Locks that this process holds. They never expire: only their owner or a person frees them. */
export class Claim {
  private constructor(readonly operation: Operation) {}

  /** All or nothing, and never queued. */
  static async take(
    workspace: Workspace,
    action: string,
    resources: Resource[],
    run?: { id: string; dir: string },
  ): Promise<Claim> {
    const claim = new Claim({
      id: newId(),
      actor: workspace.actor,
      workspace: workspace.root,
      environment: workspace.environment,
      action,
      resources: [],
      held: [],
      started: timestamp(),
      finished: null,
      identity: (await identify(Deno.pid))!,
      children: [],
      run_id: run?.id ?? null,
      evidence: run?.dir ?? null,
      state: "running",
      result: null,
      events: [],
    });
    await claim.add(resources);
    return claim;
  }

  add(resources: Resource[]): Promise<void> {
    const { operation } = this;
    const distinct = [...new Map(resources.map((one) => [one.key, one])).values()];
    return withJournalLock(async () => {
      const occupants = (await occupantsOf(distinct)).filter(({ id }) => id !== operation.id);
      if (occupants.length > 0) throw new ResourceBusy(occupants);
      operation.resources.push(...distinct);
      operation.held.push(...distinct);
      await this.#note(`claimed ${distinct.map(({ key }) => key).join(", ") || "nothing"}`);
    });
  }

  /** Frees the keys of one kind, such as `build:`, once their step is over. */
  async release(prefix: string): Promise<void> {
    const kept = this.operation.held.filter(({ key }) => !key.startsWith(prefix));
    if (kept.length === this.operation.held.length) return;
    this.operation.held = kept;
    await this.#note(`released ${prefix}`);
  }

  readonly noteChild = (identity: Identity): Promise<void> => {
    this.operation.children.push(identity);
    return this.#note(`started process ${identity.pid}`);
  };

  #note(label: string): Promise<void> {
    this.operation.events.push({ time: timestamp(), label });
    return saveOperation(this.operation);
  }

  settle(result: string): Promise<void> {
    return settleOperation(this.operation, result);
  }

  /** Keeps the locks, because something of this operation may still be at work. */
  leaveUnsettled(result: string): Promise<void> {
    Object.assign(this.operation, { state: "needs_cleanup", result });
    return this.#note("cleanup unconfirmed");
  }
}

export async function whileClaimed<T>(
  workspace: Workspace,
  action: string,
  resources: Resource[],
  work: (claim: Claim) => Promise<T>,
): Promise<T> {
  const claim = await Claim.take(workspace, action, resources);
  let result = "blocked";
  try {
    const value = await work(claim);
    result = "passed";
    return value;
  } finally {
    await claim.settle(workspace.signal.aborted ? "interrupted" : result);
  }
}

export async function requireOperation(id: string): Promise<Operation> {
  const operation = await findOperation(id);
  if (operation) return operation;
  throw blocked(`there is no operation ${quote(id)}`, "See `harness operations list`.");
}

/** The operation, if it is unsettled and none of its processes lives. */
export async function requireAbandoned(id: string): Promise<Operation> {
  const operation = await requireOperation(id);
  const [{ state, owner_alive, children_alive }] = await viewOperations([operation]);
  if (state === "finished") throw blocked(`operation ${id} is settled`, "Nothing is left to do.");
  if (!owner_alive && !children_alive) return operation;
  const who = owner_alive ? "its owner" : "a process that it started";
  throw blocked(`operation ${id} is live: ${who} still runs`, "Wait for it, or stop it yourself.");
}

/** A person's word that all is clean. It stops and deletes nothing. */
export async function resolveOperation(id: string, note: string): Promise<Operation> {
  if (note.trim() === "") throw blocked("the note is blank", "Say with --note what you checked.");
  const operation = await requireAbandoned(id);
  operation.resolution_note = note;
  await settleOperation(operation, "manually_resolved");
  return operation;
}
