// What the runner does with a batch, and what the server makes of what it leaves.
import assert from "node:assert/strict";
import { makeHome } from "../support/home.ts";
import { testWith } from "../support/tiers.ts";
import { localPrestoEnv, RUNTIMES } from "./runtimes.ts";
import { openJobs, shell } from "./support.ts";

/** Runs `step` as a run's work; its failure is the test's. */
function batchTest(runtime, name, step) {
  testWith(RUNTIMES[runtime].needs, `a batch ${name}`, async () => {
    await using home = await makeHome();
    await using server = await openJobs(home, await localPrestoEnv(runtime));
    const { status, error } = await server.run(async (run) => await step(run, home) ?? {});
    assert.equal(status, "SUCCESS", error);
  });
}

batchTest("host", "keeps the order of its tasks, and goes on past one that fails", async (run) => {
  const note = (word) => shell('echo "$1" >> notes', word);
  const { report } = await run.batch({
    workers: 2,
    tasks: [
      { name: "last", after: ["first", "empty"], commands: [note("last")] },
      { name: "first", commands: [{ ...shell("exit 3"), okExitCodes: [3] }, note("first")] },
      { name: "empty", after: ["first"], commands: [] },
      { name: "bad", commands: [{ ...shell("echo why; exit 2"), log: "bad.log" }, note("never")] },
      { name: "orphan", after: ["bad"], commands: [note("never")] },
    ],
  });
  const statuses = Object.values(report.tasks).map(({ status }) => status);
  assert.deepEqual(statuses, ["ok", "ok", "ok", "failed", "skipped"]);
  assert.equal(report.tasks.bad.commands[0].tail, "why\n");
  assert.equal(await Deno.readTextFile(await run.files.product("notes")), "first\nlast\n");
});

batchTest("host", "names a program that is absent, crashes or fills the disk", async (run) => {
  await assert.rejects(run.exec(["no-such-program"]), /PRESTO_FAILED.*127.*cannot start/);
  await assert.rejects(run.exec(shell("kill -TERM $$")), { code: "SANDBOX_KILLED" });
  await assert.rejects(run.exec(shell("kill -SEGV $$")), /PRESTO_FAILED.*crashed on signal 11/);
  await assert.rejects(run.exec(shell("echo No space left on device; exit 1")), {
    code: "DISK_FULL",
  });
});

batchTest("bwrap", "cannot lead the server out of its folder with links", async (run, home) => {
  await home.write("precious/file", "kept");
  const precious = home.path("data/precious");
  await run.exec(shell('ln -s "$1" folder; ln -s "$1/file" file; mkfifo pipe', precious));
  for (const name of ["file", "folder/file", "pipe"]) {
    assert.equal(await run.files.findProduct(name), null);
    await assert.rejects(run.files.keep(name), { code: "PRODUCT_MISSING" });
  }
  assert.deepEqual(await run.files.listProducts("folder"), []);
  await run.files.removeIntermediates();
  assert.equal(await Deno.readTextFile(`${precious}/file`), "kept");
});

batchTest(
  "bwrap",
  "takes inputs from many folders through one read-only mount",
  async (run, home) => {
    const count = 100;
    for (let i = 0; i < count; i++) {
      run.files.link(home.path("data", await home.write(`${i}/in`, "x")), `in${i}`);
    }
    assert.equal((await run.exec(shell("cat in*"))).stdout, "x".repeat(count));
    await assert.rejects(run.exec(shell("echo y > in0")), /Read-only/);
    assert.equal(
      run.manifest.docker_argv.filter((word) => /^\/presto-mcp\/in\d+$/.test(word)).length,
      1,
    );
  },
);

batchTest(
  "host",
  "starts its runtime in the run's folder, not in the user's",
  async (run, home) => {
    const argv = ["sh", "-c", "touch litter"];
    const job = { runId: run.id, argv, limits: run.limits, planText: "" };
    const files = { planFile: home.path("plan.json"), doneFile: home.path("done") };
    const ignore = () => Promise.resolve();
    const observer = { signal: run.signal, onStart: ignore, onOutput: ignore, onExit: ignore };
    await run.services.sandbox.scheduler.run([{ ...job, ...files }], observer);
    assert.ok((await Deno.stat(home.path("litter"))).isFile);
  },
);
