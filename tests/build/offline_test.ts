import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "path";
import { CHECKOUT_DIR } from "../../lib/config/installation.ts";
import { command, dockerTestEnv, NEEDS_DOCKER, works } from "../sandbox/image.ts";
import { series } from "../sandbox/support.ts";
import { assertDemoRuns } from "../support/demo.ts";
import { makeHome } from "../support/home.ts";
import { packedFile } from "../support/packed.ts";
import { startServer } from "../support/server.ts";
import { onPath, testWith } from "../support/tiers.ts";
import { compileForThisMachine } from "./compiled.ts";

const SYSTEM_FOLDERS = ["/usr/bin", "/usr/lib", "/usr/lib64", "/bin", "/lib", "/lib64"];
const BWRAP = await onPath("bwrap");

/** A machine with system programs and one folder: no network, checkout, Deno or cache. */
function bareMachine(folder, extraOptions = []) {
  return [
    [BWRAP, "--unshare-net", "--die-with-parent", "--dev", "/dev", "--proc", "/proc"],
    SYSTEM_FOLDERS.flatMap((path) => ["--ro-bind-try", path, path]),
    ["--tmpfs", "/tmp", "--bind", folder, folder, "--chdir", "/"],
    existsSync("/usr/bin/deno") ? ["--ro-bind", "/dev/null", "/usr/bin/deno"] : [],
    // What a desktop client leaves of the environment.
    ["--clearenv", "--setenv", "PATH", "/usr/bin:/bin", "--setenv", "HOME", folder],
    ["--setenv", "LD_LIBRARY_PATH", "/opt/client/lib", ...extraOptions],
  ].flat();
}

const NEEDS_BWRAP = { bubblewrap: BWRAP && await works([...bareMachine("/tmp"), "true"]) };

/** Docker's client and socket, at their usual places. */
async function dockerOptions() {
  const format = "{{.Endpoints.docker.Host}}";
  const endpoint = await command(["docker", "context", "inspect", "--format", format]);
  const socket = (Deno.env.get("DOCKER_HOST") ?? endpoint).replace("unix://", "");
  const client = await Deno.realPath(await onPath("docker"));
  return ["--ro-bind", client, "/usr/local/bin/docker", "--bind", socket, "/var/run/docker.sock"];
}

async function copyIn(source) {
  const home = await makeHome();
  await Deno.mkdir(home.path("copied"));
  const file = join(home.path("copied"), "presto-mcp");
  await Deno.copyFile(source, file);
  return { home, file, [Symbol.asyncDispose]: home[Symbol.asyncDispose] };
}

function testAlone(needs, form, executable) {
  testWith({ ...needs, ...NEEDS_BWRAP }, `the ${form} file alone runs the demo`, async () => {
    await using copy = await copyIn(await executable());
    const machine = bareMachine(copy.home.dir);
    for (const path of [join(CHECKOUT_DIR, "main.ts"), Deno.execPath()]) {
      assert.ok(!await works([...machine, "test", "-s", path]), `${path} is within reach`);
    }
    await assertDemoRuns([...machine, copy.file], copy.home.path("presto-mcp"));
  });

  const name = `the ${form} file alone lists tools and runs a container`;
  testWith({ ...needs, ...NEEDS_BWRAP, ...NEEDS_DOCKER }, name, async () => {
    await using copy = await copyIn(await executable());
    const { home, file } = copy;
    await Deno.writeTextFile(
      home.path(".env"),
      `PRESTO_IMAGE=${(await dockerTestEnv()).PRESTO_IMAGE}`,
    );
    const machine = bareMachine(home.dir, await dockerOptions());
    await using server = await startServer({ home, command: [...machine, file] });
    await using fromSource = await startServer();
    assert.deepEqual(await server.client.listTools(), await fromSource.client.listTools());
    const run = await server.run("realfft", await series(home, "a"));
    assert.deepEqual(
      await Deno.readFile(run.hostPath("a.fft")),
      await Deno.readFile(home.path("data", "a.dat")),
    );
  });
}

testAlone({}, "packed", packedFile);

const compiled = NEEDS_BWRAP.bubblewrap ? await compileForThisMachine() : null;
testAlone({ "the runtime that deno compile downloads": compiled }, "compiled", () => compiled);
