import { runShort } from "../../sandbox/process.ts";
import { blocked } from "../status.ts";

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
export function bootId(): Promise<string> {
  return thisBoot ??= Deno.build.os === "linux"
    ? output("/bin/cat", "/proc/sys/kernel/random/boot_id")
    : Promise.resolve("");
}
