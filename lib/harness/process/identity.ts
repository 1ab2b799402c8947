import { z } from "zod";
import { sleep } from "../../waiting.ts";
import { bootId, type ProcessEntry, processTable } from "./table.ts";

const GRACE_MS = 3000;

/** A pid alone proves nothing: the system hands it out again. */
export const identitySchema = z.object({
  pid: z.int().min(1),
  created: z.coerce.string(),
  boot_id: z.string().default("unknown"),
});
export type Identity = z.infer<typeof identitySchema>;

function isSame(a: Omit<Identity, "boot_id">, b: Omit<Identity, "boot_id">): boolean {
  return a.pid === b.pid && a.created === b.created;
}

/** Null if the process has ended already. */
export async function identify(pid: number): Promise<Identity | null> {
  const entry = (await processTable()).find((process) => process.pid === pid);
  return entry ? { pid, created: entry.created, boot_id: await bootId() } : null;
}

export async function isAlive(identity: Identity, table?: ProcessEntry[]): Promise<boolean> {
  return identity.boot_id === await bootId() &&
    (table ?? await processTable()).some((process) => isSame(process, identity));
}

/** The given processes that still live and all that descends from them, children first. */
function withDescendants(known: ProcessEntry[], table: ProcessEntry[]): ProcessEntry[] {
  const family = new Set(table.filter((process) => known.some((one) => isSame(one, process))));
  for (const member of family) {
    for (const process of table) {
      // Windows keeps a dead parent's pid, which a younger process may since have been given.
      const isOlder = Number(process.created) < Number(member.created);
      if (!isOlder && [process.parent, process.group].includes(member.pid)) family.add(process);
    }
  }
  return [...family].reverse();
}

function signalAll(processes: ProcessEntry[], signal: Deno.Signal): void {
  for (const { pid } of processes) {
    try {
      Deno.kill(pid, signal);
    } catch {
      // It ended meanwhile, or is not ours to signal; the next listing tells which.
    }
  }
}

/** Each signal follows a fresh look at the start times. True if none is left. */
async function stopAll(roots: ProcessEntry[], table: ProcessEntry[]): Promise<boolean> {
  let living = withDescendants(roots, table);
  for (const signal of ["SIGTERM", "SIGKILL", "SIGKILL"] as const) {
    signalAll(living, signal);
    const deadlineMs = performance.now() + GRACE_MS;
    while (living.length > 0 && performance.now() < deadlineMs) {
      await sleep(0.05);
      living = withDescendants(living, await processTable());
    }
  }
  return living.length === 0;
}

/** Signals nothing unless the process is the one recorded. */
export async function stopTree(identity: Identity): Promise<boolean> {
  const table = await processTable();
  if (!await isAlive(identity, table)) return true;
  return await stopAll(table.filter((process) => isSame(process, identity)), table);
}

/** For a group whose leader we have just reaped: its number is not reused while a member lives. */
export async function stopLeftovers(leaderPid: number): Promise<boolean> {
  const table = await processTable();
  if (table.some(({ pid }) => pid === leaderPid)) return true;
  return await stopAll(table.filter(({ group }) => group === leaderPid), table);
}
