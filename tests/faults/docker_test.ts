import assert from "node:assert/strict";
import { command, importImage, STAND_INS, works } from "../sandbox/image.ts";
import { IS_ROOT } from "../sandbox/ordinary_user.ts";
import { RUNTIMES } from "../sandbox/runtimes.ts";
import { ended, isRunning, series, startHolding, until } from "../sandbox/support.ts";
import { makeHome } from "../support/home.ts";
import { startServer } from "../support/server.ts";
import { onPath, testWith } from "../support/tiers.ts";
import { assertFailed, assertWhole } from "./support.ts";

/** An engine that is this test's alone. Its own namespaces keep it off the machine's bridge. */
async function startEngine(dir, env) {
  await Deno.writeTextFile(`${dir}/daemon.json`, "{}");
  const engine = new Deno.Command("unshare", {
    args: [
      ...["--net", "--mount", "dockerd", `--host=${env.DOCKER_HOST}`, "--storage-driver=vfs"],
      ...[`--config-file=${dir}/daemon.json`, `--pidfile=${dir}/pid`],
      ...[`--data-root=${dir}/engine`, `--exec-root=${dir}/exec`, "--shutdown-timeout=1"],
      ...["--containerd-namespace=faults", "--containerd-plugins-namespace=faults-plugins"],
      ...["--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false"],
    ],
    stdout: "null",
    stderr: "null",
  }).spawn();
  let hasEnded = false;
  const exit = engine.status.then(() => hasEnded = true);
  await until("the engine", () => {
    assert.ok(!hasEnded, "the engine did not start");
    return works(["docker", "version"], { env });
  });
  async function stop() {
    if (!hasEnded) engine.kill("SIGTERM");
    await exit;
  }
  return { stop, [Symbol.asyncDispose]: stop };
}

const canStartEngine = IS_ROOT && await onPath("dockerd") &&
  await works(["unshare", "--net", "--mount", "true"]);

testWith(
  { ...RUNTIMES.docker.needs, "the right to start a Docker engine": canStartEngine },
  "docker: a container that is killed and an engine that stops each fail one run, with the cause",
  async (t) => {
    await using engineHome = await makeHome();
    const env = { DOCKER_HOST: `unix://${engineHome.path("docker.sock")}` };
    await using engine = await startEngine(engineHome.dir, env);
    const PRESTO_IMAGE = await importImage(["docker"], STAND_INS, { env });
    await using server = await startServer({
      env: { ...env, PRESTO_IMAGE, PRESTO_DEFAULT_MEMORY_MB: "128" },
    });
    const plain = await series(server.home, "plain");
    const earlier = await server.run("realfft", plain);
    const containers = () => command(["docker", "ps", "-aq"], { env });

    await t.step("killed at its memory limit", async () => {
      const args = { ...await series(server.home, "grow_400"), background: false };
      assertFailed(await server.call("realfft", args), "MEMORY_LIMIT", /PRESTO_DEFAULT_MEMORY_MB/);
    });

    await t.step("killed whole, as by a machine that is short of memory", async () => {
      const { run_id } = await startHolding(server);
      await command(["docker", "kill", await containers()], { env });
      assertFailed(await ended(server, run_id), "SANDBOX_KILLED", /PRESTO_DEFAULT_MEMORY_MB/);
    });

    await t.step("the engine stops in mid-run", async () => {
      const { run_id, stem } = await startHolding(server);
      await engine.stop();
      const failed = await ended(server, run_id);
      // An engine stops its containers first, and may still answer for a moment.
      if (failed.error_code === "SANDBOX_KILLED") assert.match(failed.hint, /engine was restarted/);
      else assertFailed(failed, "DOCKER_DAEMON_DOWN", /systemctl start docker/);
      assert.ok(!isRunning(stem));
      await assert.rejects(server.run("realfft", plain), { code: "DOCKER_DAEMON_DOWN" });
      await assertWhole(server, earlier);
    });

    await using _restarted = await startEngine(engineHome.dir, env);
    await assertWhole(server, await server.run("realfft", plain));
    await until("the last container's end", async () => await containers() === "");
  },
);
