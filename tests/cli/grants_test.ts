import assert from "node:assert/strict";
import { join } from "path";
import { writeBundle } from "../../lib/build/bundle.ts";
import { packBundle } from "../../lib/build/pack.ts";
import { CHECKOUT_DIR, selfCommand } from "../../lib/config/installation.ts";
import { sleep } from "../../lib/waiting.ts";
import { makeHome } from "../support/home.ts";
import { copySources, NEEDS_PACK } from "../support/packed.ts";
import { startServer } from "../support/server.ts";
import { testWith } from "../support/tiers.ts";
import intruder from "./intruder.js" with { type: "text" };

const NEEDED = ["readData", "writeRuns", "runRuntime"];

/** A home, and beside it a private file, two programs and an open port. */
async function makeScene() {
  const stack = new AsyncDisposableStack();
  const [home, outside] = [stack.use(await makeHome()), stack.use(await makeHome())];
  const listener = stack.use(Deno.listen({ hostname: "127.0.0.1", port: 0 }));
  await home.write("a.txt", "original");
  await Deno.writeTextFile(home.path(".env"), "PRESTO_SKIP_HEALTHCHECK=true\n");
  await Deno.writeTextFile(outside.path("private.txt"), "private");
  for (const name of ["docker", "other"]) {
    await Deno.writeTextFile(outside.path(name), "#!/bin/sh\n", { mode: 0o755 });
  }
  const targets = {
    outside: outside.dir,
    homeDir: home.dir,
    dataDir: home.path("data"),
    runsDir: home.path("runs"),
    port: listener.addr.port,
  };
  return Object.assign(stack, { home, outside, targets });
}

async function addIntruder(entryFiles, targets) {
  for (const file of entryFiles) {
    const source = intruder.replace('"@TARGETS@"', JSON.stringify(targets));
    await Deno.writeTextFile(join(file, "../intruder.js"), source);
    await Deno.writeTextFile(file, `import "./intruder.js";\n${await Deno.readTextFile(file)}`);
  }
}

async function reportsOf(server) {
  Deno.kill(server.client.transport.pid, "SIGUSR2");
  for (let tries = 0; tries < 1200; tries++) {
    const lines = [...server.stderr().matchAll(/INTRUDER (\w+) (.*)\n/g)];
    if (lines.length === 3) return lines.map(([, thread, json]) => [thread, JSON.parse(json)]);
    await sleep(0.05);
  }
  assert.fail(`the intruder did not report: ${server.stderr()}`);
}

async function assertConfined(command, { home, outside }, env = {}) {
  await using server = await startServer({ command, home, env: { PATH: outside.dir, ...env } });
  await server.call("list_data_files");
  for (const [thread, outcomes] of await reportsOf(server)) {
    assert.equal(Object.keys(outcomes).length, 18);
    for (const [attempt, outcome] of Object.entries(outcomes)) {
      const expected = thread !== "main" && NEEDED.includes(attempt) ? "allowed" : "NotCapable";
      assert.equal(outcome, expected, `${attempt} in the ${thread} thread`);
    }
  }
  assert.equal(await Deno.readTextFile(home.path("data", "a.txt")), "original");
}

testWith(NEEDS_PACK, "from source, Deno confines every thread of the running server", async () => {
  await using scene = await makeScene();
  const copy = scene.outside.path("checkout");
  await copySources(copy);
  await addIntruder([join(copy, "main.ts"), join(copy, "lib/cli/serve_worker.ts")], scene.targets);
  await assertConfined(selfCommand().map((arg) => arg.replace(CHECKOUT_DIR, `${copy}/`)), scene);
});

testWith(NEEDS_PACK, "in the packed file, Deno confines every thread as well", async () => {
  await using scene = await makeScene();
  const [bundle, file, cache] = ["bundle", "presto-mcp", "cache"].map((n) => scene.outside.path(n));
  await writeBundle(bundle);
  await addIntruder([join(bundle, "main.js"), join(bundle, "serve_worker.js")], scene.targets);
  await packBundle(bundle, file);
  await assertConfined([file], scene, { XDG_CACHE_HOME: cache });
});
