import { join } from "path";
import { pack } from "../../lib/build/pack.ts";
import { CHECKOUT_DIR } from "../../lib/config/installation.ts";
import { listFilesUnder } from "../../lib/files.ts";
import { checksumList } from "../../lib/hashing.ts";
import { sharedFolder } from "../sandbox/image.ts";

export const NEEDS_PACK = { "Linux or macOS": Deno.build.os !== "windows" };

/** All that the program is built from, relative to the checkout. */
async function sourceFiles() {
  const folders = ["lib/", "tools/", "resources/", "prompts/"];
  const nested = await Promise.all(folders.map((name) => listFilesUnder(CHECKOUT_DIR, name)));
  return ["main.ts", "deno.json", "deno.lock", "LICENSE", ...nested.flat()];
}

export async function copySources(folder) {
  for (const name of await sourceFiles()) {
    await Deno.mkdir(join(folder, name, ".."), { recursive: true });
    await Deno.copyFile(join(CHECKOUT_DIR, name), join(folder, name));
  }
}

export async function sourceState() {
  return [Deno.version.deno, await checksumList(CHECKOUT_DIR, await sourceFiles())];
}

/** The packed executable, built once for each state of the sources. Do not change it. */
export async function packedFile() {
  const folder = await sharedFolder(
    "packed",
    await sourceState(),
    (draft) => pack(join(draft, "presto-mcp")),
  );
  return join(folder, "presto-mcp");
}
