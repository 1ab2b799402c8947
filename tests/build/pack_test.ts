import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "path";
import { checksumList } from "../../lib/hashing.ts";
import { command } from "../sandbox/image.ts";
import { makeHome } from "../support/home.ts";
import { NEEDS_PACK, packedFile } from "../support/packed.ts";
import { testWith } from "../support/tiers.ts";

async function start(file, args, env) {
  const options = { args, env: { PATH: "/nonexistent", ...env }, clearEnv: true, cwd: "/" };
  const { code, stdout, stderr } = await new Deno.Command(file, options).output();
  const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  return { code, out, err };
}

testWith(NEEDS_PACK, "the packed file", async (t) => {
  await using scratch = await makeHome();
  const packed = await packedFile();
  const file = scratch.path("my tools", "presto-mcp");
  await Deno.mkdir(dirname(file));
  await Deno.copyFile(packed, file);
  const env = { HOME: scratch.path("a user's home") };
  await Deno.mkdir(env.HOME);
  const cache = join(env.HOME, ".cache", "presto-mcp");
  const builds = () => readdirSync(cache).filter((name) => name !== "deno");
  const unpacked = (name) => join(cache, builds()[0], name);
  const configured = async (program) =>
    JSON.parse((await start(program, ["client-config", "cursor"], env)).out).mcpServers.presto;

  await t.step("has its checksum beside it", async () => {
    const listed = await Deno.readTextFile(`${packed}.sha256`);
    assert.equal(listed, await checksumList(dirname(packed), ["presto-mcp"]));
  });

  await t.step("started three times at once, leaves one private copy", async () => {
    const starts = await Promise.all([1, 2, 3].map(() => start(file, ["--version"], env)));
    for (const { code, out, err } of starts) {
      assert.deepEqual([code, err], [0, ""]);
      assert.match(out, /^presto-mcp \d/);
    }
    assert.equal(builds().length, 1);
    assert.equal((await Deno.stat(cache)).mode & 0o777, 0o700);
  });

  await t.step("unpacks only once, and gives clients its own real path", async () => {
    const before = await Deno.stat(unpacked("deno"));
    await Deno.symlink(file, scratch.path("link"));
    assert.deepEqual(await configured(scratch.path("link")), {
      command: file,
      args: ["--directory", join(env.HOME, "presto-mcp")],
      env: { PRESTO_TOOL_PROFILE: "survey" },
    });
    assert.deepEqual((await Deno.stat(unpacked("deno"))).ctime, before.ctime);
  });

  await t.step("takes its own folder for the home if a .env is there", async () => {
    await Deno.writeTextFile(join(dirname(file), ".env"), "");
    assert.deepEqual((await configured(file)).args, ["--directory", dirname(file)]);
  });

  await t.step("mends a cache in which a file was changed or removed", async () => {
    await Deno.writeTextFile(unpacked("main.js"), "Deno.exit(9);");
    assert.equal((await start(file, ["--version"], env)).code, 0);
    await Deno.remove(unpacked("serve_worker.js"));
    assert.equal((await start(file, ["--version"], env)).code, 0);
    assert.ok(existsSync(unpacked("serve_worker.js")));
  });

  await t.step("refuses a cache that is a link", async () => {
    await Deno.symlink(cache, scratch.path("presto-mcp"));
    const { code, err } = await start(file, ["--version"], { XDG_CACHE_HOME: scratch.dir });
    assert.equal(code, 2);
    assert.match(err, /UNPACK_FAILED: cannot use/);
  });

  await t.step("refuses to run when cut short or when its checksums differ", async () => {
    const bytes = await Deno.readFile(packed);
    const otherBuild = bytes.slice();
    otherBuild.set([0x78], new TextDecoder().decode(bytes.subarray(0, 999)).indexOf("build=") + 6);
    for (const damaged of [bytes.subarray(0, 2 ** 20), otherBuild]) {
      await Deno.writeFile(file, damaged);
      const { code, out, err } = await start(file, [], { XDG_CACHE_HOME: scratch.path("other") });
      assert.deepEqual([code, out], [2, ""]);
      assert.match(err, /UNPACK_FAILED: .* is damaged/);
      assert.equal(await command(["ls", "-A", scratch.path("other", "presto-mcp")]), "");
    }
  });
});
