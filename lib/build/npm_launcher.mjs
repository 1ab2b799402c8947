#!/usr/bin/env node
// The command of the npm package: runs the bundle with the Deno that the package depends on.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import process from "node:process";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);
// The package's own command would wait for Deno without passing signals on. Its version is pinned.
const deno = require("deno/install_api.cjs").runInstall();
const { denoFlags } = require("./package.json");
const main = fileURLToPath(new URL("./bundle/main.js", import.meta.url));

const child = spawn(deno, ["run", ...denoFlags, main, ...process.argv.slice(2)], {
  stdio: "inherit",
  env: { ...process.env, DENO_NO_UPDATE_CHECK: "1" },
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    // On Windows the console tells the child itself, and kill would end it at once.
    if (process.platform !== "win32") child.kill(signal);
  });
}
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
