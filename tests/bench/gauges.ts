export const NEEDS_PROC = { "Linux's /proc": Deno.build.os === "linux" };

/** The most that a server of tests/support/server.ts has held so far, its Workers included. */
export async function peakMemoryMb(server) {
  const status = await Deno.readTextFile(`/proc/${server.client.transport.pid}/status`);
  return /VmHWM:\s*(\d+)/.exec(status)[1] * 1024 / 1e6;
}

/** What a server has used so far, without the programs that it started. */
export async function cpuSeconds(server) {
  const stat = await Deno.readTextFile(`/proc/${server.client.transport.pid}/stat`);
  const [user, system] = stat.slice(stat.lastIndexOf(")")).split(" ").slice(12).map(Number);
  return (user + system) / 100;
}

async function folderMb(folder) {
  const { stdout } = await new Deno.Command("du", { args: ["-sk", folder] }).output();
  return Number.parseInt(new TextDecoder().decode(stdout)) * 1024 / 1e6 || 0;
}

/** Gives what `work` gives, with the largest size of the folder meanwhile. */
export async function withPeakDisk(folder, work) {
  let diskMb = 0;
  const look = async () => {
    const sizeMb = await folderMb(folder);
    diskMb = Math.max(diskMb, sizeMb);
  };
  const timer = setInterval(look, 500);
  try {
    const outcome = await work();
    await look();
    return { ...outcome, diskMb };
  } finally {
    clearInterval(timer);
  }
}
