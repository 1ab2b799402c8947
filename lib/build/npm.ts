// Makes dist/presto-mcp-VERSION.tgz, for `npm install --global` or `npm publish`.
import { dirname, join, resolve } from "path";
import { parseFlags, print } from "../cli/terminal.ts";
import { BUNDLE_FLAGS, CHECKOUT_DIR } from "../config/installation.ts";
import { ifFound, writeJson } from "../files.ts";
import { VERSION } from "../version.ts";
import { writeBundle } from "./bundle.ts";
import { DESCRIPTION } from "./mcpb.ts";
import launcher from "./npm_launcher.mjs" with { type: "text" };
import { archive, DIST_DIR, runTask, temporaryFolder, writeChecksum } from "./task.ts";

const MANIFEST = {
  name: "presto-mcp",
  version: VERSION,
  description: DESCRIPTION,
  license: "MIT",
  type: "module",
  bin: { "presto-mcp": "launcher.mjs" },
  engines: { node: ">=18" },
  dependencies: { deno: Deno.version.deno },
  denoFlags: BUNDLE_FLAGS,
};

await runTask("npm [--output DIR]", async (args) => {
  const { values } = parseFlags(args, { output: { type: "string" } }, 0);
  await using temporary = await temporaryFolder();
  const folder = join(temporary.path, "package");
  await writeBundle(join(folder, "bundle"));
  await writeJson(join(folder, "package.json"), MANIFEST);
  await Deno.writeTextFile(join(folder, "launcher.mjs"), launcher, { mode: 0o755 });
  for (const name of ["LICENSE", "README.md"]) {
    await ifFound(Deno.copyFile(join(CHECKOUT_DIR, name), join(folder, name)));
  }
  const tarball = resolve(values.output ?? DIST_DIR, `presto-mcp-${VERSION}.tgz`);
  await Deno.mkdir(dirname(tarball), { recursive: true });
  await Deno.writeFile(tarball, await archive(temporary.path));
  await writeChecksum(tarball);
  print(tarball);
});
