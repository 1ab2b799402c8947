import { createHash } from "node:crypto";
import { join } from "path";
import type { Settings } from "../config/settings.ts";
import { CodedError } from "../errors.ts";
import { readJson, removeTree, statPlainFile, writeJson } from "../files.ts";
import type { Limits } from "./batch.ts";
import { type Capabilities, capabilitiesSchema } from "./capabilities.ts";
import { planJob, prepareSite, type Site } from "./job_plan.ts";
import { LocalScheduler } from "./local_scheduler.ts";
import { excerpt } from "./process.ts";
import { pythonCandidates } from "./programs.ts";
import probeSource from "./python/probe.py" with { type: "text" };
import type { Runtime } from "./runtime.ts";

const PROBE_LIMITS: Limits = { cpus: 1, memoryMb: 512, timeoutSeconds: 120 };

/** For what can be worked out again: deleting this folder loses nothing. */
export function cacheDir(settings: Settings): string {
  return join(settings.runsDir, ".cache");
}

interface Prober {
  settings: Settings;
  runtime: Runtime;
  signal: AbortSignal;
}

/** What the probe found, or else what the sandbox printed. */
async function probeWith(
  python: string,
  site: Site,
  { settings, runtime, signal }: Prober,
): Promise<Capabilities | string> {
  const batch = {
    name: "probe",
    tasks: [{ name: "probe", commands: [{ argv: [python, "-c", probeSource] }] }],
  };
  const options = { runtime, python, limits: PROBE_LIMITS, stopAtEndOfStdin: true };
  let output = "";
  await new LocalScheduler(runtime, settings.childEnv).run([await planJob(site, batch, options)], {
    signal,
    onStart: () => {},
    onOutput: (_job, _stream, bytes) => {
      output = (output + new TextDecoder().decode(bytes)).slice(-4096);
      return Promise.resolve();
    },
    onExit: () => Promise.resolve(),
  });
  const reportFile = join(site.scratchDir, "probe.json");
  const report = await statPlainFile(reportFile) ? await readJson(reportFile) : undefined;
  const checkedAt = new Date().toISOString();
  return capabilitiesSchema.safeParse({ ...Object(report), python, checkedAt }).data ?? output;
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
      if (typeof found !== "string") return found;
      const isAbsent = found.split("\n").some((line) =>
        line.includes(python) && /not found|no such file/i.test(line) && !line.includes("runner.py")
      );
      if (isAbsent) continue;
      throw new CodedError(
        "HEALTH_CHECK_FAILED",
        `a trial run in the sandbox failed: ${excerpt(found, 600)}`,
        "Check that the runtime may mount PRESTO_RUNS_DIR and that any user can run the image.",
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

/** One container finds everything out; the answer is kept for as long as the image is the same. */
export async function findCapabilities(
  prober: Prober,
  imageId: string | null,
  forceRefresh: boolean,
): Promise<{ capabilities: Capabilities; fromCache: boolean }> {
  const key = createHash("sha256").update([imageId, prober.settings.pythonBin, probeSource].join());
  const file = join(cacheDir(prober.settings), `image-${key.digest("hex").slice(0, 24)}.json`);
  if (imageId !== null && !forceRefresh) {
    const cached = capabilitiesSchema.safeParse(await readJson(file));
    if (cached.success) return { capabilities: cached.data, fromCache: true };
  }
  const capabilities = await probe(prober);
  if (imageId !== null) await writeJson(file, capabilities);
  return { capabilities, fromCache: false };
}
