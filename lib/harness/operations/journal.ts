import { homedir } from "node:os";
import { join } from "path";
import { z } from "zod";
import { ifFound, listPlainFiles, readJson, writeJson } from "../../files.ts";
import { sleep } from "../../waiting.ts";
import { identitySchema, isAlive, processTable } from "../process/identity.ts";
import { blocked, requireId, timestamp } from "../terms.ts";

const LOCK_WAIT_MS = 5000;
const SETTLED_KEPT = 200;

const resourceSchema = z.object({ key: z.string(), shared: z.boolean().default(false) });
export type Resource = z.infer<typeof resourceSchema>;

const operationSchema = z.object({
  id: z.string(),
  actor: z.string(),
  workspace: z.string(),
  environment: z.string(),
  action: z.string(),
  resources: z.array(resourceSchema),
  held: z.array(resourceSchema),
  started: z.string(),
  finished: z.string().nullable(),
  identity: identitySchema,
  children: z.array(identitySchema),
  run_id: z.string().nullable(),
  evidence: z.string().nullable(),
  state: z.enum(["running", "finished", "needs_cleanup"]),
  result: z.string().nullable(),
  resolution_note: z.string().optional(),
  events: z.array(z.object({ time: z.string(), label: z.string() })),
});
export type Operation = z.infer<typeof operationSchema>;

export interface OperationView extends Operation {
  owner_alive: boolean;
  children_alive: boolean;
  duration: number;
  query: string;
}

function userDataDir(): string {
  if (Deno.build.os === "darwin") return join(homedir(), "Library", "Application Support");
  const named = Deno.env.get(Deno.build.os === "windows" ? "LOCALAPPDATA" : "XDG_DATA_HOME");
  return named || join(homedir(), ".local", "share");
}

/** Settled entries move to a folder of their own, so that a claim reads only the open ones. */
function folderOf(kind: "open" | "settled"): string {
  const home = Deno.env.get("ECHO_KIT_DATA_HOME") || join(userDataDir(), "echo-kit");
  return join(home, "operations", kind === "settled" ? "settled" : ".");
}

export async function withJournalLock<T>(update: () => Promise<T>): Promise<T> {
  await Deno.mkdir(folderOf("settled"), { recursive: true });
  using lock = await Deno.open(join(folderOf("open"), ".lock"), { create: true, write: true });
  const deadlineMs = performance.now() + LOCK_WAIT_MS;
  while (!await lock.tryLock(true)) {
    if (performance.now() > deadlineMs) {
      throw blocked("another process keeps the journal of operations locked", "Try again.");
    }
    await sleep(0.02);
  }
  return await update();
}

async function entryNames(kind: "open" | "settled"): Promise<string[]> {
  return (await listPlainFiles(folderOf(kind))).filter((name) => name.endsWith(".json"));
}

export async function readOperations(kind: "open" | "settled"): Promise<Operation[]> {
  const paths = (await entryNames(kind)).map((name) => join(folderOf(kind), name));
  const entries = await Promise.all(paths.map(readJson));
  return entries.flatMap((entry) => operationSchema.safeParse(entry).data ?? []);
}

export async function findOperation(id: string): Promise<Operation | null> {
  for (const kind of ["open", "settled"] as const) {
    const entry = await readJson(join(folderOf(kind), `${requireId(id)}.json`));
    if (entry !== undefined) return operationSchema.parse(entry);
  }
  return null;
}

export function saveOperation(operation: Operation): Promise<void> {
  return writeJson(join(folderOf("open"), `${operation.id}.json`), operation);
}

/** Frees the locks. */
export function settleOperation(operation: Operation, result: string): Promise<void> {
  Object.assign(operation, { held: [], state: "finished", result, finished: timestamp() });
  return withJournalLock(async () => {
    await writeJson(join(folderOf("settled"), `${operation.id}.json`), operation);
    await ifFound(Deno.remove(join(folderOf("open"), `${operation.id}.json`)));
    for (const name of (await entryNames("settled")).slice(0, -SETTLED_KEPT)) {
      await ifFound(Deno.remove(join(folderOf("settled"), name)));
    }
  });
}

export async function viewOperations(operations: Operation[]): Promise<OperationView[]> {
  const table = operations.length > 0 ? await processTable() : [];
  return await Promise.all(operations.map(async (operation) => {
    const { identity, children, state, started, finished, id } = operation;
    const ownerAlive = await isAlive(identity, table);
    const childrenAlive = await Promise.all(children.map((child) => isAlive(child, table)));
    return {
      ...operation,
      state: state === "running" && !ownerAlive ? "needs_cleanup" : state,
      owner_alive: ownerAlive,
      children_alive: childrenAlive.includes(true),
      duration: (Date.parse(finished ?? timestamp()) - Date.parse(started)) / 1000,
      query: `harness operations show ${id}`,
    };
  }));
}
