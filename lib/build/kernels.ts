// Compiles each AssemblyScript kernel, NAME.as.ts, to the NAME.wasm beside it, which is committed.
import asc from "assemblyscript/asc";
import { Buffer } from "node:buffer";
import { existsSync, globSync, readFileSync } from "node:fs";
import { join, resolve } from "path";
import { parseFlags, print } from "../cli/terminal.ts";
import { CHECKOUT_DIR } from "../config/installation.ts";
import { runTask } from "./task.ts";

/** Relaxed SIMD stays off: its results differ between CPUs. The memory is lib/signal/kernels.ts's. */
const FLAGS = [
  ...["-O3", "--runtime", "stub", "--noAssert", "--enable", "simd,threads"],
  ...["--importMemory", "--noExportMemory", "--sharedMemory"],
  ...["--initialMemory", "1", "--maximumMemory", "65536"],
];

/** A call in a hot loop spills every vector, and TypeScript's syntax has no place for `@inline`. */
function readInlined(name: string, folder: string): string | null {
  const path = resolve(folder, name);
  if (!existsSync(path)) return null;
  return readFileSync(path, "utf8").replace(/^function /gm, "@inline function ");
}

async function compile(source: string): Promise<Uint8Array> {
  const outputs = new Map<string, Uint8Array | string>();
  const { error, stderr } = await asc.main([source, "-o", "wasm", "-t", "text", ...FLAGS], {
    readFile: readInlined,
    writeFile: (name, contents) => void outputs.set(name, contents),
  });
  const wasm = outputs.get("wasm");
  if (error || !(wasm instanceof Uint8Array)) throw new Error(`${source}: ${error}\n${stderr}`);
  if (String(outputs.get("text")).includes("(data ")) {
    throw new Error(
      `${source} has static data, which would overwrite the memory that all kernels share. ` +
        "Pass in tables, and the values of Math's functions, from TypeScript.",
    );
  }
  return wasm;
}

await runTask("kernels [--check] [SOURCE...]", async (args) => {
  const { values, positionals } = parseFlags(args, { check: { type: "boolean" } });
  const all = globSync("lib/**/*.as.ts", { cwd: CHECKOUT_DIR });
  for (const name of positionals.length > 0 ? positionals : all) {
    const source = join(CHECKOUT_DIR, name);
    const target = source.replace(/\.as\.ts$/, ".wasm");
    const wasm = await compile(source);
    if (existsSync(target) && Buffer.compare(readFileSync(target), wasm) === 0) continue;
    if (values.check) throw new Error(`${target} is stale. Run \`deno task kernels\`.`);
    await Deno.writeFile(target, wasm);
    print(target);
  }
});
