import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { parseSettings, prepareFolders } from "../../lib/config/settings.ts";
import { Jobs } from "../../lib/runs/jobs.ts";
import { RunStore } from "../../lib/runs/store.ts";
import { locatePrograms } from "../../lib/sandbox/programs.ts";
import { Sandbox } from "../../lib/sandbox/sandbox.ts";
import { sleep } from "../../lib/waiting.ts";
import { cleanEnv, startServer } from "../support/server.ts";

const PATIENCE_SECONDS = 150;

/** The first truthy value of `look`. */
export async function until(what, look) {
  for (const startMs = Date.now(); Date.now() - startMs < PATIENCE_SECONDS * 1000;) {
    const found = await look();
    if (found) return found;
    await sleep(0.1);
  }
  assert.fail(`waited in vain for ${what}`);
}

/** The arguments of a realfft call. The stem tells stand_in.py what to do. */
export async function series(home, stem, folder = ".") {
  const bytes = new Uint8Array(512);
  new TextEncoder().encodeInto(home.dir, bytes);
  await home.write(
    `${folder}/${stem}.inf`,
    `Telescope used = None (Artificial Data Set)
Number of bins in the time series = ${bytes.length / 4}
Width of each time series bin (sec) = 0.001
`,
  );
  await home.write(`${folder}/${stem}.dat`, bytes);
  return { input_file: `${folder}/${stem}.dat`.replace(/^\.\//, "") };
}

/** True if a process on this machine, in a container or not, has the word in its arguments. */
export function isRunning(word) {
  return [...Deno.readDirSync("/proc")].filter(({ name }) => /^\d+$/.test(name)).some(
    ({ name }) => {
      try {
        return Deno.readTextFileSync(`/proc/${name}/cmdline`).includes(word);
      } catch {
        return false;
      }
    },
  );
}

/** Starts a run that goes on until it is released. */
export async function startHolding(server) {
  const stem = `hold_${crypto.randomUUID().slice(0, 8)}`;
  const args = { ...await series(server.home, stem), background: true };
  const { run_id } = await server.call("realfft", args);
  const scratch = (name) => server.home.path("runs", run_id, "scratch", name);
  await until("the program to start", () => {
    const { status, error } = storedManifest(server.home, run_id);
    assert.equal(status, "RUNNING", error);
    return existsSync(scratch("started"));
  });
  assert.ok(isRunning(stem));
  return { run_id, stem, release: () => Deno.writeTextFile(scratch("release"), "") };
}

export async function ended(server, run_id) {
  return await until("the run's end", async () => {
    const envelope = await server.call("wait_for_run", { run_id });
    return envelope.status !== "RUNNING" && envelope;
  });
}

export function storedManifest(home, runId) {
  return JSON.parse(Deno.readTextFileSync(home.path("runs", runId, "manifest.json")));
}

/** A server for one of RUNTIMES, as its user. */
export async function serve({ env, user }, home, settings = {}) {
  await user.own(home.dir);
  return await startServer({
    home,
    command: user.command,
    env: { ...user.env, ...env, ...settings },
  });
}

/** The run queue in this process, for work that no tool does. Disposing of it is a server's stop. */
export async function openJobs(home, env, { absentProgram } = {}) {
  const settings = await prepareFolders(parseSettings(home.dir, cleanEnv(env)));
  const programs = await locatePrograms(settings);
  delete programs[absentProgram];
  const sandbox = new Sandbox(settings, programs);
  const log = () => {};
  const jobs = new Jobs({ settings, sandbox, log, store: new RunStore(settings.runsDir) });
  const origin = { tool: "test", arguments: {}, inputs: [], workflowRunId: null, warnings: [] };
  const start = (step, more = {}) => jobs.start({ ...origin, needs: {}, log, step, ...more });
  const wait = (runId, onProgress) => jobs.wait(runId, { seconds: PATIENCE_SECONDS, onProgress });
  return {
    jobs,
    sandbox,
    start,
    wait,
    run: async (step, more) => await wait(await start(step, more)),
    [Symbol.asyncDispose]: () => Promise.all([jobs.close(), sandbox.close()]),
  };
}

export const shell = (script, ...args) => ({ argv: ["sh", "-c", script, "sh", ...args] });
