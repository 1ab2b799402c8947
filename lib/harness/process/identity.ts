import { z } from "zod";
import { sleep } from "../../waiting.ts";
import { runShort } from "../../sandbox/process.ts";
import { blocked } from "../terms.ts";

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** The system's own record of the start, which an exec does not change. */
  created: string;
}

async function output(...argv: string[]): Promise<string> {
  const env = { PATH: "/usr/bin:/bin", LC_ALL: "C", TZ: "UTC" };
  return (await runShort(argv, Deno.build.os === "windows" ? Deno.env.toObject() : env)).stdout;
}

// `ps` gives start times only to the second, and Deno reads /proc only under --allow-all.
async function linuxTable(): Promise<ProcessEntry[]> {
  const lines = (await output("/bin/sh", "-c", "cat /proc/[0-9]*/stat")).split("\n");
  return lines.flatMap((line) => {
    const [state, parent, group, ...rest] = line.slice(line.lastIndexOf(")") + 2).split(" ");
    const entry = { pid: parseInt(line), parent: +parent, group: +group, created: rest[16] };
    return /^[ZX]$/.test(state) || !entry.created ? [] : [entry];
  });
}

const WINDOWS_LISTING = "Get-CimInstance Win32_Process | ForEach-Object " +
  "{ ($_.ProcessId, $_.ParentProcessId, 0, 'R', $_.CreationDate.Ticks) -join ' ' }";

async function listedTable(): Promise<ProcessEntry[]> {
  const listing = Deno.build.os === "windows"
    ? await output("powershell", "-NoProfile", "-Command", WINDOWS_LISTING)
    : await output("/bin/ps", "-A", "-o", "pid=,ppid=,pgid=,stat=,lstart=");
  return listing.split("\n").flatMap((line) => {
    const [pid, parent, group, state, ...start] = line.trim().split(/\s+/);
    const entry = { pid: +pid, parent: +parent, group: +group, created: start.join(" ") };
    return !state || state.startsWith("Z") ? [] : [entry];
  });
}

/** Every live process. Zombies count as dead. */
export async function processTable(): Promise<ProcessEntry[]> {
  const table = await (Deno.build.os === "linux" ? linuxTable() : listedTable());
  // An empty answer would make every owner of a lock look dead.
  if (table.some(({ pid }) => pid === Deno.pid)) return table;
  throw blocked("the system's processes could not be listed", "Check that /proc or ps works.");
}

let thisBoot: Promise<string> | undefined;

/** Linux counts start times from the boot; elsewhere they are dates and need no boot id. */
function bootId(): Promise<string> {
  return thisBoot ??= Deno.build.os === "linux"
    ? output("/bin/cat", "/proc/sys/kernel/random/boot_id")
    : Promise.resolve("");
}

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
