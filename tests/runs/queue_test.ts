import assert from "node:assert/strict";
import { selfCommand } from "../../lib/config/installation.ts";
import { textOf } from "../../lib/mcp/client.ts";
import { MAX_QUEUED_RUNS } from "../../lib/runs/jobs.ts";
import { unlessAborted } from "../../lib/waiting.ts";
import { localPrestoEnv, RUNTIMES } from "../sandbox/runtimes.ts";
import { ended, openJobs, series, startHolding, storedManifest } from "../sandbox/support.ts";
import { makeHome } from "../support/home.ts";
import { startServer, WITHOUT_PRESTO } from "../support/server.ts";
import { test, testWith } from "../support/tiers.ts";

const withoutPresto = { needs: null };

test("no more runs work at once than allowed, and they take turns in order", async () => {
  await using home = await makeHome();
  await using server = await openJobs(home, WITHOUT_PRESTO);
  const gate = Promise.withResolvers();
  const [order, runIds] = [[], []];
  for (let i = 0; i < 6; i++) {
    runIds.push(await server.start(() => (order.push(i), gate.promise), withoutPresto));
  }
  assert.deepEqual(order, [0, 1]);
  gate.resolve({});
  for (const runId of runIds) assert.equal((await server.wait(runId)).status, "SUCCESS");
  assert.deepEqual(order, [0, 1, 2, 3, 4, 5]);
});

test("a stopped run keeps its files only if it can be resumed, and one server has it at a time", async () => {
  await using home = await makeHome();
  const staged = [Promise.withResolvers(), Promise.withResolvers()];
  const runIds = [];
  await using second = await openJobs(home, WITHOUT_PRESTO);
  const resume = (step) => second.run(step, { ...withoutPresto, resumeRunId: runIds[1] });
  {
    await using server = await openJobs(home, WITHOUT_PRESTO);
    for (const [i, isResumable] of [false, true].entries()) {
      const step = async (run) => {
        staged[i].resolve(
          await run.files.stageWritten("note", (path) => Deno.writeTextFile(path, "half")),
        );
        await unlessAborted(new Promise(() => {}), run.signal);
      };
      runIds.push(await server.start(step, { ...withoutPresto, isResumable }));
      await staged[i].promise;
    }
    await assert.rejects(resume(() => ({})), { code: "RUN_IS_LIVE" });
  }
  assert.deepEqual(runIds.map((id) => storedManifest(home, id).error_code), [
    "INTERRUPTED",
    "INTERRUPTED",
  ]);
  await assert.rejects(Deno.stat(home.path("runs", runIds[0], "staging")), Deno.errors.NotFound);
  const resumed = await resume(async ({ files }) => {
    const path = await files.stagingPath("note");
    const stage = (text) => files.stageWritten("note", (to) => Deno.writeTextFile(to, text));
    const { ino } = await Deno.stat(path);
    await stage("half");
    const isKept = (await Deno.stat(path)).ino === ino;
    await stage("mended");
    return { isKept, note: await Deno.readTextFile(path) };
  });
  assert.deepEqual([resumed.run_id, resumed.result], [runIds[1], { isKept: true, note: "mended" }]);
});

testWith(
  RUNTIMES.host.needs,
  "a flood of calls fills the queue and no more, with few file handles",
  async () => {
    await using server = await startServer({
      // The soft limit of macOS, which Deno raises, under a low hard one.
      command: [
        "/bin/sh",
        "-c",
        'ulimit -Sn 256 && ulimit -Hn 1024 && exec "$@"',
        "sh",
        ...selfCommand(),
      ],
      env: { ...await localPrestoEnv("host"), PRESTO_MAX_CONCURRENT_RUNS: "1" },
    });
    const first = await startHolding(server);
    const args = { ...await series(server.home, "plain"), background: true };
    const answers = await Promise.all(
      Array.from({ length: 300 }, () => server.connection.callRaw("presto_realfft", args)),
    );
    const refusals = answers.filter(({ isError }) => isError).map(textOf);
    assert.deepEqual(refusals.filter((text) => !text.startsWith("QUEUE_FULL")), []);
    assert.equal(answers.length - refusals.length, MAX_QUEUED_RUNS);
    await first.release();
    assert.equal((await ended(server, first.run_id)).status, "SUCCESS");
  },
);
