// Installs the `presto-mcp` command for this user. The clone may be deleted afterwards.
import { homedir } from "node:os";
import { join, resolve } from "path";
import { parseFlags, print } from "../cli/terminal.ts";
import { BUNDLE_FLAGS } from "../config/installation.ts";
import { removeTree } from "../files.ts";
import { writeBundle } from "./bundle.ts";
import { deno, runTask } from "./task.ts";

await runTask("install [--root DIR]", async (args) => {
  const { root: given } = parseFlags(args, { root: { type: "string" } }, 0).values;
  const root = resolve(given ?? Deno.env.get("DENO_INSTALL_ROOT") ?? join(homedir(), ".deno"));
  // Not "presto-mcp": with the user's home as the root, that is the folder of their results.
  const bundleDir = join(root, "lib", "presto-mcp-bundle");

  // Built aside, so that a failed build leaves the earlier install whole.
  const fresh = `${bundleDir}.new`;
  await removeTree(fresh);
  await writeBundle(fresh);
  await removeTree(bundleDir);
  await Deno.rename(fresh, bundleDir);

  const naming = ["--global", "--force", "--name", "presto-mcp", "--root", root];
  await deno(["install", ...naming, ...BUNDLE_FLAGS, join(bundleDir, "main.js")], bundleDir);
  print(`Installed presto-mcp in ${join(root, "bin")}. That folder and deno must be on your PATH.`);
});
