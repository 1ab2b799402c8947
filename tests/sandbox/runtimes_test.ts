// The sandbox's promises, on every runtime at hand, through a real server.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "path";
import { sleep } from "../../lib/waiting.ts";
import { makeHome } from "../support/home.ts";
import { testWith } from "../support/tiers.ts";
import { command } from "./image.ts";
import { IS_ROOT } from "./ordinary_user.ts";
import { PROJECT_GID, RUNTIMES } from "./runtimes.ts";
import { ended, isRunning, series, serve, startHolding, storedManifest, until } from "./support.ts";

const cleanups = new AsyncDisposableStack();
Deno.test.afterAll(() => cleanups.disposeAsync());

/** Two servers on one runs folder: the first has little memory, the second little time. */
async function openServers(name) {
  const runtime = await RUNTIMES[name].open();
  if (runtime.close) cleanups.defer(runtime.close);
  const home = cleanups.use(await makeHome());
  const start = async (settings) => cleanups.use(await serve(runtime, home, settings));
  const server = await start({
    PRESTO_DEFAULT_MEMORY_MB: "128",
    PRESTO_MAX_CONCURRENT_RUNS: "1",
    A_TOKEN: "secret",
    // As a cluster's module does.
    APPTAINER_BIND: home.dir,
  });
  return { ...runtime, home, server, second: await start({ PRESTO_DEFAULT_TIMEOUT_SECONDS: "1" }) };
}

async function containersOf({ engine, env }, runId) {
  const filter = `--filter=label=presto-mcp.run=${runId}`;
  return engine ? await command([...engine, "ps", "-aq", filter], { env }) : "";
}

const CASES = {
  async "has no network, writes only its scratch folder, and sees no secrets"({ server, home }) {
    const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const { run_id } = await server.run("realfft", await series(home, `look_${listener.addr.port}`))
      .finally(() => listener.close());
    const facts = JSON.parse(await Deno.readTextFile(home.path("runs", run_id, "stdout.log")));
    const { unenforced_limits, runtime } = storedManifest(home, run_id);
    assert.ok(!facts.variables.includes("A_TOKEN"));
    if (runtime === "host") {
      // The same program does get out where nothing stops it, and the record says so.
      assert.ok(facts.connects && facts.seesRuns && facts.writable.includes("manifest"));
      assert.deepEqual(unenforced_limits.slice(0, 2), ["network isolation", "read-only inputs"]);
      return;
    }
    assert.deepEqual({ ...facts, variables: [] }, {
      interfaces: ["lo"],
      connects: false,
      writable: ["scratch"],
      seesRuns: false,
      capabilities: 0,
      noNewPrivileges: true,
      variables: [],
    });
  },

  async "reads a folder with an awkward name, and gives products to the caller"(context) {
    const { server, home, user } = context;
    const args = await series(home, "plain", `a,b: "c" 'd' $HOME %j é`);
    const run = await server.run("realfft", args);
    const product = run.hostPath("plain.fft");
    assert.deepEqual(
      await Deno.readFile(product),
      await Deno.readFile(home.path("data", args.input_file)),
    );
    assert.equal((await Deno.stat(product)).uid, user.uid);
    assert.ok(!existsSync(home.path("runs", run.run_id, "scratch")));
    assert.equal(await containersOf(context, run.run_id), "");
  },

  async "never takes a symlink for a product"({ server, home }) {
    const args = await series(home, "link");
    const envelope = await server.call("realfft", { ...args, background: false });
    assert.equal(envelope.error_code, "PRODUCT_MISSING");
    assert.deepEqual(envelope.artifact_uris, []);
    assert.ok(existsSync(home.path("data", args.input_file)));
  },

  async "is stopped at its memory limit"({ server, home }) {
    const envelope = await server.call("realfft", {
      ...await series(home, "grow_400"),
      background: false,
    });
    assert.equal(envelope.error_code, "MEMORY_LIMIT", envelope.error);
    assert.match(`${envelope.error} ${envelope.hint}`, /128 MB.*PRESTO_DEFAULT_MEMORY_MB/);
  },

  async "is stopped at its time limit"({ second, home }) {
    const stem = `hold_${crypto.randomUUID().slice(0, 8)}`;
    const envelope = await second.call("realfft", {
      ...await series(home, stem),
      background: false,
    });
    assert.deepEqual([envelope.status, envelope.error_code], ["TIMEOUT", "TIME_LIMIT"]);
    assert.match(envelope.hint, /PRESTO_DEFAULT_TIMEOUT_SECONDS/);
    assert.ok(!isRunning(stem));
  },

  async "is gone after cancel_run, from its own server or another"(context) {
    for (const canceller of [context.server, context.second]) {
      const { run_id, stem } = await startHolding(context.server);
      assert.equal((await canceller.call("cancel_run", { run_id })).error_code, "CANCELLED");
      assert.ok(!isRunning(stem));
      assert.equal(await containersOf(context, run_id), "");
    }
  },

  async "is gone when its server is killed"(context) {
    await using server = await serve(context, context.home);
    const { run_id, stem } = await startHolding(server);
    Deno.kill(server.client.transport.pid, "SIGKILL");
    await until("the program's end", () => !isRunning(stem));
    assert.equal((await ended(context.server, run_id)).error_code, "INTERRUPTED");
    await until("the container's end", async () => await containersOf(context, run_id) === "");
  },

  async "sends progress, and queues further runs without counting their wait"(context) {
    const { server, second, home } = context;
    const first = await startHolding(server);
    const updates = [];
    await until("progress", async () => {
      const onProgress = (update) => updates.push(update);
      await server.call("wait_for_run", { run_id: first.run_id, timeout_s: 1 }, { onProgress });
      return updates.some(({ progress }) => Math.round(progress) === 40);
    });
    const args = { ...await series(home, "plain"), background: true };
    const queued = [];
    for (let i = 0; i < 3; i++) queued.push((await server.call("realfft", args)).run_id);
    await sleep(0.5);
    for (const [canceller, run_id] of [[server, queued[0]], [second, queued[1]]]) {
      assert.equal((await canceller.call("cancel_run", { run_id })).error_code, "CANCELLED");
      const { commands, duration_s } = storedManifest(home, run_id);
      assert.deepEqual([commands, duration_s], [[], 0]);
    }
    assert.equal((await server.call("get_run_manifest", { run_id: queued[2] })).status, "RUNNING");
    await first.release();
    for (const runId of [first.run_id, queued[2]]) {
      assert.equal((await ended(server, runId)).status, "SUCCESS");
    }
    const last = storedManifest(home, queued[2]);
    const wholeSeconds = (Date.parse(last.finished_at) - Date.parse(last.started_at)) / 1000;
    assert.ok(last.queued_s >= 0.5);
    assert.ok(last.queued_s + last.duration_s <= wholeSeconds + 0.01);
  },
};

const opened = {};
const contextOf = (name) => opened[name] ??= openServers(name);

for (const [name, { needs }] of Object.entries(RUNTIMES)) {
  for (const [title, check] of Object.entries(CASES)) {
    testWith(needs, `${name}: PRESTO ${title}`, async () => await check(await contextOf(name)));
  }
}

testWith(
  { ...RUNTIMES.docker.needs, "root, to give a user a group": IS_ROOT },
  "docker: PRESTO reads data that only a supplementary group may read",
  async () => {
    const { server, home } = await contextOf("docker");
    const args = await series(home, "plain", "project");
    await Deno.chown(join(home.dir, "data/project"), 0, PROJECT_GID);
    await Deno.chmod(join(home.dir, "data/project"), 0o750);
    assert.equal((await server.run("realfft", args)).result.fft_file, "plain.fft");
  },
);
