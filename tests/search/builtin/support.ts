import { basename, join } from "path";
import { Workspace } from "../../../lib/runs/workspace.ts";
import { cleanRecording } from "../../../lib/search/cleaning/clean.ts";
import { builtinEngine } from "../../../lib/search/engines/builtin/engine.ts";
import { logChanceOfPower } from "../../../lib/signal/statistics/significance.ts";

export const LIMITS = { cpus: 2, memoryMb: 4096, timeoutSeconds: 600 };

export const PLAN = {
  engine: "builtin",
  frame: "topocentric",
  batches: [],
  methods: {
    fourier: {
      minHz: 0.1,
      maxHz: 1000,
      passes: [{ zmax: 0, wmax: 0, numHarmonics: 16, numSegments: 1 }],
    },
    single_pulse: { thresholdSigma: 6, maxWidthS: 0.1 },
  },
  maxFolds: 10,
  keepIntermediates: false,
};

export const METHODS = Object.keys(PLAN.methods);

export function fileAt(path) {
  return { path, name: basename(path) };
}

/** The engine on its own, with only as much of a run as it uses. */
export async function openEngine(dir, source, options = {}) {
  const { plan = {}, zapped = [], limits = LIMITS, signal = new AbortController().signal } =
    options;
  const files = new Workspace(join(dir, "run"));
  await Deno.mkdir(files.artifactsDir, { recursive: true });
  const run = { files, limits, signal, reportProgress() {}, log() {} };
  const observation = (await cleanRecording(run, source.observation)).recording;
  return await builtinEngine.open({
    run,
    source: { ...source, observation },
    plan: { ...PLAN, ...plan },
    zapped,
  });
}

/** The hits of all batches, the strongest first. */
export async function searchAll(session, batches) {
  const results = [];
  await session.searchDms(
    batches.map((batch, at) => ({ name: `b${at}`, downsample: 1, methods: METHODS, ...batch })),
    { onDone: (_batch, result) => void results.push(result), onProgress() {} },
  );
  const chance = (hit) => logChanceOfPower(hit.power, hit.numHarmonics);
  return {
    periodic: results.flatMap((one) => one.periodic).sort((a, b) => chance(a) - chance(b)),
    pulses: results.flatMap((one) => one.pulses).sort((a, b) => b.sigma - a.sigma),
    failed: results.flatMap((one) => one.failed),
  };
}
