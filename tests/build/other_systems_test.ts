import assert from "node:assert/strict";
import { join } from "path";
import project from "../../deno.json" with { type: "json" };
import { compileArguments, executableName, TARGETS } from "../../lib/build/compile.ts";
import { deno } from "../../lib/build/task.ts";
import { BUNDLE_FLAGS } from "../../lib/config/installation.ts";
import { makeHome } from "../support/home.ts";
import { test } from "../support/tiers.ts";

/** Runs plan_paths.ts with "path" standing for another system's rules, all through the sources. */
async function planUnder(pathModule, home, input) {
  await using scratch = await makeHome();
  const importMap = scratch.path("imports.json");
  const imports = { ...project.imports, path: pathModule };
  await Deno.writeTextFile(importMap, JSON.stringify({ imports }));
  const script = join(import.meta.dirname, "plan_paths.ts");
  const flags = ["--quiet", "--allow-all", "--no-lock", "--import-map", importMap];
  return JSON.parse(await deno(["run", ...flags, script, home, input]));
}

test("Windows paths become mounts, and POSIX paths inside the container", async () => {
  const planned = await planUnder("node:path/win32", "C:\\Users\\Zoë", "D:\\Obs, 2024\\new\\a.fil");
  assert.deepEqual(planned, {
    mounts: [
      "type=bind,src=C:\\Users\\Zoë\\runs\\scratch,dst=/presto-mcp/work",
      "type=bind,src=C:\\Users\\Zoë\\runs\\plans,dst=/presto-mcp/plans,readonly",
      'type=bind,"src=D:\\Obs, 2024\\new",dst=/presto-mcp/in0,readonly',
    ],
    link: "/presto-mcp/in0/a.fil",
    isInputInHome: false,
  });
});

test("a Windows share is mounted by its UNC path, and case does not hide a folder", async () => {
  const planned = await planUnder("node:path/win32", "\\\\nas\\Obs", "\\\\NAS\\obs\\data\\a.fil");
  assert.equal(planned.mounts[2], "type=bind,src=\\\\NAS\\obs\\data,dst=/presto-mcp/in0,readonly");
  assert.equal(planned.isInputInHome, true);
});

test("macOS paths with spaces and colons become mounts", async () => {
  const home = "/Users/zoe/Library/Application Support";
  const planned = await planUnder("node:path/posix", home, "/Volumes/My Disk/12:30/a.fil");
  assert.deepEqual([planned.mounts[0], planned.mounts[2]], [
    `type=bind,src=${home}/runs/scratch,dst=/presto-mcp/work`,
    "type=bind,src=/Volumes/My Disk/12:30,dst=/presto-mcp/in0,readonly",
  ]);
});

test("every target is compiled with the whole bundle and the packed file's flags", async () => {
  await using bundle = await makeHome();
  await bundle.write("package.js", "");
  for (const name of ["main.js", "worker.js"]) await Deno.writeTextFile(bundle.path(name), "");
  for (const [target, triple] of Object.entries(TARGETS)) {
    assert.equal(executableName(target).endsWith(".exe"), triple.includes("windows"));
    const args = compileArguments(bundle.dir, target, "out");
    for (const wanted of [...BUNDLE_FLAGS, "--include=worker.js", "--include=data", triple]) {
      assert.ok(args.includes(wanted), `${target} lacks ${wanted}`);
    }
  }
});
