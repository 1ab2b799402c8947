import { dirname, join, posix, relative, sep } from "path";
import { isInside, writeAtomically } from "../files.ts";
import type { Batch, Limits } from "./batch.ts";
import runnerSource from "./python/runner.py" with { type: "text" };
import type { Mount, Runtime } from "./runtime.ts";
import type { Job, Site } from "./scheduler.ts";

interface PlanOptions {
  runtime: Runtime;
  python: string;
  limits: Limits;
  /** Folders that hold inputs, for a batch whose inputs are scattered all over them. */
  roots: string[];
}

// Each mount slows the start, and some thousands no longer fit a command line.
const MAX_INPUT_MOUNTS = 32;

// Workers already fill the CPUs, and a thread per host core would break the process limit.
const ONE_THREAD = { OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1", MKL_NUM_THREADS: "1" };

function passwdLines(): string {
  const caller = `presto:x:${Deno.uid() ?? 1000}:${Deno.gid() ?? 1000}:presto:/tmp:/bin/sh\n`;
  return Deno.uid() === 0 ? caller : `root:x:0:0:root:/root:/bin/sh\n${caller}`;
}

export async function prepareSite({ plansDir, scratchDir }: Site): Promise<void> {
  await Promise.all([plansDir, scratchDir].map((dir) => Deno.mkdir(dir, { recursive: true })));
  await Promise.all([
    writeAtomically(join(plansDir, "runner.py"), runnerSource),
    writeAtomically(join(plansDir, "passwd"), passwdLines()),
  ]);
}

/** Which folder to mount for each input. Files are not mounted: they can be thousands. */
function inputFolders(batch: Batch, roots: string[]): (file: string) => string {
  const files = Object.values({ ...batch.links, ...batch.copies });
  if (new Set(files.map((file) => dirname(file))).size <= MAX_INPUT_MOUNTS) return dirname;
  return (file) => roots.find((root) => isInside(root, file)) ?? dirname(file);
}

/** The batch's plan, with paths as the sandbox will see them. */
export function planJob(site: Site, batch: Batch, options: PlanOptions): Job {
  const { runtime, python, limits, roots } = options;
  const mounts = new Map<string, Mount>();
  function mounted(hostPath: string, path: string, writable = false): string {
    if (!runtime.hasMounts) return hostPath;
    const key = `${writable} ${hostPath}`;
    if (!mounts.has(key)) mounts.set(key, { hostPath, path, writable });
    return mounts.get(key)!.path;
  }
  const scratch = mounted(site.scratchDir, "/presto-mcp/work", true);
  const plans = mounted(site.plansDir, "/presto-mcp/plans");
  const folderOf = inputFolders(batch, roots);
  function inSandbox(file: string): string {
    const folder = folderOf(file);
    const mountPoint = mounted(folder, `/presto-mcp/in${mounts.size - 2}`);
    return posix.join(mountPoint, ...relative(folder, file).split(sep));
  }
  const mapFiles = (files: Record<string, string> = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(files).map(([name, file]) => [name, inSandbox(file)]));
  const temporary = runtime.hasMounts ? { HOME: "/tmp", TMPDIR: "/tmp" } : {};
  const [planName, doneName] = [`${batch.name}.json`, `.${batch.name}.done`];
  const plan = {
    workdir: posix.join(scratch, batch.folder ?? "."),
    doneFile: posix.join(scratch, doneName),
    links: mapFiles(batch.links),
    copies: mapFiles(batch.copies),
    env: { ...ONE_THREAD, ...temporary, MPLBACKEND: "Agg", PYTHONDONTWRITEBYTECODE: "1" },
    workers: batch.workers ?? Math.max(1, Math.floor(limits.cpus)),
    timeoutSeconds: limits.timeoutSeconds,
    memoryMb: limits.memoryMb,
    tasks: batch.tasks,
  };
  const planFile = join(site.plansDir, planName);
  const argv = runtime.commandLine({
    runId: site.runId,
    batchName: batch.name,
    mounts: [...mounts.values()],
    passwdFile: join(site.plansDir, "passwd"),
    limits,
    argv: [python, "-S", posix.join(plans, "runner.py"), posix.join(plans, planName)],
  });
  const doneFile = join(site.scratchDir, doneName);
  const planText = JSON.stringify(plan);
  return { runId: site.runId, batch, argv, limits, planText, planFile, doneFile };
}
