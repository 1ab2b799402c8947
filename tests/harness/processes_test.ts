import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readJson, writeJson } from "../../lib/files.ts";
import { identify } from "../../lib/harness/process/identity.ts";
import { runShort } from "../../lib/sandbox/process.ts";
import { dockerTestEnv, NEEDS_DOCKER } from "../sandbox/image.ts";
import { testWith } from "../support/tiers.ts";
import { answer, makeWorkspace, NEEDS_POSIX, PASS, sh, until } from "./support.ts";

const CONFIRM = answer({ status: "passed", terminal_confirmed: true });
const isRunning = async (pid) => await identify(Number(pid)) !== null;
const sleeper = (seconds) => ({
  command: sh(`exec sleep ${seconds}`),
  resource_id: "sleeper",
  ready: { command: sh(`grep -qs '"pid"' .echo-kit/services-local.json`) },
});

testWith(NEEDS_POSIX, "a busy resource names its holder, and is free afterwards", async () => {
  const script = `echo yes > started; until test -e go; do sleep 0.05; done; ${CONFIRM}`;
  await using workspace = await makeWorkspace({
    cases: { job: { command: sh(script), creates_tasks: true, timeout: 600 } },
  });
  const first = workspace.start("--actor first lab run job");
  await workspace.awaitFile("started");
  const { code, json } = await workspace.harness("--actor second lab run job --repeat 3");
  const [{ status, reason, occupants: [holder] }] = json;
  assert.deepEqual([code, json.length, status, reason], [2, 1, "blocked", "resource_busy"]);
  assert.deepEqual([holder.actor, holder.identity.pid], ["first", first.child.pid]);
  const early = await workspace.harness(`operations resolve ${holder.id} --note impatient`);
  assert.match(early.json.error, /its owner still runs/);
  await Deno.writeTextFile(workspace.path("go"), "");
  assert.equal((await first.ended).code, 0);
  assert.equal((await workspace.harness("lab run job")).code, 0);
});

testWith(NEEDS_POSIX, "a service is reused, restarted when changed, and stopped", async () => {
  await using workspace = await makeWorkspace({ services: { s: sleeper(600) } });
  const up = async () => (await workspace.harness("services up")).json.s.instance.identity.pid;
  const pid = await up();
  assert.equal(await up(), pid, "its exec of another program keeps its identity");
  await workspace.configure({ services: { s: sleeper(601) } });
  const next = await up();
  assert.equal(await isRunning(pid), false);
  assert.notEqual(next, pid);
  assert.equal((await workspace.harness("services down")).json.s.owned, false);
  assert.equal(await isRunning(next), false);
});

testWith(NEEDS_POSIX, "a recycled pid is never signalled", async () => {
  await using workspace = await makeWorkspace({ services: { s: sleeper(600) } });
  await workspace.harness("services up");
  const path = workspace.path(".echo-kit", "services-local.json");
  const { s } = await readJson(path);
  await workspace.harness("services down");
  // The same command line under the recorded pid, as after a wrap of the pid counter or a boot.
  await using heir = new Deno.Command("sleep", { args: ["600"] }).spawn();
  const afterBoot = { ...await identify(heir.pid), boot_id: "an earlier boot" };
  for (const identity of [{ ...s.identity, pid: heir.pid }, afterBoot]) {
    await writeJson(path, { s: { ...s, identity } });
    const { code, json } = await workspace.harness("services down");
    assert.deepEqual([code, json.s.instance], [0, null]);
    assert.ok(await isRunning(heir.pid));
  }
});

testWith(NEEDS_POSIX, "SIGTERM ends the batch, its whole tree, and runs the cleanup", async () => {
  await using workspace = await makeWorkspace({
    cases: {
      job: {
        command: sh("(sleep 600 & echo $! > orphan); sleep 600"),
        timeout: 600,
        cleanup: { command: sh(CONFIRM) },
      },
    },
  });
  const { child, ended } = workspace.start("lab run job --repeat 3");
  const orphan = await workspace.awaitFile("orphan");
  child.kill("SIGTERM");
  const { code, json } = await ended;
  assert.deepEqual([code, json.length], [130, 1]);
  assert.deepEqual([json[0].status, json[0].cleanup], ["interrupted", "confirmed"]);
  assert.equal(await isRunning(orphan), false);
});

testWith(NEEDS_DOCKER, "Ctrl-C ends the batch with 130 and leaves no container", async () => {
  const { PRESTO_IMAGE: image, ...engine } = await dockerTestEnv();
  const env = { DOCKER_HOST: Deno.env.get("DOCKER_HOST") ?? "", ...engine };
  const script =
    `docker run -d --network=none --label "$ECHO_CONTAINER_LABEL" ${image} sleep 600 > id; sleep 600`;
  await using workspace = await makeWorkspace({ cases: { job: { command: sh(script) } } }, env);
  const { child, ended } = workspace.start("lab run job --repeat 3");
  const id = (await workspace.awaitFile("id")).trim();
  const listed = async () =>
    (await runShort(["docker", "ps", "-aq", `--filter=id=${id}`], Deno.env.toObject())).stdout;
  assert.notEqual(await listed(), "");
  child.kill("SIGINT");
  const { code, json } = await ended;
  assert.deepEqual([code, json.map((run) => run.status)], [130, ["interrupted"]]);
  assert.equal(await listed(), "");
});

testWith(NEEDS_POSIX, "a killed harness keeps its locks until the run is cleaned up", async () => {
  await using workspace = await makeWorkspace({
    cases: {
      job: {
        command: sh(`echo '{"tasks":["t1"]}' > "$ECHO_ACTIVE"; echo $$ > pid; exec sleep 600`),
        timeout: 600,
        creates_tasks: true,
        cleanup: { command: sh(`grep -q t1 "$ECHO_REQUEST" && ${CONFIRM}`) },
      },
    },
  });
  const { child, ended } = workspace.start("lab run job");
  const pid = Number(await workspace.awaitFile("pid"));
  await until(async () => (await workspace.harness("operations list")).json[0].children_alive);
  child.kill("SIGKILL");
  await ended;
  const [{ id, status }] = (await workspace.harness("runs list")).json;
  assert.equal(status, "interrupted");
  assert.match((await workspace.harness(`runs cleanup ${id}`)).json.error, /still runs/);
  Deno.kill(pid, "SIGKILL");
  await until(async () => !await isRunning(pid));
  assert.equal(
    (await workspace.harness("lab run job")).json[0].occupants[0].state,
    "needs_cleanup",
  );
  assert.deepEqual((await workspace.harness(`runs cleanup ${id}`)).json, {
    status: "passed",
    cleanup: "confirmed",
    original_status: "interrupted",
  });
  assert.equal(existsSync(workspace.evidence(id, "active.json")), false);
});

testWith(NEEDS_POSIX, "unconfirmed cleanup keeps the verdict and waits for a person", async () => {
  await using workspace = await makeWorkspace({
    cases: { job: { command: sh(`${PASS}; exit 1`), creates_tasks: true } },
  });
  const { code, json } = await workspace.harness("lab run job --repeat 2");
  const [{ status, cleanup, operation_id }] = json;
  assert.deepEqual([code, json.length, status, cleanup], [1, 1, "failed", "unconfirmed"]);
  assert.equal((await workspace.harness(`operations resolve ${operation_id}`)).code, 2);
  const { json: resolved } = await workspace.harness(
    `operations resolve ${operation_id} --note ok`,
  );
  assert.deepEqual([resolved.result, resolved.held], ["manually_resolved", []]);
});
