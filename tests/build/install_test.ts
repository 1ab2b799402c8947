import assert from "node:assert/strict";
import { delimiter, dirname, join } from "path";
import { deno } from "../../lib/build/task.ts";
import { command } from "../sandbox/image.ts";
import { assertDemoRuns } from "../support/demo.ts";
import { makeHome } from "../support/home.ts";
import { startHttpServer } from "../support/http_server.ts";
import { NEEDS_NPM } from "../support/npm.ts";
import { copySources, NEEDS_PACK } from "../support/packed.ts";
import { onPath, testWith } from "../support/tiers.ts";

/** A repository of the sources as they are now, committed or not. */
async function makeRepository(folder) {
  await copySources(folder);
  const identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
  for (
    const args of [["init"], ["add", "."], [...identity, "commit", "--no-gpg-sign", "-m", "All"]]
  ) {
    await command(["git", "-C", folder, ...args]);
  }
  return `file://${folder}`;
}

function asUser(homeDir, program) {
  const path = [dirname(program), "/usr/bin", "/bin"].join(delimiter);
  return ["/usr/bin/env", "-i", `HOME=${homeDir}`, `PATH=${path}`];
}

testWith({ ...NEEDS_PACK, git: await onPath("git") }, "an install outlives its clone", async () => {
  await using scratch = await makeHome();
  const [origin, clone, root] = ["origin", "clone", "my root"].map((name) => scratch.path(name));
  await command(["git", "clone", await makeRepository(origin), clone]);
  await deno(["task", "install", "--root", root], clone);
  for (const folder of [origin, clone]) await Deno.remove(folder, { recursive: true });
  const installed = [...asUser(scratch.dir, Deno.execPath()), join(root, "bin", "presto-mcp")];
  await assertDemoRuns(installed, scratch.path("presto-mcp"));
});

testWith({ ...NEEDS_PACK, ...NEEDS_NPM }, "the npm package brings its own Deno", async () => {
  await using scratch = await makeHome();
  const tarball = (await deno(["task", "npm", "--output", scratch.dir])).trim();
  await command(["npm", "install", "--global", "--prefix", scratch.path("npm"), tarball]);
  const program = scratch.path("npm", "bin", "presto-mcp");
  const installed = [...asUser(scratch.dir, await onPath("node")), program];
  await assertDemoRuns(installed, scratch.path("presto-mcp"));

  const { mcpServers } = JSON.parse(await command([...installed, "client-config", "cursor"]));
  assert.ok(mcpServers.presto.command.startsWith(scratch.path("npm")));

  await using server = await startHttpServer({ command: installed });
  assert.equal((await server.stop()).code, 0, "SIGTERM reaches the server through Node");
});
