// Makes dist/presto-mcp-VERSION.tgz, for `npm install --global` or `npm publish`.
import { join, resolve } from "path";
import { parseFlags, print } from "../cli/terminal.ts";
import { BUNDLE_FLAGS, CHECKOUT_DIR } from "../config/installation.ts";
import { ifFound, writeJson } from "../files.ts";
import { VERSION } from "../version.ts";
import { writeBundle } from "./bundle.ts";
import { archive } from "./command.ts";
import { DIST_DIR, filesUnder, temporaryFolder, writeChecksum } from "./folders.ts";
import { DESCRIPTION } from "./mcpb.ts";
import launcher from "./npm_launcher.mjs" with { type: "text" };
import { runTask } from "./task.ts";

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

async function writePackage(folder: string): Promise<void> {
  await writeBundle(join(folder, "bundle"));
  await writeJson(join(folder, "package.json"), MANIFEST);
  await Deno.writeTextFile(join(folder, "launcher.mjs"), launcher, { mode: 0o755 });
  for (const name of ["LICENSE", "README.md"]) {
    await ifFound(Deno.copyFile(join(CHECKOUT_DIR, name), join(folder, name)));
  }
}

async function writeTarball(outputDir: string): Promise<string> {
  await using folder = await temporaryFolder();
  await writePackage(join(folder.path, "package"));
  const tarball = join(outputDir, `presto-mcp-${VERSION}.tgz`);
  await Deno.mkdir(outputDir, { recursive: true });
  await Deno.writeFile(tarball, await archive(folder.path, filesUnder(folder.path)));
  await writeChecksum(tarball);
  return tarball;
}

await runTask("npm [--output DIR]", async (args) => {
  const { values } = parseFlags(args, { output: { type: "string" } }, 0);
  print(await writeTarball(resolve(values.output ?? DIST_DIR)));
});
