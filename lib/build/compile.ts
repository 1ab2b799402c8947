// Makes native executables in dist/, each with its MCP Bundle and checksums.
// `deno compile` downloads a runtime for each target; `deno task pack` needs none.
import { readdirSync } from "node:fs";
import { join, resolve } from "path";
import { parseFlags, print } from "../cli/terminal.ts";
import { BUNDLE_FLAGS } from "../config/installation.ts";
import { writeBundle } from "./bundle.ts";
import { writeMcpb } from "./mcpb.ts";
import { deno, DIST_DIR, runTask, temporaryFolder, writeChecksum } from "./task.ts";

export const TARGETS: Record<string, string> = {
  "linux-x86_64": "x86_64-unknown-linux-gnu",
  "linux-aarch64": "aarch64-unknown-linux-gnu",
  "darwin-x86_64": "x86_64-apple-darwin",
  "darwin-aarch64": "aarch64-apple-darwin",
  "windows-x86_64": "x86_64-pc-windows-msvc",
};

export function executableName(target: string): string {
  return `presto-mcp-${target}${target.startsWith("windows") ? ".exe" : ""}`;
}

/** To be run in the bundle's folder, all of which goes in. */
export function compileArguments(folder: string, target: string, outputFile: string): string[] {
  const includes = readdirSync(folder).sort().filter((name) => name !== "main.js")
    .map((name) => `--include=${name}`);
  const output = ["--target", TARGETS[target], "--output", outputFile];
  return ["compile", "--no-check", ...BUNDLE_FLAGS, ...includes, ...output, "main.js"];
}

export async function compile(targets: string[], outputDir: string): Promise<void> {
  const unknown = targets.find((target) => !Object.hasOwn(TARGETS, target));
  if (unknown) throw new Error(`${unknown} is not one of ${Object.keys(TARGETS).join(", ")}`);
  await using folder = await temporaryFolder();
  await writeBundle(folder.path);
  await Deno.mkdir(outputDir, { recursive: true });
  for (const target of targets) {
    const executable = join(outputDir, executableName(target));
    await deno(compileArguments(folder.path, target, executable), folder.path);
    for (const file of [executable, await writeMcpb(executable, target.split("-")[0])]) {
      await writeChecksum(file);
      print(file);
    }
  }
}

if (import.meta.main) {
  await runTask(`compile [--output DIR] [${Object.keys(TARGETS).join("|")}]...`, async (args) => {
    const { values, positionals } = parseFlags(args, { output: { type: "string" } });
    const targets = positionals.length > 0 ? positionals : Object.keys(TARGETS);
    await compile(targets, resolve(values.output ?? DIST_DIR));
  });
}
