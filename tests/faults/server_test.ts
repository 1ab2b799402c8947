// What befalls a server, its inputs and its queue while a program runs.
import assert from "node:assert/strict";
import { textOf } from "../../lib/mcp/client.ts";
import { MAX_QUEUED_RUNS } from "../../lib/runs/jobs.ts";
import { localPrestoEnv, RUNTIMES } from "../sandbox/runtimes.ts";
import { ended, isRunning, series, startHolding, storedManifest } from "../sandbox/support.ts";
import { makeHome } from "../support/home.ts";
import { startServer } from "../support/server.ts";
import { testWith } from "../support/tiers.ts";
import { assertFailed, assertWhole, signalled, stopped, storedManifests } from "./support.ts";

const hostTest = (name, fn) => testWith(RUNTIMES.host.needs, name, fn);
const serve = async (home) => await startServer({ home, env: await localPrestoEnv("host") });

hostTest("a server that is stopped ends its own runs in order, and no other's", async () => {
  await using home = await makeHome();
  await using staying = await serve(home);
  const earlier = await staying.run("realfft", await series(home, "plain"));
  const others = await startHolding(staying);
  // The client's own close() would follow the end of stdin with signals.
  const endStdin = (server) => stopped(server, (transport) => transport._process.stdin.end());
  for (const stop of [(server) => signalled(server, "SIGTERM"), endStdin]) {
    await using leaving = await serve(home);
    assert.equal((await leaving.call("get_run_manifest", others)).status, "RUNNING");
    const { run_id, stem } = await startHolding(leaving);
    const process = leaving.client.transport._process;
    await stop(leaving);
    assert.equal(process.exitCode, 0);
    assert.ok(!isRunning(stem));
    assertFailed(storedManifest(home, run_id), "INTERRUPTED", /Call the tool again/);
    assert.ok(isRunning(others.stem));
  }
  await others.release();
  assert.equal((await ended(staying, others.run_id)).status, "SUCCESS");
  await assertWhole(staying, earlier);
});

hostTest(
  "an input that is deleted or grows, in the queue or in mid-run, fails its run",
  async () => {
    await using server = await serve();
    const { home } = server;
    const earlier = await server.run("realfft", await series(home, "plain"));
    const grow = (path) => Deno.writeFile(path, new Uint8Array(8), { append: true });
    for (const change of [Deno.remove, grow]) {
      const working = [await startHolding(server), await startHolding(server)];
      const queued = await server.call("realfft", {
        ...await series(home, "late"),
        background: true,
      });
      for (const stem of ["late", working[0].stem]) await change(home.path("data", `${stem}.dat`));
      for (const { release } of working) await release();
      for (const { run_id } of [queued, working[0]]) {
        assertFailed(await ended(server, run_id), "INPUT_CHANGED", /wholly recorded or copied/);
      }
      assert.equal((await ended(server, working[1].run_id)).status, "SUCCESS");
    }
    await assertWhole(server, earlier);
  },
);

hostTest(
  "of 200 calls at once two work, the queue fills, and status calls are answered",
  async () => {
    await using server = await serve();
    const args = { ...await series(server.home, "hold"), background: true };
    const working = [await startHolding(server), await startHolding(server)];
    const answers = await Promise.all(
      Array.from({ length: 200 }, () => server.connection.callRaw("presto_realfft", args)),
    );
    const queued = answers.filter(({ isError }) => !isError).map((one) => one.structuredContent);
    assert.equal(queued.length, MAX_QUEUED_RUNS);
    for (const refusal of answers.filter(({ isError }) => isError)) {
      assert.match(textOf(refusal), /^QUEUE_FULL: .*presto_wait_for_run/);
    }
    // No run can end before it is released, so an answer here cannot have waited for one.
    assert.ok((await server.call("list_runs")).result.every(({ status }) => status === "RUNNING"));
    const { progress } = await server.call("get_run_manifest", { run_id: queued.at(-1).run_id });
    assert.equal(progress.stage, "queued");
    const cancelled = await Promise.all(
      queued.map(({ run_id }) => server.call("cancel_run", { run_id })),
    );
    assert.ok(cancelled.every(({ error_code }) => error_code === "CANCELLED"));
    assert.deepEqual(
      storedManifests(server.home).filter(({ commands }) => commands.length > 0)
        .filter(({ run_id }) => !working.some((one) => one.run_id === run_id)),
      [],
    );
    for (const { run_id, release } of working) {
      await release();
      assert.equal((await ended(server, run_id)).status, "SUCCESS");
    }
    await server.run("realfft", await series(server.home, "plain"));
  },
);
