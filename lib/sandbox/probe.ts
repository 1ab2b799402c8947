import { createHash } from "node:crypto";
import { join } from "path";
import type { Settings } from "../config/settings.ts";
import { CodedError } from "../errors.ts";
import { readJson, removeTree, statPlainFile, writeJson } from "../files.ts";
import type { Limits } from "./batch.ts";
import { type Capabilities, capabilitiesSchema, type Needs } from "./capabilities.ts";
import { planJob, prepareSite } from "./job_plan.ts";
import { excerpt } from "./process.ts";
import { pythonCandidates } from "./programs.ts";
import probeSource from "./python/probe.py" with { type: "text" };
import type { Runtime } from "./runtime.ts";
import type { Scheduler, Site } from "./scheduler.ts";

const PROBE_LIMITS: Limits = { cpus: 1, memoryMb: 512, timeoutSeconds: 300 };
const CATALOGUE = "psr_catalog.txt";
const DAY_MS = 86_400_000;

/** For what can be worked out again: deleting this folder loses nothing. */
export function cacheDir(settings: Settings): string {
  return join(settings.runsDir, ".cache");
}

/** That of the PRESTO last probed. With it, known sources need no sandbox. */
export function probedCataloguePath(settings: Settings): string {
  return join(cacheDir(settings), CATALOGUE);
}

export interface Prober {
  settings: Settings;
  runtime: Runtime;
  scheduler: Scheduler;
  signal: AbortSignal;
  /** What is started, and not only looked for. */
  trials: Needs;
}

const namesOf = ({ programs = [], modules = [] }: Needs): string[] => [...programs, ...modules];

/** What the probe found, or else what the sandbox printed. */
async function probeWith(
  python: string,
  site: Site,
  { runtime, scheduler, signal, trials }: Prober,
): Promise<Capabilities | string> {
  const argv = [python, "-c", probeSource, JSON.stringify(trials)];
  const batch = { name: "probe", tasks: [{ name: "probe", commands: [{ argv }] }] };
  const options = { runtime, python, limits: PROBE_LIMITS, roots: [] };
  let output = "";
  await scheduler.run([planJob(site, batch, options)], {
    signal,
    onStart: () => {},
    onOutput: (_job, _stream, bytes) => {
      output = (output + new TextDecoder().decode(bytes)).slice(-4096);
      return Promise.resolve();
    },
    onExit: (_job, { failure }) => failure ? Promise.reject(failure) : Promise.resolve(),
  });
  const reportFile = join(site.scratchDir, "probe.json");
  const report = await statPlainFile(reportFile) ? await readJson(reportFile) : undefined;
  const checkedAt = new Date().toISOString();
  return capabilitiesSchema.safeParse({
    ...Object(report),
    python,
    checkedAt,
    tried: namesOf(trials),
  }).data ?? output;
}

async function probe(prober: Prober): Promise<Capabilities> {
  const runId = `probe-${crypto.randomUUID().slice(0, 8)}`;
  const folder = join(cacheDir(prober.settings), runId);
  const site = { runId, plansDir: join(folder, "plans"), scratchDir: join(folder, "scratch") };
  const pythons = pythonCandidates(prober.settings);
  try {
    await prepareSite(site);
    for (const python of pythons) {
      const found = await probeWith(python, site, prober);
      const copy = join(site.scratchDir, CATALOGUE);
      if (await statPlainFile(copy)) await Deno.rename(copy, probedCataloguePath(prober.settings));
      if (typeof found !== "string") return found;
      const isAbsent = found.split("\n").some((line) =>
        line.includes(python) && /not found|no such file/i.test(line) && !line.includes("runner.py")
      );
      if (isAbsent) continue;
      throw new CodedError(
        "HEALTH_CHECK_FAILED",
        `a trial run in the sandbox failed: ${excerpt(found, 600)}`,
        /\bfuse\b|squashfuse/i.test(found)
          ? "Without FUSE a .sif cannot be mounted: name an image folder, or set APPTAINER_UNSQUASH=true."
          : "Check that the runtime may mount PRESTO_RUNS_DIR and that any user can run the image.",
      );
    }
  } finally {
    await removeTree(folder);
  }
  throw new CodedError(
    "CONTAINER_PYTHON_MISSING",
    `the sandbox has no ${pythons.join(" or ")}`,
    "Set PRESTO_PYTHON_BIN to the Python 3 that has PRESTO's modules, or use another image.",
  );
}

/**
 * One container finds everything out. The answer is kept for as long as the image is the same; if
 * that cannot be known it is not kept, or for a day where asking again means a wait in a queue.
 */
export async function findCapabilities(
  prober: Prober,
  imageId: string | null,
  forceRefresh: boolean,
): Promise<{ capabilities: Capabilities; fromCache: boolean }> {
  const { settings: { runtime, image, pythonBin, childEnv, loaderEnv }, scheduler, trials } =
    prober;
  const maxAgeMs = imageId !== null ? Infinity : scheduler.isLocal ? 0 : DAY_MS;
  const identity = [imageId ?? [runtime, image, childEnv.PATH, loaderEnv], pythonBin];
  const key = createHash("sha256").update(JSON.stringify(identity) + probeSource).digest("hex")
    .slice(0, 24);
  const file = join(cacheDir(prober.settings), `image-${key}.json`);
  if (maxAgeMs > 0 && !forceRefresh) {
    const cached = capabilitiesSchema.safeParse(await readJson(file)).data;
    const isEnough = cached && namesOf(trials).every((name) => cached.tried.includes(name));
    if (isEnough && Date.now() - Date.parse(cached.checkedAt) < maxAgeMs) {
      return { capabilities: cached, fromCache: true };
    }
  }
  const capabilities = await probe(prober);
  if (maxAgeMs > 0) await writeJson(file, capabilities);
  return { capabilities, fromCache: false };
}
