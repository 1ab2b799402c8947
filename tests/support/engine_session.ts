import { parseSettings, prepareFolders } from "../../lib/config/settings.ts";
import { openBackend } from "../../lib/mcp/backend.ts";
import { openRawOrSeries } from "../../lib/presto/fold_input.ts";
import { PathGuard } from "../../lib/runs/path_guard.ts";
import { locatePrograms } from "../../lib/sandbox/programs.ts";
import { logChanceOfPower } from "../../lib/signal/statistics/significance.ts";
import { cleanEnv } from "./server.ts";
import { PRESTO_ENV } from "./tiers.ts";

/** Runs `step(run, open)` as a real run with PRESTO, in this process. `open` opens a data file. */
export async function inPrestoRun(home, step) {
  const settings = await prepareFolders(
    parseSettings(home.dir, cleanEnv({ ...PRESTO_ENV, PRESTO_MCP_LOG_LEVEL: "ERROR" })),
  );
  const backend = openBackend(settings, await locatePrograms(settings));
  const guard = new PathGuard(settings);
  const open = async (name) => await openRawOrSeries(await guard.resolve(name), guard);
  const outcome = Promise.withResolvers();
  const runId = await backend.jobs.start({
    ...{ tool: "search", arguments: {}, inputs: [], workflowRunId: null, warnings: [] },
    needs: {},
    log: backend.log,
    step: (run) => step(run, open).then(outcome.resolve, outcome.reject).then(() => ({})),
  });
  outcome.promise.catch(() => {});
  const manifest = await backend.jobs.wait(runId, { seconds: Infinity });
  await backend.close();
  outcome.reject(new Error(`the run ended before its step: ${manifest.error}`));
  return await outcome.promise;
}

export function planOf(changes) {
  return {
    engine: "presto",
    frame: "topocentric",
    batches: [],
    methods: {},
    maxFolds: 0,
    keepIntermediates: false,
    ...changes,
  };
}

/** All batches' results as one. */
export async function searchAll(session, plan) {
  const results = [];
  const logChance = (hit) => logChanceOfPower(hit.power, hit.numHarmonics);
  await session.searchDms(
    plan.batches.map((batch) => ({ ...batch, methods: Object.keys(plan.methods) })),
    {
      onProgress() {},
      onDone: (_batch, result) => Promise.resolve(void results.push(result)),
    },
  );
  return {
    periodic: results.flatMap((result) => result.periodic).sort((a, b) =>
      logChance(a) - logChance(b)
    ),
    pulses: results.flatMap((result) => result.pulses).sort((a, b) => b.sigma - a.sigma),
    failed: results.flatMap((result) => result.failed),
    secondsSearched: Math.min(...results.map((result) => result.secondsSearched)),
  };
}
